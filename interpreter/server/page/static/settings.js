// The dialog for the settings that hold for all chats.

import { openDialog } from "./dialogs.js";
import { byId } from "./dom.js";
import { request } from "./server.js";

const USUAL = { ollama_host: "http://127.0.0.1:11434", base_url: "http://127.0.0.1:8080/v1" };
const THIS_MACHINE = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

export async function showSettings(view) {
  const now = await (await request("settings")).json();
  const form = byId("settings").querySelector("form");
  const { kind, address, api_key: key, forgets_key: forgetsKey, ...others } = fieldsOf(form);
  form.reset();
  kind.value = now.base_url ? "base_url" : "ollama_host";
  others.thinking.value = now.thinking ?? "null";
  others.instructions.value = now.instructions;
  others.scratch.value = now.scratch;
  byId("given").textContent = now.given.length
    ? `What you gave at the start (${now.given.join(", ")}) counts again after a restart.`
    : "";
  form.oninput = ({ target }) => {
    if (target === kind) address.value = now[kind.value] ?? USUAL[kind.value];
    const keepsKey = now.has_key && kind.value === "base_url" && address.value === now.base_url;
    key.parentElement.hidden = kind.value !== "base_url";
    forgetsKey.parentElement.hidden = !keepsKey;
    key.placeholder = keepsKey ? "Saved" : now.has_key ? "The saved key is not sent here" : "";
    describe(address.value || USUAL[kind.value]);
  };
  form.oninput({ target: kind });
  form.onsubmit = (event) => event.preventDefault();
  const groups = () => [
    { base_url: null, [kind.value]: address.value.trim() || USUAL[kind.value] },
    { thinking: JSON.parse(others.thinking.value) },
    { instructions: others.instructions.value },
    { scratch: others.scratch.value.trim().replace(/^[\d.]+$/, "$&g") },
  ];
  const before = groups().map((group) => JSON.stringify(group));
  openDialog("settings", async () => {
    // Only what was changed here, since another tab may have changed the rest meanwhile.
    const changes = groups().filter((group, at) => JSON.stringify(group) !== before[at]);
    if (kind.value === "base_url" && (key.value || forgetsKey.checked)) {
      changes.push(groups()[0], { api_key: key.value });
    }
    await view.send("settings", Object.assign({}, ...changes));
    key.value = "";
  });
}

const fieldsOf = (form) => Object.fromEntries([...form.elements].map((each) => [each.name, each]));

function describe(address) {
  const link = address.includes("://") ? address : `http://${address}`;
  const host = URL.canParse(link) ? new URL(link).hostname : address;
  const stays = THIS_MACHINE.test(host);
  byId("destination").classList.toggle("leaves", !stays);
  byId("destination").textContent = stays
    ? `That is ${document.body.matches(".team") ? "the server's own" : "this"} machine.`
    : `Your questions, samples of your files and the code's output will go to ${host}.`;
}
