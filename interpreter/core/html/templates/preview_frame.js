// Shows one page that code has made, which is untrusted, without its scripts and addresses.
// The frame's policy stops every request. But a browser connects before it looks at the policy, for
// a link, a nested frame or a script that leaves the page, and a host's name can carry data.
"use strict";

const REMOVED =
  "script, link, meta, base, iframe, frame, frameset, fencedframe, object, embed, template, set, " +
  "animate[attributeName$=href i]";
const ACTIVE =
  /^on|(^|:)(href|src|srcset|srcdoc|action|formaction|ping|poster|background|attributionsrc)$/i;
const VISIBLE = "img[src], svg, input, button, table";
// The page can hide an element's own methods, by naming a part of a form after one.
const { getAttribute, getAttributeNames, matches, querySelectorAll, remove, removeAttribute } =
  Element.prototype;

function isHarmless(element, name) {
  const isInThePage = /^(#|data:image\/)/.test(getAttribute.call(element, name));
  return isInThePage && /^(src|(xlink:)?href)$/.test(name) && !matches.call(element, "a, area");
}

function show(html) {
  const root = Document.prototype.querySelector.call(
    new DOMParser().parseFromString(html, "text/html"),
    "html",
  );
  const all = (selector) => [...querySelectorAll.call(root, selector)];
  const hasScripts = all("script").length > 0;
  for (const element of all(REMOVED)) remove.call(element);
  for (const element of [root, ...all("*")]) {
    const names = getAttributeNames.call(element).filter((name) => ACTIVE.test(name));
    for (const name of names) if (!isHarmless(element, name)) removeAttribute.call(element, name);
  }
  const [body] = all("body");
  if (hasScripts && body && !body.textContent.trim() && !all(VISIBLE).length) {
    body.innerHTML =
      '<p style="font: 14px sans-serif">Scripts draw this page. Download it to see it.</p>';
  }
  // As nodes: written out and parsed again, they might come back as other ones.
  document.documentElement.replaceWith(root);
  new ResizeObserver(() => parent.postMessage({ height: root.offsetHeight }, "*")).observe(root);
}

const { content } = document.getElementById("content").dataset;
if (content !== undefined) show(content);
else
  addEventListener("message", ({ source, data }) => source === parent && show(data), {
    once: true,
  });
