// Small helpers for the page's elements.

export const byId = (id) => document.getElementById(id);

const sources = new WeakMap();

/** Gradio builds the page after this script has started. */
export async function appearanceOf(...ids) {
  while (!ids.every(byId)) await new Promise((resolve) => setTimeout(resolve, 20));
}

export function parse(html) {
  return Object.assign(document.createElement("template"), { innerHTML: html }).content;
}

/** Replaces only the children that differ, so that the rest keep their scroll, focus and folds. */
export function patch(parent, fresh) {
  const unused = new Set(parent.children);
  const children = [...fresh.children].map((child) => {
    const source = child.outerHTML;
    const same = [...unused].find((old) => sources.get(old) === source);
    unused.delete(same);
    sources.set(child, source);
    return same ?? child;
  });
  unused.forEach((old) => old.remove());
  children.forEach((child, at) => {
    if (parent.children[at] !== child) parent.insertBefore(child, parent.children[at] ?? null);
  });
}

export function complain(error) {
  byId("complaint").hidden = !error;
  byId("complaint").firstElementChild.textContent = error?.message ?? "";
}
