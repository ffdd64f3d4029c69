// Takes files that are picked, dropped or pasted, and sends them one after another.

import { byId, complain } from "./dom.js";
import { post, request } from "./server.js";

export class Uploads {
  #queue = Promise.resolve();
  #failures = 0;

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
  }

  /** Whether all that were on their way have arrived. */
  async arrived() {
    const before = this.#failures;
    await this.#queue;
    return this.#failures === before;
  }

  #add(files) {
    const { chat } = this.view;
    complain(null);
    for (const file of files) {
      const line = Object.assign(document.createElement("p"), { className: "alert" });
      line.append(`Adding ${file.name}`, document.createElement("progress"));
      byId("uploads").append(line);
      this.#queue = this.#queue.then(() => this.#send(file, chat)).finally(() => line.remove());
    }
  }

  async #send(file, chat) {
    try {
      await file.slice(0, 1).arrayBuffer().catch(() => {
        throw new Error(`${file.name} cannot be read. If it is a folder, attach the files in it.`);
      });
      await post("check-upload", { name: file.name, size: file.size });
      const query = new URLSearchParams({ name: file.name });
      await request(`chats/${chat}/files?${query}`, { method: "POST", body: file });
      this.view.transcript.follow();
      this.view.refresh();
    } catch (error) {
      this.#failures += 1;
      complain(error);
    }
  }
}
