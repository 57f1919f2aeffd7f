// Repeats a page's JSON request, with fresh tokens from the places where the page gets them.

import { selectorsFor } from "../dom/selectors.js";
import { scriptKeysOf } from "../learn/examples/spots.js";
import { ExampleValue } from "../learn/examples/example_value.js";
import { PAGE_BYTES, fetchPage, refuseIfClaimed } from "../read/fetch.js";
import { findScriptKey } from "../read/json.js";
import { decoded } from "../read/locate.js";
import { Page } from "../dom/page.js";

/** @typedef {{ source: string, key: string, attribute?: string }} TokenSource */

const LONGEST_SOURCE = 500_000;

/**
 * @param {{ url: string, method: string, headers: Record<string, string>, body: string | null, cookies: boolean, referrer: string }} args
 * @returns {Promise<{ status: number, text: string, retry_after: string } | null>}
 */
export async function request({ url, cookies, ...rest }) {
  refuseIfClaimed();
  try {
    const credentials = cookies ? "include" : "same-origin";
    const response = await fetch(url, {
      ...rest,
      credentials,
      cache: "no-store",
      redirect: "error",
    });
    const retry_after = response.headers.get("Retry-After") ?? "";
    const text = await bodyText(response);
    return { status: response.status, text, retry_after };
  } catch {
    return null;
  }
}

/** Rejects a body that is too large, without waiting for its end. @param {Response} response */
function bodyText({ body }) {
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, stream) {
      if ((size += chunk.length) > PAGE_BYTES) throw new RangeError("The body is too large.");
      stream.enqueue(chunk);
    },
  });
  return new Response(body?.pipeThrough(limit)).text();
}

/** @returns {[TokenSource, string][]} */
function storedValues() {
  /** @type {[TokenSource, string][]} */
  const found = [];
  try {
    for (const cookie of document.cookie.split("; ").filter(Boolean)) {
      const at = cookie.indexOf("=");
      found.push([{ source: "cookie", key: cookie.slice(0, at) }, decoded(cookie.slice(at + 1))]);
    }
    for (const [key, text] of Object.entries(localStorage))
      found.push([{ source: "storage", key }, text]);
  } catch {
    // A sandboxed page has neither.
  }
  return found;
}

/**
 * The token sources that hold any of `values`, each with its text, and those of `figures` that are
 * in the page's markup, where the server may change them.
 * @param {{ values: string[], figures: string[] }} args
 */
export function findTokenSources({ values, figures }) {
  const page = new Page(document, location.href);
  /** @param {string} text */
  const holds = (text) =>
    text.length < LONGEST_SOURCE && values.some((value) => text.includes(value));
  const found = storedValues();
  for (const element of page.select("*")) {
    const attributes = [...element.attributes].filter(
      ({ name, value }) => /^(content|value|data-.*)$/.test(name) && holds(value),
    );
    const texts = attributes.map(({ name, value }) => [name, value]);
    if (element.matches("script[type*=json]")) texts.push(["", element.textContent ?? ""]);
    for (const [attribute, text] of texts) {
      const key = selectorsFor(element).find(({ css }) => page.select(css)[0] === element)?.css;
      if (key) found.push([{ source: "element", key, attribute }, text]);
    }
  }
  for (const value of values) {
    for (const key of scriptKeysOf(page, new ExampleValue(page, value, "string", false))) {
      found.push([{ source: "script", key }, findScriptKey(page, key)[0] ?? ""]);
    }
  }
  const code = page.select("script, meta, input[type=hidden]").map((element) => element.outerHTML);
  const data = page
    .select("*")
    .flatMap((e) => Object.values(/** @type {HTMLElement} */ (e).dataset ?? {}));
  const numbers = new Set([...code, ...data].join(" ").match(/(?<![\w.])\d+/g));
  return [
    found.filter(([, text]) => holds(text)),
    figures.filter((text) => numbers.has(text.split(".")[0])),
  ];
}

/**
 * The current text of each token source.
 * @param {{ url: string, charset: string, places: TokenSource[], anew: boolean }} args With `anew`,
 *   the page is fetched even if no place is in it, since that may set a cookie.
 */
export async function readTokenSources({ url, charset, places, anew }) {
  const inPage = anew || places.some(({ source }) => source === "element" || source === "script");
  const page = inPage ? (await fetchPage(url, charset))?.page : undefined;
  const known = storedValues();
  return places.map(({ source, key, attribute }) => {
    if (source === "script") return page && findScriptKey(page, key)[0];
    if (source !== "element") return known.find(([p]) => p.source === source && p.key === key)?.[1];
    const [element] = page?.select(key) ?? [];
    return attribute ? element?.getAttribute(attribute) : element?.textContent;
  });
}
