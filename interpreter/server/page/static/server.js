// Calls our routes. A failure is an Error whose message can be shown as it is.

import { save } from "./frames.js";

const UNREACHABLE = "The chat's server does not answer. Start it again; your chats are saved.";
const SIGNED_OUT = "The server has been restarted. Open the new link that its terminal shows.";

// Not in a cookie, which the browser would send to every other port of this host as well.
const tokenInLink = new URLSearchParams(location.search).get("token");
if (tokenInLink) localStorage.setItem("token", tokenInLink);

export async function request(path, options = {}) {
  const headers = { ...options.headers, Authorization: `Bearer ${localStorage.getItem("token")}` };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  throw new Error(response.status === 403 ? SIGNED_OUT : await response.text());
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
