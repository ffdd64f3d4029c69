// Shows a chat's turns, and follows the newest unless the reader has scrolled up.

import { byId, parse, patch } from "./dom.js";
import { frameWatcher } from "./frames.js";
import { text } from "./server.js";

export class Transcript {
  #messages = byId("messages");
  #scroller = byId("scroller");
  #turns = new Map();
  #isFollowing = true;
  #frames = {};
  #watchFrame = frameWatcher((kind) => this.#loadFrame(kind), this.#scroller);

  constructor() {
    const scroller = this.#scroller;
    let lastTop = 0;
    scroller.addEventListener("scroll", () => {
      const isAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
      if (isAtEnd || scroller.scrollTop < lastTop) this.#isFollowing = isAtEnd;
      lastTop = scroller.scrollTop;
    });
    // What the reader unfolds must not slide away from under them.
    scroller.addEventListener("click", ({ target }) => {
      if (target.closest("summary")) this.#isFollowing = false;
    });
    const observer = new ResizeObserver(() => this.#isFollowing && this.follow());
    [this.#messages, scroller].forEach((element) => observer.observe(element));
  }

  follow() {
    this.#isFollowing = true;
    this.#scroller.scrollTop = this.#turns.size ? this.#scroller.scrollHeight : 0;
  }

  /** `order` lists every turn, and `changed` has the HTML of those that are new or different. */
  show(order, changed) {
    const present = new Set(order);
    for (const [id, turn] of this.#turns) {
      if (present.has(id)) continue;
      turn.remove();
      this.#turns.delete(id);
    }
    for (const id of order.filter((each) => each in changed)) {
      const fresh = parse(changed[id]).firstElementChild;
      if (!this.#turns.has(id)) this.#turns.set(id, this.#messages.appendChild(fresh.cloneNode()));
      patch(this.#turns.get(id), fresh);
      this.#turns.get(id).querySelectorAll("[data-frame]").forEach(this.#watchFrame);
    }
  }

  async #loadFrame(kind) {
    try {
      return await (this.#frames[kind] ??= text(`frames/${kind}`));
    } catch (error) {
      this.#frames[kind] = null;
      throw error;
    }
  }
}
