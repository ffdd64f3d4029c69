// Small helpers for the page's elements.

import { Idiomorph } from "./vendor/idiomorph.js";

export const byId = (id) => document.getElementById(id);

const sources = new WeakMap();
const toggled = new WeakSet();

/** Gradio builds the page after this script has started. */
export async function appearanceOf(...ids) {
  while (!ids.every(byId)) await new Promise((resolve) => setTimeout(resolve, 20));
}

export function parse(html) {
  return Object.assign(document.createElement("template"), { innerHTML: html }).content;
}

export const element = (tag, properties = {}, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

addEventListener("click", ({ target }) => {
  if (target.closest("summary")) toggled.add(target.closest("details"));
});

/** Changes only what differs, so that the rest keeps its scroll, its focus and the reader's folds. */
export function patch(parent, html, style = "innerHTML") {
  if (sources.get(parent) === html) return;
  sources.set(parent, html);
  const callbacks = {
    beforeAttributeUpdated: (name, node) => !(name === "open" && toggled.has(node)),
    beforeNodeMorphed: (node) => !node.dataset?.frame,
  };
  Idiomorph.morph(parent, [...parse(html).childNodes], { morphStyle: style, callbacks });
}

/** In the open dialog if there is one, since that covers the page. */
export function complain(error) {
  const own = document.querySelector("dialog[open] > .alert");
  const place = own ?? byId("complaint");
  place.hidden = !error;
  (own ?? place.firstElementChild).textContent = error?.message ?? "";
}

/** Says whether the work succeeded, and tells the user if it did not. */
export async function attempt(work) {
  complain(null);
  try {
    await work();
    return true;
  } catch (error) {
    complain(error);
    return false;
  }
}
