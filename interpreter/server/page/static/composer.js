// The question box. Each chat has its own draft, and a question that is not taken stays there.

import { attempt, byId } from "./dom.js";

export class Composer {
  #drafts = new Map();
  #isAsking = false;
  #lastAsked = null;

  constructor(view, uploads) {
    Object.assign(this, { view, uploads });
    view.addEventListener("leave", ({ detail: next }) => {
      this.#drafts.set(view.chat, this.#text);
      this.#text = this.#drafts.get(next) ?? "";
    });
    view.addEventListener("change", ({ detail: { refused } }) => {
      if (!refused || refused !== this.#lastAsked?.trim()) return;
      if (!this.#text) this.#text = this.#lastAsked;
      this.#lastAsked = null;
    });
    // Send and Stop take each other's place, so a double click would press both.
    const once = (event) =>
      event.detail > 1 && event.target.closest("button") && event.stopPropagation();
    byId("question-row").addEventListener("click", once, { capture: true });
  }

  get box() {
    return byId("prompt").querySelector("textarea");
  }

  async ask() {
    const [prompt, { chat }] = [this.#text, this.view];
    if (this.#isAsking || !prompt.trim()) return;
    this.#isAsking = true;
    const send = () => this.view.send("ask", { prompt }, chat);
    if ((await this.uploads.arrived()) && (await attempt(send))) {
      this.#lastAsked = prompt;
      if (chat !== this.view.chat) this.#drafts.delete(chat);
      else if (this.#text === prompt) this.#text = "";
    }
    this.#isAsking = false;
    this.view.transcript.follow();
  }

  get #text() {
    return this.box.value;
  }

  set #text(text) {
    this.box.value = text;
    this.box.dispatchEvent(new Event("input", { bubbles: true })); // or Gradio would not know
  }
}
