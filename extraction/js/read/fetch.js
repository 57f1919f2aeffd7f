// Gets a page without rendering it.

import { Refusal } from "../dom/refusal.js";
import { Page } from "../dom/page.js";

/** As in `messages/limits.py`. */
const PAGE_BYTES = 64 * 2 ** 20;

/** The page that was last read, if more will be asked of it. @type {{ page?: Page }} */
export const fetched = {};

/**
 * @param {string} url On the origin that this tab is parked on.
 * @param {string} usualCharset For a page that declares none.
 * @returns {Promise<{ page: Page, status: number, retry_after: string } | null>} null if only navigating can tell more.
 */
export async function fetchPage(url, usualCharset) {
  refuseIfClaimed();
  try {
    const response = await fetch(url, {
      cache: "no-cache",
      headers: { Accept: "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8" },
    });
    const media = response.headers.get("Content-Type") ?? "";
    if (response.ok && media && !/html/i.test(media)) {
      await response.body?.cancel();
      return null;
    }
    const bytes = await bodyOf(response);
    const html = new TextDecoder(charsetOf(bytes, media) || usualCharset || "utf-8").decode(bytes);
    const doc = new DOMParser().parseFromString(html, "text/html");
    const page = new Page(doc, response.url + new URL(url).hash);
    return {
      page,
      status: response.status,
      retry_after: response.headers.get("Retry-After") ?? "",
    };
  } catch {
    return null;
  }
}

/** Only in a parked tab, whose document is empty. A site's own page has its worker by right. */
export function refuseIfClaimed() {
  if (navigator.serviceWorker?.controller && !document.querySelector("head > *, body > *"))
    throw new Refusal("claimed", "The site's service worker has taken the tab over.");
}

/** Throws at one that is too large, without waiting for its end. @param {Response} response */
export async function bodyOf(response) {
  const [reader, chunks] = [response.body?.getReader(), /** @type {Uint8Array[]} */ ([])];
  const declared = Number(response.headers.get("Content-Length"));
  let size = 0;
  while (reader) {
    if (Math.max(size, declared) > PAGE_BYTES) {
      await reader.cancel();
      throw new RangeError("The body is too large.");
    }
    const { value } = await reader.read();
    if (!value) break;
    chunks.push(value);
    size += value.length;
  }
  if (chunks.length === 1) return chunks[0];
  const bytes = new Uint8Array(size);
  for (const chunk of chunks.reverse()) bytes.set(chunk, (size -= chunk.length));
  return bytes;
}

/**
 * In the order that browsers use: the byte order mark, the header, the markup.
 * @param {Uint8Array} bytes
 * @param {string} media
 */
function charsetOf(bytes, media) {
  const mark = (bytes[0] << 8) | bytes[1];
  if (mark === 0xefbb) return "utf-8";
  if (mark === 0xfffe) return "utf-16le";
  if (mark === 0xfeff) return "utf-16be";
  const declared = /charset\s*=\s*["']?([\w-]+)/i.exec(media);
  if (declared) return declared[1];
  const head = new TextDecoder("latin1").decode(bytes.subarray(0, 8192));
  return /<meta[^>]+charset\s*=\s*["']?([\w-]+)/i.exec(head)?.[1].replace(/^utf-16.*/i, "utf-8");
}
