// The dialog in which a block is edited. It is loaded when it is first wanted.

import { closingOf, openDialog } from "./dialogs.js";
import { byId } from "./dom.js";
import * as cm from "./vendor/codemirror.js";

// The classes that the server gives to code.
const colours = cm.tagHighlighter([
  { tag: cm.tags.keyword, class: "syntax-k" },
  { tag: cm.tags.string, class: "syntax-s" },
  { tag: [cm.tags.number, cm.tags.bool, cm.tags.null], class: "syntax-m" },
  { tag: cm.tags.function(cm.tags.variableName), class: "syntax-nf" },
  { tag: cm.tags.comment, class: "syntax-c" },
]);

/** An edit that was left with Esc comes back when its block is opened again. */
let left = null;

/** `run` is given the code, and the value of the button that was pressed. */
export async function edit(code, language, run) {
  const dialog = byId("editor");
  const isPython = language === "python";
  const leave = () => !dialog.querySelector(".primary").focus();
  const keys = [
    { key: "Escape", run: leave },
    { key: "Mod-Enter", run: () => true },
  ];
  const editor = new cm.EditorView({
    doc: left?.original === code ? left.text : code,
    extensions: [
      isPython ? cm.python() : cm.javascript({ typescript: language === "typescript" }),
      cm.indentUnit.of(isPython ? "    " : "  "),
      cm.keymap.of([...keys, cm.indentWithTab, ...cm.defaultKeymap, ...cm.historyKeymap]),
      cm.syntaxHighlighting(colours),
      [cm.lineNumbers(), cm.history(), cm.bracketMatching(), cm.indentOnInput()],
      cm.EditorView.lineWrapping,
      cm.EditorView.contentAttributes.of({ "aria-label": "Code", tabindex: "0" }),
    ],
  });
  dialog.querySelector(".editor").replaceChildren(editor.dom);
  openDialog("editor", (choice) => run(editor.state.doc.toString(), choice));
  editor.focus();
  left = null;
  dialog.oncancel = () => (left = { original: code, text: editor.state.doc.toString() });
  closingOf(dialog).then(() => editor.destroy());
}
