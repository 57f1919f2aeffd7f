// Commands, sent to whoever served this page: the daemon, or a hub.

import { byId, toast } from "./dom.js";
import { explained } from "./errors.js";
import { clip, invoke } from "./hub.js";
import { parseExactly } from "./json.js";

const PASS = "tabwright pass";

export class Refusal extends Error {
  /** @param {{ code?: string, message: string }} error */
  constructor({ code, message }) {
    super(explained(code, message));
    this.code = code;
    this.reason = message;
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
    reply = { error: { code: "unreachable", message: "Disconnected: tabwright does not answer." } };
  }
  const refusal = reply.error && new Refusal(reply.error);
  showTrouble(["unauthorized", "unreachable"].includes(refusal?.code) ? refusal : null);
  if (refusal) throw refusal;
  return reply.result;
}

/**
 * While the daemon cannot be asked, nothing that it once said is shown.
 * @param {Refusal | null} refusal
 */
function showTrouble(refusal) {
  const trouble = byId("trouble");
  const [before, now] = [trouble.dataset.code ?? "", refusal?.code ?? ""];
  if (before === now) return;
  Object.assign(trouble, { textContent: refusal?.message ?? "", hidden: !now });
  trouble.dataset.code = now;
  dispatchEvent(new Event(now ? "lost" : "recovered"));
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
  return parseExactly(await response.text());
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
