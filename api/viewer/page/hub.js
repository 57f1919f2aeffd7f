// Commands through a Pinix hub, by the Connect protocol's form of its streaming call `Invoke`.

import { parseExactly } from "./json.js";

const HEAD_BYTES = 5;

/** The clip whose page this is, if a hub serves it. */
export const clip = /^\/clips\/([^/]+)\//.exec(location.pathname)?.[1];

/**
 * @param {string} command @param {object} params @param {boolean} keepalive
 * @returns {Promise<{ result?: any, error?: any }>}
 */
export async function invoke(command, params, keepalive) {
  const bytes = new TextEncoder().encode(JSON.stringify(params));
  const input = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const message = new Blob([JSON.stringify({ clipName: clip, command, input })]);
  const head = new DataView(new ArrayBuffer(HEAD_BYTES));
  head.setUint32(1, message.size);
  const response = await fetch("/pinix.v2.HubService/Invoke", {
    method: "POST",
    headers: { "Content-Type": "application/connect+json", "Connect-Protocol-Version": "1" },
    body: new Blob([head, message]),
    keepalive,
  });
  if (!response.ok) return { error: { message: `The hub answered with HTTP ${response.status}.` } };
  const messages = [...messagesIn(await response.arrayBuffer())];
  const failed = messages.find(({ error }) => error);
  if (failed) return failed;
  const output = messages.map((each) => atob(each.output ?? "")).join("");
  const text = new TextDecoder().decode(Uint8Array.from(output, (char) => char.charCodeAt(0)));
  return { result: parseExactly(text) };
}

/** Each has a byte of flags and its length before it. @param {ArrayBuffer} body */
function* messagesIn(body) {
  for (let at = 0; at < body.byteLength;) {
    const length = new DataView(body).getUint32(at + 1);
    yield JSON.parse(new TextDecoder().decode(new Uint8Array(body, at + HEAD_BYTES, length)));
    at += HEAD_BYTES + length;
  }
}
