// What the controls within a turn do. Each is given its button.

import { closeDialogs, closingOf, openDialog } from "./dialogs.js";
import { byId, parse } from "./dom.js";
import { download, post, request } from "./server.js";

const numbers = (dataset, ...names) => Object.fromEntries(names.map((n) => [n, +dataset[n]]));
const codeBeside = (button) => button.closest(".step").querySelector("code").textContent;

export function turnActions(view) {
  async function go(action, values, chat = view.chat) {
    await view.send(action, values, chat);
    view.transcript.follow();
  }
  const decide = (button, approved) =>
    go("decide", { ...numbers(button.parentElement.dataset, "turn", "step"), approved });
  const tableBeside = (button) =>
    button.closest("dialog")?.dataset.path ??
    `chats/${view.chat}/tables/${button.parentElement.dataset.table}`;

  return {
    suggest: (button) => go("ask", { prompt: button.textContent }),
    retry: ({ dataset }) => go("retry", numbers(dataset, "turn")),
    check: ({ dataset }) => go("check", numbers(dataset, "turn")),
    pick: ({ dataset }) => view.send("pick", numbers(dataset, "turn")),
    moreTime: ({ dataset }) => go("more-time", numbers(dataset, "turn", "step", "seconds")),
    settle: ({ dataset }) => go("settle", numbers(dataset, "turn", "doubt", "choice", "question")),
    approve: (button) => decide(button, true),
    decline: (button) => decide(button, false),

    addPackage({ dataset }) {
      const [{ installer, name }, box] = [dataset, byId("installer").querySelector("input")];
      const values = { ...numbers(dataset, "turn", "step"), installer };
      box.value = name;
      byId("installer").querySelector("b").textContent = installer === "pip" ? "PyPI" : "npm";
      openDialog("installer", () => go("add-package", { ...values, name: box.value }));
    },
    async copy(button) {
      if (!navigator.clipboard) throw new Error("The browser does not allow that here. Select it.");
      await navigator.clipboard.writeText(codeBeside(button));
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy"), 1500);
    },
    async edit(button) {
      const [{ chat }, step, { dataset }] = [view, button.closest(".step"), button.parentElement];
      const [{ language }, place] = [step.dataset, numbers(dataset, "turn", "step")];
      const isTheModels = "isTheModels" in dataset;
      const { classList } = byId("editor");
      classList.toggle("the-models", isTheModels);
      classList.toggle("waiting", step.matches(".waiting"));
      classList.toggle("earlier", step.closest(".turn").matches(":has(~ .turn:not(.upload))"));
      const { edit } = await import("./editor.js");
      edit(codeBeside(button).trimEnd(), language, (code, isAtTheEnd) =>
        isTheModels && !isAtTheEnd
          ? go("edit", { ...place, code }, chat)
          : go("run", { code, language }, chat),
      );
    },
    async editQuestion({ dataset }) {
      const [{ chat }, box] = [view, byId("asker").querySelector("textarea")];
      const turn = +dataset.turn;
      box.value = await (await request(`chats/${chat}/question/${turn}`)).json();
      openDialog("asker", () => go("ask-again", { turn, prompt: box.value }, chat));
    },

    async showOrigin(link) {
      const turn = +link.closest(".turn").dataset.turn;
      const values = { turn, figure: link.textContent, ...wordsAround(link) };
      const html = await (await post(`chats/${view.chat}/origin`, values)).text();
      byId("origin").querySelector(".transcript").replaceChildren(parse(html));
      openDialog("origin");
    },
    goToStep({ dataset }) {
      closeDialogs();
      view.transcript.goTo(dataset.id);
    },

    async openTable(button) {
      const path = tableBeside(button);
      await (await import("./grid.js")).openTable(path);
    },
    saveTable: (button) => download(`${tableBeside(button)}/${button.dataset.form}`),
    enlarge(control) {
      const own = control.closest("figure")?.querySelector("img, [data-frame]") ?? control;
      const [copy, holder] = [own.cloneNode(), byId("enlarged").querySelector(".transcript")];
      byId("enlarged").querySelector("h2").textContent = own.alt ?? "Chart";
      holder.replaceChildren(copy);
      closingOf(openDialog("enlarged")).then(() => copy.remove());
      if (copy.dataset.frame) view.transcript.frames.draw(copy);
    },
  };
}

/** The words that tell what a figure is: its row of a table, or else its part of a sentence. */
function wordsAround(link) {
  const block = link.closest("tr") ?? link.closest("p, li, h1, h2, h3, h4, h5, h6");
  const [before, after] = [new Range(), new Range()];
  [before, after].forEach((range) => range.selectNodeContents(block));
  before.setEndBefore(link);
  after.setStartAfter(link);
  const parts = (range) => (block.matches("tr") ? [`${range}`] : `${range}`.split(/[.,;!?]\s|\n/));
  return { before: parts(before).at(-1), after: parts(after)[0] };
}
