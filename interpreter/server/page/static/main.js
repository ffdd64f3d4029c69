// What the controls do. Gradio's controls call `window.chatPage`, and ours have a `data-action`.

import { accountActions, showAccount } from "./account.js";
import { Composer } from "./composer.js";
import { closeDialogs, confirmDialog, openDialog } from "./dialogs.js";
import { appearanceOf, attempt, byId, complain, parse, patch } from "./dom.js";
import { Inventory } from "./inventory.js";
import { download, post, repeatedly, text } from "./server.js";
import { showSettings } from "./settings.js";
import { turnActions } from "./turn_actions.js";
import { Uploads } from "./uploads.js";
import { View, chatInAddress, newChatId } from "./view.js";

await appearanceOf("messages", "chat-list", "file-picker", "title", "model", "meter", "sync");

const view = new View();
const uploads = new Uploads(view);
const composer = new Composer(view, uploads);
const inventory = new Inventory(view);
byId("model").querySelector("input").placeholder = "No model";
let search = "";
let shownChoices = null;
let hasAskedForAModel = false;

const refreshList = repeatedly(async () => {
  const query = new URLSearchParams({ search, current: view.chat });
  const html = await text(`chats?${query}`).catch(() => null);
  if (html !== null) patch(byId("chat-list"), html);
  return 2000;
});
view.addEventListener("sent", refreshList);
view.addEventListener("leave", ({ detail: next }) => {
  closeDialogs();
  complain(null);
  refreshList();
  if (hasAskedForAModel) post(`chats/${next}/follow-download`).catch(complain);
});

function closeSidebarOnAPhone() {
  if (innerWidth <= 768) document.querySelector(".sidebar.open .toggle-button")?.click();
}

function open(chat) {
  view.open(chat, { remember: true });
  closeSidebarOnAPhone();
}

async function pull(model) {
  await view.send("pull", { model });
  hasAskedForAModel = true;
}

const KEEP = { __type__: "update" };
/** The options that each choice in the menu "Running code" stands for. */
const RUNNING = {
  run: { run_code: true, asks_first: false },
  ask: { run_code: true, asks_first: true },
  show: { run_code: false },
};

window.chatPage = {
  ask: () => void composer.ask(),
  async pull(model) {
    const isTaken = await attempt(() => pull(model));
    closeSidebarOnAPhone();
    return isTaken ? "" : KEEP;
  },
  async choose(option, value) {
    // Gradio also reports a picker that has only lost the focus.
    if (!shownChoices || (value ?? null) === shownChoices[option]) return;
    shownChoices[option] = value;
    const changes = option === "running" ? RUNNING[value] : { [option]: value };
    // Otherwise the control would show a choice that the server does not have.
    if (!(await attempt(() => view.send("options", changes)))) byId("sync").click();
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
    composer.box.focus();
  },
  search(words) {
    search = words;
    refreshList();
  },
  showSettings: () => void attempt(() => showSettings(view)).then(closeSidebarOnAPhone),
  showAccount: () => void attempt(showAccount).then(closeSidebarOnAPhone),
  pickFiles: () => byId("file-picker").click(),
  stop: () => void attempt(() => view.send("stop")),
};

const chatBeside = (button) => button.closest(".chat").dataset.chat;
const titleBeside = (button) => button.closest(".chat").querySelector("a").title;
const fileBeside = (button) => button.closest("[data-name]").dataset.name;

const actions = {
  ...turnActions(view),
  ...accountActions,
  example: (button) => view.send("example", { number: +button.dataset.number }),
  pull: (button) => pull(button.dataset.model),
  open: (link) => open(chatBeside(link)),
  export: (button) => download(`chats/${view.chat}/export/${button.dataset.form}`),
  dismissDownload: () => post("dismiss-download").then(view.refresh),
  dismissComplaint: () => complain(null),
  closeDialog: (button) => button.closest("dialog").close(),
  confirmDialog: (button) => confirmDialog(button.closest("dialog"), button.value),
  toggleInventory: () => inventory.toggle(),
  replaceFile: (button) => uploads.replace(fileBeside(button)),

  removeFile(button) {
    const name = (byId("remover").querySelector("b").textContent = fileBeside(button));
    byId("inventory").querySelector("button").focus(); // it returns there, as this button will go
    openDialog("remover", () => view.send("remove", { name }));
  },
  rename(button) {
    const [chat, box] = [chatBeside(button), byId("renamer").querySelector("input")];
    box.value = titleBeside(button);
    openDialog("renamer", () => view.send("rename", { title: box.value }, chat));
    box.select();
  },
  delete(button) {
    const chat = chatBeside(button);
    byId("deleter").querySelector("b").textContent = titleBeside(button);
    openDialog("deleter", async () => {
      await view.send("delete", {}, chat);
      if (chat === view.chat) view.open(newChatId());
    });
  },
  async showIsolation() {
    const report = parse(await text(`chats/${view.chat}/isolation`));
    byId("isolation").querySelector(".transcript").replaceChildren(report);
    openDialog("isolation");
  },
};

addEventListener("click", async (event) => {
  if (!event.target.closest("#export summary")) byId("export").open = false;
  const control = event.target.closest("[data-action], #messages img.chart");
  const wantsNewTab = control?.matches("a") && (event.ctrlKey || event.metaKey || event.shiftKey);
  if (!control || wantsNewTab) return;
  event.preventDefault();
  // The second click of two may land on whatever the first has put there.
  if (event.detail > 1 || control.ariaBusy) return;
  control.ariaBusy = true;
  await attempt(() => actions[control.dataset.action ?? "enlarge"](control));
  control.ariaBusy = null;
});
addEventListener("popstate", () => view.open(chatInAddress()));
addEventListener("visibilitychange", view.refresh);
closeSidebarOnAPhone();
