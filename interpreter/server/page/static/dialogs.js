// Opens the dialogs. One stays open, with what was typed, until its action has succeeded.

import { attempt, byId } from "./dom.js";

const actions = new WeakMap();

/** `action` is given the value of the button that was pressed. */
export function openDialog(id, action) {
  const dialog = byId(id);
  actions.set(dialog, action);
  dialog.querySelector(".alert")?.toggleAttribute("hidden", true);
  dialog.onkeydown = (event) => {
    const isSubmit = event.target.matches("input") || event.ctrlKey || event.metaKey;
    if (event.key !== "Enter" || event.isComposing || !isSubmit) return;
    event.preventDefault();
    confirmDialog(dialog);
  };
  dialog.showModal();
  return dialog;
}

export async function confirmDialog(dialog, choice = "") {
  const action = actions.get(dialog);
  if (!action) return;
  actions.delete(dialog); // so that a second press does nothing
  if (await attempt(() => action(choice))) dialog.close();
  else actions.set(dialog, action);
}

export const closingOf = (dialog) =>
  new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));

export function closeDialogs() {
  document.querySelectorAll("dialog[open]").forEach((dialog) => dialog.close());
}
