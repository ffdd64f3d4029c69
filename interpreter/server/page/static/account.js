// The dialog for one's account on a team server, and for those of others if one is an administrator.

import { byId, parse } from "./dom.js";
import { changeToken, post, text } from "./server.js";

async function show(news = "") {
  byId("account-parts").replaceChildren(parse(await text("account")));
  Object.assign(byId("account-news"), { hidden: !news, textContent: news });
}

export async function showAccount() {
  await show();
  const dialog = byId("account");
  dialog.querySelector(".alert").hidden = true;
  dialog.onclose = () => (byId("account-news").textContent = "");
  dialog.showModal();
}

async function showAccess(response) {
  const { name, password, api_key: key } = await response.json();
  const lines = password ? [`Name: ${name}`, `Password: ${password}`] : [];
  await show(["Copy this now. It cannot be shown again.", ...lines, `API key: ${key}`].join("\n"));
}

const personBeside = (button) => button.closest("[data-person]").dataset.person;

export const accountActions = {
  async signOut() {
    await post("account/sign-out");
    localStorage.removeItem("token");
    location.replace("/sign-in");
  },
  addKey: ({ form }) => post("account/add-key", { label: form.label.value }).then(showAccess),
  async revokeKey(button) {
    await post("account/revoke-key", { key: button.closest("[data-key]").dataset.key });
    await show();
  },
  async changePassword({ form }) {
    const changing = post("account/password", { old: form.old.value, new: form.new.value });
    await changeToken(changing);
    await show("Your password is changed, and your other browsers are signed out.");
  },
  addPerson: ({ form }) => post("people/add", { name: form.person.value }).then(showAccess),
  async setAdmin(button) {
    await post("people/admin", { name: personBeside(button), is_admin: !!button.value });
    await show();
  },
  async resetPerson(button) {
    const name = personBeside(button);
    if (!confirm(`Replace the password and all API keys of ${name}?`)) return;
    await post("people/reset", { name }).then(showAccess);
  },
  async removePerson(button) {
    const name = personBeside(button);
    if (!confirm(`Delete ${name}, with their chats and files, for good?`)) return;
    await post("people/remove", { name });
    await show();
  },
};
