// What the controls do. Gradio's controls call `window.chatPage`, and ours have a `data-action`.

import { confirmDialog, openDialog } from "./dialogs.js";
import { appearanceOf, byId, complain, parse, patch } from "./dom.js";
import { post, repeatedly, request, text } from "./server.js";
import { Uploads } from "./uploads.js";
import { View, chatInAddress, newChatId } from "./view.js";

await appearanceOf("messages", "chat-list", "file-picker", "title", "model", "meter", "sync");

const view = new View();
const uploads = new Uploads(view);
byId("model").querySelector("input").placeholder = "No model";
let search = "";
let isAsking = false;
let shownChoices = null;

const refreshList = repeatedly(async () => {
  const query = new URLSearchParams({ search, current: view.chat });
  const html = await text(`chats?${query}`).catch(() => null);
  if (html !== null) patch(byId("chat-list"), parse(html));
  return 2000;
});

async function send(action, values, chat = view.chat) {
  await post(`chats/${chat}/${action}`, values);
  view.refresh();
  refreshList();
}

/** Says whether the work succeeded, and tells the user if it did not. */
async function attempt(work) {
  complain(null);
  try {
    await work();
    return true;
  } catch (error) {
    complain(error);
    return false;
  }
}

function closeSidebarOnAPhone() {
  if (innerWidth <= 768) document.querySelector(".sidebar.open .toggle-button")?.click();
}

function open(chat) {
  complain(null);
  view.open(chat, { remember: true });
  refreshList();
  closeSidebarOnAPhone();
}

const questionBox = () => byId("prompt").querySelector("textarea");
const KEEP = { __type__: "update" };
/** The options that each choice in the menu "Running code" stands for. */
const RUNNING = {
  run: { run_code: true, asks_first: false },
  ask: { run_code: true, asks_first: true },
  show: { run_code: false },
};

window.chatPage = {
  /** Returns what the box is to hold: a question that was not taken stays there. */
  async ask(prompt) {
    if (isAsking) return KEEP;
    isAsking = true;
    const { chat } = view;
    const isTaken =
      (await uploads.arrived()) && (await attempt(() => send("ask", { prompt }, chat)));
    isAsking = false;
    view.transcript.follow();
    return isTaken && questionBox().value === prompt ? "" : KEEP;
  },
  async pull(model) {
    const isTaken = await attempt(() => send("pull", { model }));
    closeSidebarOnAPhone();
    return isTaken ? "" : KEEP;
  },
  async choose(option, value) {
    // Gradio also reports a picker that has only lost the focus.
    if (!shownChoices || (value ?? null) === shownChoices[option]) return;
    shownChoices[option] = value;
    const changes = option === "running" ? RUNNING[value] : { [option]: value };
    // Otherwise the control would show a choice that the server does not have.
    if (!(await attempt(() => send("options", changes)))) byId("sync").click();
  },
  controls() {
    const { model, models, profile, run_code, asks_first } = view.controls;
    const running = !run_code ? "show" : asks_first ? "ask" : "run";
    shownChoices = { model, profile, running };
    return [
      { ...KEEP, choices: models.map((name) => [name, name]), value: model },
      profile,
      running,
    ];
  },
  newChat() {
    open(newChatId());
    questionBox().focus();
  },
  search(words) {
    search = words;
    refreshList();
  },
  pickFiles: () => byId("file-picker").click(),
  stop: () => void attempt(() => send("stop")),
};

function decide(button, approved) {
  const { turn, step } = button.parentElement.dataset;
  view.transcript.follow();
  return send("decide", { turn: +turn, step: +step, approved });
}

const codeBeside = (button) => button.closest(".step").querySelector("code").textContent;
const chatBeside = (button) => button.closest(".chat").dataset.chat;
const titleBeside = (button) => button.closest(".chat").querySelector("a").title;

const actions = {
  example: (button) => send("example", { number: +button.dataset.number }),
  retry: (button) => send("retry", { turn: +button.dataset.turn }),
  check(button) {
    view.transcript.follow();
    return send("check", { turn: +button.dataset.turn });
  },
  pick: (button) => send("pick", { turn: +button.dataset.turn }),
  moreTime(button) {
    const { turn, step, seconds } = button.dataset;
    view.transcript.follow();
    return send("more-time", { turn: +turn, step: +step, seconds: +seconds });
  },
  addPackage(button) {
    const [{ turn, step, installer, name }, { chat }] = [button.dataset, view];
    const box = byId("installer").querySelector("input");
    box.value = name;
    byId("installer").querySelector("b").textContent = installer === "pip" ? "PyPI" : "npm";
    openDialog("installer", async () => {
      await send("add-package", { turn: +turn, step: +step, installer, name: box.value }, chat);
      view.transcript.follow();
    });
  },
  settle(button) {
    const { turn, doubt, choice } = button.dataset;
    view.transcript.follow();
    return send("settle", { turn: +turn, doubt: +doubt, choice: +choice });
  },
  approve: (button) => decide(button, true),
  decline: (button) => decide(button, false),
  pull: (button) => send("pull", { model: button.dataset.model }),
  open: (link) => open(chatBeside(link)),
  dismissDownload: () => post("dismiss-download").then(view.refresh),
  dismissComplaint: () => complain(null),
  closeDialog: (button) => button.closest("dialog").close(),
  confirmDialog: (button) => confirmDialog(button.closest("dialog")),

  async copy(button) {
    if (!navigator.clipboard) throw new Error("The browser does not allow that here. Select it.");
    await navigator.clipboard.writeText(codeBeside(button));
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  },
  edit(button) {
    const { language } = button.closest(".step").dataset;
    const box = byId("editor").querySelector("textarea");
    box.value = codeBeside(button).trimEnd();
    box.setSelectionRange(0, 0);
    openDialog("editor", async () => {
      await send("run", { code: box.value, language });
      view.transcript.follow();
    });
  },
  rename(button) {
    const [chat, box] = [chatBeside(button), byId("renamer").querySelector("input")];
    box.value = titleBeside(button);
    openDialog("renamer", () => send("rename", { title: box.value }, chat));
    box.select();
  },
  delete(button) {
    const chat = chatBeside(button);
    byId("deleter").querySelector("b").textContent = titleBeside(button);
    openDialog("deleter", async () => {
      await send("delete", {}, chat);
      if (chat === view.chat) view.open(newChatId());
    });
  },
  async showIsolation() {
    const report = parse(await text(`chats/${view.chat}/isolation`));
    byId("isolation").querySelector(".transcript").replaceChildren(report);
    openDialog("isolation");
  },
  async export(button) {
    const response = await request(`chats/${view.chat}/export/${button.dataset.form}`);
    const name = response.headers.get("Content-Disposition").split("''")[1];
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), {
      href,
      download: decodeURIComponent(name),
    }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },
};

addEventListener("click", (event) => {
  if (!event.target.closest("#export summary")) byId("export").open = false;
  const control = event.target.closest("[data-action]");
  const wantsNewTab = control?.matches("a") && (event.ctrlKey || event.metaKey || event.shiftKey);
  if (!control || wantsNewTab) return;
  event.preventDefault();
  attempt(() => actions[control.dataset.action](control));
});
addEventListener("popstate", () => {
  view.open(chatInAddress());
  refreshList();
});
addEventListener("visibilitychange", view.refresh);
closeSidebarOnAPhone();
