// Keeps the page in step with the open chat, by asking the server what has changed.
// It polls, because a browser allows a server only six lasting connections for all its tabs.

import { byId, parse, patch } from "./dom.js";
import { repeatedly, request } from "./server.js";
import { Transcript } from "./transcript.js";

const NAME = "Local Code Interpreter";
const PAUSE_AT_WORK = 100;
const PAUSE_AT_REST = 1000;

export function newChatId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function chatInAddress() {
  const id = new URLSearchParams(location.search).get("chat") ?? "";
  return /^[0-9a-f]{32}$/.test(id) ? id : newChatId();
}

export class View {
  transcript = new Transcript();
  controls = null;
  #mark = "";

  constructor() {
    this.open(chatInAddress());
    this.refresh = repeatedly(() => this.#look());
  }

  /** This also takes the token out of the address. */
  open(chat, { remember = false } = {}) {
    const address = new URL(location);
    address.searchParams.delete("token");
    address.searchParams.set("chat", chat);
    history[remember ? "pushState" : "replaceState"](null, "", address);
    this.chat = chat;
    this.#mark = "";
    this.transcript.show([], {});
    this.transcript.follow();
    this.refresh?.();
  }

  async #look() {
    const [chat, mark] = [this.chat, this.#mark];
    try {
      const state = await (await request(`chats/${chat}?since=${mark}`)).json();
      if (chat === this.chat && mark === this.#mark) this.#show(state);
      byId("connection").hidden = true;
      return state.working && !document.hidden ? PAUSE_AT_WORK : PAUSE_AT_REST;
    } catch (error) {
      Object.assign(byId("connection"), { hidden: false, textContent: error.message });
      return PAUSE_AT_REST;
    }
  }

  #show({ mark, title, order, turns, working, answering, controls, panels }) {
    this.#mark = mark;
    this.transcript.show(order, turns);
    for (const [id, html] of Object.entries(panels)) patch(byId(id), parse(html));
    const classes = { empty: !order.length, started: order.length > 0, working, answering };
    for (const [name, isOn] of Object.entries(classes)) document.body.classList.toggle(name, isOn);
    if (byId("title").textContent !== (title || NAME)) {
      document.title = byId("title").textContent = title || NAME;
    }
    if (JSON.stringify(controls) !== JSON.stringify(this.controls)) {
      this.controls = controls;
      byId("sync").click();
    }
  }
}
