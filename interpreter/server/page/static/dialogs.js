// Opens the dialogs. One stays open, with what was typed, until its action has succeeded.

import { byId } from "./dom.js";

const actions = new WeakMap();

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

export async function confirmDialog(dialog) {
  try {
    await actions.get(dialog)?.(dialog);
    dialog.close();
  } catch (error) {
    Object.assign(dialog.querySelector(".alert"), { hidden: false, textContent: error.message });
  }
}
