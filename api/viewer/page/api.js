// Commands, sent to whoever served this page: the daemon, or a hub.

import { byId, toast } from "./dom.js";
import { clip, invoke } from "./hub.js";

const PASS = "tabwright pass";

export class Refusal extends Error {
  /** @param {{ code?: string, message: string, hint?: string }} error */
  constructor({ code, message, hint }) {
    super([message, hint].filter(Boolean).join(" "));
    this.code = code;
  }
}

/**
 * @param {string} method
 * @param {object} [params]
 * @param {string | null} [token]
 * @returns {Promise<any>}
 */
export async function command(method, params = {}, token = sessionStorage.getItem(PASS)) {
  let reply;
  try {
    const keepalive = method === "stream.close"; // it may be sent as the page goes
    reply = await (clip ? invoke : post)(method, params, keepalive, token);
  } catch {
    reply = {
      error: {
        code: "unreachable",
        message: "tabwright does not answer.",
        hint: "Is its daemon running?",
      },
    };
  }
  const refusal = reply.error && new Refusal(reply.error);
  const isShutOut = ["unauthorized", "unreachable"].includes(refusal?.code);
  const trouble = byId("trouble");
  if (!(isShutOut && refusal.code === "unauthorized" && trouble.dataset.code === "unauthorized")) {
    trouble.textContent = isShutOut ? refusal.message : "";
  }
  trouble.dataset.code = refusal?.code ?? "";
  trouble.hidden = !isShutOut;
  if (refusal) throw refusal;
  return reply.result;
}

/** @param {string} method @param {object} params @param {boolean} keepalive @param {string | null} token */
async function post(method, params, keepalive, token) {
  const response = await fetch(`api/${method}`, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      ...(token && { Authorization: `Bearer ${token}` }),
    },
    body: JSON.stringify(params),
    keepalive,
  });
  return response.json();
}

/**
 * Runs a command that the person asked for. A failure is shown as a toast, and gives null.
 * @param {string} method
 * @param {object} [params]
 */
export const attempt = (method, params) =>
  command(method, params).catch((error) => (toast(error.message), null));

/**
 * Trades a one-time code for a pass. Not a cookie, which every other port of this host would get.
 * @param {string} code
 */
export async function enter(code) {
  const reply = await command("enter", {}, code).catch(() => null);
  if (reply) sessionStorage.setItem(PASS, reply.token);
}

/**
 * Keeps a view fresh while it can be seen. Returns a function that refreshes it now.
 * @param {HTMLElement} view
 * @param {number} ms
 * @param {() => Promise<unknown>} refresh
 */
export function poll(view, ms, refresh) {
  let last = Promise.resolve(),
    waiting = 0;
  const now = () => {
    waiting++;
    return (last = last.then(refresh).then(
      () => void waiting--,
      (error) => {
        waiting--;
        if (!(error instanceof Refusal)) reportError(error);
      },
    ));
  };
  setInterval(() => waiting || view.hidden || document.hidden || now(), ms);
  return now;
}
