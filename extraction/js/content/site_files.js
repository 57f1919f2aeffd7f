// Gets a site's robots.txt and its sitemaps.

import { refuseIfClaimed } from "../read/fetch.js";

// The limits of RFC 9309 and of sitemaps.org.
const ROBOTS_BYTES = 512 * 1024;
const SITEMAP_BYTES = 50 * 2 ** 20;
const SITEMAP_LINKS = 50000;

/** @param {{ url: string, kind: string }} args */
export async function siteFile({ url, kind }) {
  refuseIfClaimed();
  const response = await fetch(url, { cache: "no-cache" }).catch(() => null);
  if (!response) return null;
  const reply = { status: response.status, retry_after: response.headers.get("Retry-After") ?? "" };
  if (!response.ok || !response.body) return reply;
  const { text, problem } = await textOf(
    response.body,
    kind === "robots" ? ROBOTS_BYTES : SITEMAP_BYTES,
  );
  if (kind === "robots") return { ...reply, content: text };
  const isXml = /^\s*</.test(text);
  const doc = isXml && !problem ? new DOMParser().parseFromString(text, "application/xml") : null;
  const isSound =
    doc &&
    /^(urlset|sitemapindex)$/.test(doc.documentElement.localName) &&
    !doc.querySelector("parsererror");
  const found = isSound
    ? [...doc.querySelectorAll(":is(url, sitemap) > loc")].map((e) => e.textContent ?? "")
    : isXml
      ? [...text.matchAll(/<loc>\s*(?:<!\[CDATA\[)?([^<\]]+)(?:\]\]>)?\s*<\/loc>/g)].map(
          ([, own]) => own.replaceAll("&amp;", "&"),
        )
      : text.split("\n");
  const links = found.map((own) => own.trim()).filter((own) => /^https?:\/\/\S+$/.test(own));
  const problems = [
    problem,
    !isSound && (isXml || !links.length) && "it is not a well-formed sitemap",
    links.length > SITEMAP_LINKS && "it has more than 50,000 addresses",
  ];
  return {
    ...reply,
    links: links.slice(0, SITEMAP_LINKS).map((own) => [own]),
    is_index: /<(\w+:)?sitemapindex/.test(text.slice(0, 2000)),
    problem: problems.find(Boolean) || "",
  };
}

/** As much as the limit allows, unpacked if it is a gzip file. @param {ReadableStream} body @param {number} limit */
async function textOf(body, limit) {
  const packed = await bytesOf(body, limit);
  const start = new Uint8Array(await packed.blob.slice(0, 2).arrayBuffer());
  const { blob, problem } =
    start[0] === 0x1f && start[1] === 0x8b
      ? await bytesOf(packed.blob.stream().pipeThrough(new DecompressionStream("gzip")), limit)
      : packed;
  return { text: await blob.text(), problem };
}

/** @param {ReadableStream} stream @param {number} limit */
async function bytesOf(stream, limit) {
  const [reader, parts] = [stream.getReader(), /** @type {BlobPart[]} */ ([])];
  let problem = "";
  try {
    for (let size = 0, part; !problem && !(part = await reader.read()).done;) {
      parts.push(part.value);
      if ((size += part.value.length) > limit) problem = "it is larger than 50 MiB";
    }
    await reader.cancel();
  } catch {
    problem = "it is cut short or damaged";
  }
  return { blob: new Blob(parts), problem };
}
