// Keeps the page in step with the open chat, by asking the server what has changed.
// It polls, because a browser allows a server only six lasting connections for all its tabs.

import { byId, complain, patch } from "./dom.js";
import { post, repeatedly, request } from "./server.js";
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

/** Its events: `change` with each new state, `leave` with the next chat, and `sent`. */
export class View extends EventTarget {
  transcript = new Transcript();
  controls = null;
  #mark = "";

  constructor() {
    super();
    this.open(chatInAddress());
    this.refresh = repeatedly(() => this.#look());
  }

  /** This also takes the token out of the address. */
  open(chat, { remember = false } = {}) {
    const address = new URL(location);
    address.searchParams.delete("token");
    address.searchParams.set("chat", chat);
    history[remember ? "pushState" : "replaceState"](null, "", address);
    this.dispatchEvent(new CustomEvent("leave", { detail: chat }));
    this.chat = chat;
    this.#mark = "";
    this.transcript.show([], {});
    this.transcript.follow();
    this.refresh?.();
  }

  /** Has the server do something in a chat, and shows what comes of it. */
  async send(action, values, chat = this.chat) {
    await post(`chats/${chat}/${action}`, values);
    this.refresh();
    this.dispatchEvent(new Event("sent"));
  }

  async #look() {
    const [chat, mark] = [this.chat, this.#mark];
    try {
      const state = await (await request(`chats/${chat}?since=${mark}`)).json();
      if (chat === this.chat && mark === this.#mark) this.#show(state);
      byId("connection").hidden = true;
      return state.working && !document.hidden ? PAUSE_AT_WORK : PAUSE_AT_REST;
    } catch (error) {
      if (error.status === 404 && chat === this.chat) {
        this.open(newChatId());
        complain(error);
        return 0;
      }
      Object.assign(byId("connection"), { hidden: false, textContent: error.message });
      return PAUSE_AT_REST;
    }
  }

  #show(state) {
    const { mark, title, order, turns, working, answering, controls, panels } = state;
    const hasChanged = mark !== this.#mark;
    this.#mark = mark;
    this.transcript.show(order, turns);
    for (const [id, html] of Object.entries(panels)) patch(byId(id), html);
    const classes = { empty: !order.length, started: order.length > 0, working, answering };
    Object.assign(classes, { private: state.is_private, downloads: state.downloads });
    Object.assign(classes, { team: !!state.user, member: !state.is_admin });
    for (const [name, isOn] of Object.entries(classes)) document.body.classList.toggle(name, isOn);
    if (byId("title").textContent !== (title || NAME)) {
      document.title = byId("title").textContent = title || NAME;
    }
    if (JSON.stringify(controls) !== JSON.stringify(this.controls)) {
      this.controls = controls;
      byId("sync").click();
    }
    if (hasChanged) this.dispatchEvent(new CustomEvent("change", { detail: state }));
  }
}
