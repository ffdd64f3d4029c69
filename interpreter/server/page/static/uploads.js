// Takes files that are picked, dropped or pasted, and sends them one after another.

import { closingOf, openDialog } from "./dialogs.js";
import { attempt, byId, complain, element } from "./dom.js";
import { post, request } from "./server.js";

export class Uploads {
  #queue = Promise.resolve();
  #failures = 0;
  #onTheirWay = new Set();
  #isLeaving = false;

  constructor(view) {
    this.view = view;
    const picker = byId("file-picker");
    picker.addEventListener("change", () => {
      this.#add([...picker.files]);
      picker.value = "";
    });
    const onFiles = (type, act) =>
      addEventListener(type, (event) => {
        const carrier = event.dataTransfer ?? event.clipboardData;
        // Cells copied from a spreadsheet come as text and as a picture. The text is meant.
        const isText = type === "paste" && carrier.types.includes("text/plain");
        if (!carrier.types.includes("Files") || isText) return;
        event.preventDefault();
        byId("drop-hint").hidden = type !== "dragover";
        act?.([...carrier.files]);
      });
    onFiles("dragover");
    onFiles("drop", (files) => this.#add(files));
    onFiles("paste", (files) => this.#add(files));
    byId("drop-hint").addEventListener("dragleave", () => (byId("drop-hint").hidden = true));
    addEventListener("beforeunload", (event) => this.#onTheirWay.size && event.preventDefault());
    addEventListener("pagehide", () => (this.#isLeaving = true));
    addEventListener("pageshow", () => (this.#isLeaving = false));
    for (const name of JSON.parse(sessionStorage.getItem("uploads") ?? "[]")) {
      this.#refuse(`The page was reloaded before ${name} had arrived. Attach it again.`);
    }
    sessionStorage.removeItem("uploads");
    view.addEventListener("leave", () => {
      byId("uploads")
        .querySelectorAll(".problem")
        .forEach((line) => line.remove());
    });
  }

  /** Whether all that were on their way have arrived. */
  async arrived() {
    const before = this.#failures;
    await this.#queue;
    return this.#failures === before;
  }

  /** Has the user pick a file to take the place of the one with that name. */
  replace(name) {
    const picker = byId("replacement-picker");
    picker.onchange = () => {
      this.#add([...picker.files], name);
      picker.value = "";
    };
    picker.click();
  }

  #add(files, replaces = null, chat = this.view.chat) {
    complain(null);
    const together = new Set();
    for (const file of files) {
      const cancelling = new AbortController();
      const line = this.#say(`Adding ${file.name}`, element("progress"));
      line.append(button("Cancel", () => cancelling.abort()));
      line.lastChild.ariaLabel = `Cancel ${file.name}`;
      const end = () => {
        line.remove();
        this.#note(file, false);
      };
      cancelling.signal.onabort = end;
      this.#note(file, true);
      const upload = { file, chat, replaces, together, signal: cancelling.signal };
      this.#queue = this.#queue.then(() => this.#take(upload)).finally(end);
    }
  }

  async #take(upload) {
    try {
      upload.signal.throwIfAborted();
      await this.#send(upload);
      this.view.transcript.follow();
      this.view.refresh();
    } catch (error) {
      this.#failures += 1;
      if (upload.signal.aborted || error.isCancelled) return;
      const line = this.#refuse(error.message);
      if (error.scratch) line.lastChild.before(this.#remedy(upload, error.scratch, line));
    }
  }

  async #send({ file, chat, replaces, together, signal }) {
    await file
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => {
        throw new Error(`${file.name} cannot be read. If it is a folder, attach the files in it.`);
      });
    const checking = await post(`chats/${chat}/check-upload`, { name: file.name, size: file.size });
    const { refusal, scratch, name, is_taken: isTaken } = await checking.json();
    if (refusal) throw Object.assign(new Error(refusal), { scratch });
    if (isTaken && !replaces && !together.has(name)) replaces = await askAboutNamesake(name);
    together.add(name);
    const query = new URLSearchParams({ name, ...(replaces && { replaces }) });
    await request(`chats/${chat}/files?${query}`, { method: "POST", body: file, signal });
  }

  #remedy({ file, chat, replaces }, scratch, line) {
    const label = `Allow ${parseInt(scratch)} GB of disk space, and add it`;
    return button(label, () =>
      attempt(async () => {
        const now = await (await request("settings")).json();
        const isEnough = now.scratch.endsWith("g") && parseInt(now.scratch) >= parseInt(scratch);
        if (!isEnough) await this.view.send("settings", { scratch }, chat);
        line.remove();
        this.#add([file], replaces, chat);
      }),
    );
  }

  #say(words, ...more) {
    const line = element("p", { className: "alert" }, element("span", {}, words), ...more);
    return byId("uploads").appendChild(line);
  }

  #refuse(words) {
    const line = this.#say(
      words,
      button("Dismiss", () => line.remove()),
    );
    line.classList.add("problem");
    return line;
  }

  /** So that the page can tell, after a reload, which files were cut off. */
  #note(file, isOnItsWay) {
    if (this.#isLeaving) return;
    this.#onTheirWay[isOnItsWay ? "add" : "delete"](file);
    sessionStorage.setItem(
      "uploads",
      JSON.stringify([...this.#onTheirWay].map(({ name }) => name)),
    );
  }
}

const button = (label, onclick) => element("button", { onclick }, label);

/** Resolves to the name if that file is to be replaced, and to null if both are to be kept. */
async function askAboutNamesake(name) {
  let choice = null;
  byId("namesake").querySelector("b").textContent = name;
  await closingOf(openDialog("namesake", (value) => (choice = value)));
  if (!choice) throw Object.assign(new Error(), { isCancelled: true });
  return choice === "replace" ? name : null;
}
