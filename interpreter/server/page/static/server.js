// Calls our routes. A failure is an Error whose message can be shown as it is.

import { save } from "./frames.js";

const UNREACHABLE = "The chat's server does not answer. Once it is started again, your chats are back.";
const SIGNED_OUT = "The server has been restarted. Open the new link that its terminal shows.";

// Not in a cookie, which the browser would send to every other port of this host as well.
const tokenInLink = new URLSearchParams(location.search).get("token");
if (tokenInLink) localStorage.setItem("token", tokenInLink);

let changeOfToken = null;

/** What is refused meanwhile, for its old token, is no reason to leave the page. */
export function changeToken(asking) {
  const changing = asking.then(async (response) => {
    localStorage.setItem("token", (await response.json()).token);
  });
  changeOfToken = changing;
  return changing.finally(() => (changeOfToken = null));
}

export async function request(path, options = {}) {
  const token = localStorage.getItem("token");
  const headers = { ...options.headers, Authorization: `Bearer ${token}` };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  const { status } = response;
  if (status === 401 && !changeOfToken && token === localStorage.getItem("token")) {
    location.replace(`/sign-in${location.search}`);
  }
  const isAPage = response.headers.get("Content-Type")?.startsWith("text/html");
  const ofAPage = status === 403 ? SIGNED_OUT : UNREACHABLE; // the latter is from a proxy
  throw Object.assign(new Error(isAPage ? ofAPage : await response.text()), { status });
}

export const text = async (path) => (await request(path)).text();

export function post(path, values = {}) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(values) });
}

/** Runs `look` again and again. It returns the milliseconds to wait; the result cuts that short. */
export function repeatedly(look) {
  let wake = () => {};
  let isDue = false;
  (async () => {
    for (;;) {
      isDue = false;
      const pause = await look();
      if (isDue) continue;
      await new Promise((resolve) => setTimeout((wake = resolve), pause));
    }
  })();
  return () => {
    isDue = true;
    wake();
  };
}

export async function download(path) {
  const response = await request(path);
  const name = response.headers.get("Content-Disposition").split("''")[1];
  save(await response.blob(), decodeURIComponent(name));
}
