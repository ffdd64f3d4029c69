// The panel of a chat's files and variables. It follows the chat while it is open.

import { byId, patch } from "./dom.js";
import { repeatedly, text } from "./server.js";

const UNTIL_WOKEN = 2 ** 30;
const PAUSE_AFTER_A_LOOK = 400;

export class Inventory {
  #panel = byId("inventory");
  #opener = byId("open-inventory");
  #content = this.#panel.querySelector(".transcript");

  constructor(view) {
    this.refresh = repeatedly(async () => {
      const { chat } = view;
      if (this.#panel.hidden) return UNTIL_WOKEN;
      const html = await text(`chats/${chat}/inventory`).catch(() => null);
      if (html !== null && chat === view.chat) patch(this.#content, html);
      await new Promise((resolve) => setTimeout(resolve, PAUSE_AFTER_A_LOOK));
      return UNTIL_WOKEN;
    });
    view.addEventListener("change", this.refresh);
    view.addEventListener("leave", () => patch(this.#content, ""));
    this.#panel.addEventListener("keydown", ({ key }) => key === "Escape" && this.toggle());
  }

  toggle() {
    const opens = this.#panel.hidden;
    this.#panel.hidden = !opens;
    this.#opener.ariaExpanded = opens;
    document.body.classList.toggle("has-inventory", opens);
    (opens ? this.#panel.querySelector("button") : this.#opener).focus();
    this.refresh();
  }
}
