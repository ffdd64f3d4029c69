// Shows a chat's turns, and follows the newest unless the reader has scrolled up.

import { byId, parse, patch } from "./dom.js";
import { Frames } from "./frames.js";
import { text } from "./server.js";

const isAtEnd = (box) => box.scrollHeight - box.scrollTop - box.clientHeight < 40;

export class Transcript {
  #messages = byId("messages");
  #scroller = byId("scroller");
  #turns = new Map();
  #isFollowing = true;
  #documents = {};
  #nearTheScreen = new WeakSet();
  // A frame takes tens of MB, so it lasts only while it is near the screen.
  #frameWatcher = new IntersectionObserver((entries) => entries.forEach(this.#toggleFrame), {
    root: this.#scroller,
    rootMargin: "900px",
  });
  frames = new Frames((kind) => this.#loadFrame(kind));

  constructor() {
    const scroller = this.#scroller;
    let lastTop = 0;
    scroller.addEventListener("scroll", () => {
      if (isAtEnd(scroller) || scroller.scrollTop < lastTop) this.#isFollowing = isAtEnd(scroller);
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
      let turn = this.#turns.get(id);
      const live = () => [...(turn?.querySelectorAll(".running .output") ?? [])];
      const scrolledUp = live().filter((output) => !isAtEnd(output));
      if (turn) patch(turn, changed[id], "outerHTML");
      else turn = this.#messages.appendChild(parse(changed[id]).firstElementChild);
      this.#turns.set(id, turn);
      for (const output of live().filter((each) => !scrolledUp.includes(each))) {
        output.scrollTop = output.scrollHeight;
      }
      turn.querySelectorAll("[data-frame]").forEach((place) => this.#frameWatcher.observe(place));
    }
  }

  /** Unfolds that step, and brings it into view. */
  goTo(id) {
    const step = byId(id);
    if (!step.open) step.querySelector("summary").click();
    this.#isFollowing = false;
    step.scrollIntoView({ block: "center" });
    step.querySelector("summary").focus();
  }

  #toggleFrame = ({ target: place, isIntersecting }) => {
    if (isIntersecting) {
      this.#nearTheScreen.add(place);
      this.frames.draw(place, () => this.#nearTheScreen.has(place));
    } else {
      this.#nearTheScreen.delete(place);
      place.replaceChildren();
      if (!place.isConnected) this.#frameWatcher.unobserve(place);
    }
  };

  async #loadFrame(kind) {
    try {
      return await (this.#documents[kind] ??= text(`frames/${kind}`));
    } catch (error) {
      this.#documents[kind] = null;
      throw error;
    }
  }
}
