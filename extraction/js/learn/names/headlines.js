// Clues to what a page is called: its headings, and the parts of its title.

/** @import { Clue } from "./types.js" */
import { Page } from "../../dom/page.js";
import { fold, oneLine, textNodes } from "../../dom/text.js";
import { declaredClues } from "./metadata_clues.js";
import {
  elementsOf,
  furnitureAround,
  isHidden,
  ownNames,
  sizeOf,
  visibleTextOf,
} from "./page_layout.js";
import { isOnSiblings } from "../siblings.js";
import { termOf } from "../vocabulary.js";

const NAMES = ["title", "name"];
const LONGEST = 250;
const FIRST_KEPT = 3;
const SEPARATOR = /\s+[|–—·•»«/~-]\s+|\s*(?:\||::|_|｜)\s*|:\s+/g;
const YEAR = /\s*[([](?:19|20)\d\d[)\]]$/;

/** @param {string} text */
export function keyOf(text) {
  return fold(text).toLowerCase();
}

/** @param {Page} page @param {string} property */
function openGraph(page, property) {
  return oneLine(page.select(`meta[property="og:${property}"]`)[0]?.getAttribute("content") ?? "");
}

/** The document's title, and the one that it is shared under. @param {Page} page */
export function titlesOf(page) {
  return page.cached("titles", 0, () => [
    oneLine(page.select("title")[0]?.textContent ?? ""),
    openGraph(page, "title"),
  ]);
}

/** Whether a text is the site's own name, by its metadata or its host. @param {Page} page @param {string} text */
export function isSiteName(page, text) {
  const names = page.cached("site names", 0, () => {
    const addresses = [
      page.url,
      openGraph(page, "url"),
      page.select("link[rel=canonical]")[0]?.getAttribute("href"),
    ];
    const hosts = addresses.flatMap(
      (url) => URL.parse(url ?? "")?.hostname.replace(/^www\./, "") ?? [],
    );
    return [
      openGraph(page, "site_name"),
      ...hosts,
      ...hosts.flatMap((host) => host.split(/[.-]/).slice(0, -1)),
    ].map(lettersOf);
  });
  const letters = lettersOf(text);
  return (
    letters.length > 2 && (names.includes(letters) || names.includes(letters.replace(/^the/, "")))
  );
}

/** @param {string} text */
export function lettersOf(text) {
  return keyOf(text).replace(/[^\p{L}\d]/gu, "");
}

/**
 * The texts that may be the page's headline, with the likeliest first.
 * @param {Page} page
 * @returns {Clue[]}
 */
export function headlines(page) {
  return page.cached("headlines", 0, () => {
    const titles = titlesOf(page).map(keyOf);
    const tops = page.select("h1").filter((h1) => sizeOf(page, h1) && !isHidden(page, h1));
    let [headings, varying] = [0, 0];
    const clues = elementsOf(page).flatMap((element) => {
      const size = sizeOf(page, element);
      const isHeading = element.matches("h1, h2, h3");
      if (size < 2 || size > LONGEST || !(isHeading || hasOwnText(element))) return [];
      const isContent = !furnitureAround(page, element).length && !isHidden(page, element);
      const whole = visibleTextOf(page, element);
      // A badge, a year or a subtitle may follow in the same heading.
      const first = oneLine(textNodes(element).next().value?.data ?? "");
      const features = {
        h1: element.localName === "h1",
        only_h1: tops.length === 1 && tops[0] === element,
        h2_or_h3: element.matches("h2, h3"),
        first_heading: isHeading && isContent && headings++ < FIRST_KEPT && 1 / headings,
        first_varying:
          isContent &&
          varying < FIRST_KEPT &&
          isOnSiblings(page, element) === false &&
          1 / ++varying,
        links_to_itself:
          element.matches("a[href]:not([href^='#'])") &&
          page.absolute(element.getAttribute("href") ?? "") === page.url,
        logo: isLogo(page, element),
      };
      const isLikely =
        features.h1 || features.first_heading || features.first_varying || features.links_to_itself;
      return [...new Set([whole, first, whole.replace(YEAR, "")])].flatMap((text) => {
        const share = shareOfTitle(keyOf(text), titles);
        if (!text || !(isLikely || share > 0.25)) return [];
        const own = text === whole ? features : { part_of_heading: isHeading, logo: features.logo };
        return [
          { source: "headline", names: NAMES, features: own, text, element, share, isContent },
        ];
      });
    });
    /** @param {(typeof clues)[number]} clue In order of importance. */
    const merits = ({ features, share, element, text, isContent }) =>
      [
        !features.logo && !isSiteName(page, text) && !isOnSiblings(page, element),
        isContent,
        element.localName === "h1" && (share > 0 || tops.length === 1),
        share > 0.25,
        element.matches("h1, h2, h3"),
      ]
        .map(Number)
        .join("");
    return clues.sort((a, b) => merits(b).localeCompare(merits(a)));
  });
}

/** @param {Element} element */
function hasOwnText(element) {
  return [...element.childNodes].some(
    ({ nodeValue, nodeType }) => nodeType === Node.TEXT_NODE && nodeValue?.trim(),
  );
}

/** @param {string} key @param {string[]} titles */
export function shareOfTitle(key, titles) {
  return Math.max(
    ...titles.map((title) => (key && title.includes(key) ? key.length / title.length : 0)),
  );
}

/** @param {Page} page @param {Element} element */
function isLogo(page, element) {
  const home = (element.closest("a") ?? element.querySelector("a"))?.getAttribute("href");
  return (
    Boolean(home && page.absolute(home) === page.absolute("/")) ||
    /logo(?!ut|n|ff)|site-?(title|name)/i.test(ownNames(element).join())
  );
}

/**
 * The titles in the page's metadata, without the site's name, a section or a year.
 * @param {Page} page
 * @returns {Clue[]}
 */
export function titleClues(page) {
  const declared = declaredClues(page).filter(({ names }) => termOf(names[0]).meaning === "title");
  const titles = new Set([...titlesOf(page), ...declared.map(({ text }) => text)]);
  return [...titles].filter(Boolean).flatMap((title) => {
    const marks = [...title.matchAll(SEPARATOR)].slice(0, 4);
    const starts = [0, ...marks.map((mark) => mark.index + mark[0].length)].slice(0, 2);
    const ends = [...marks.map((mark) => mark.index), title.length];
    return starts.flatMap((start) =>
      ends
        .filter((end) => end > start)
        .flatMap((end) => {
          const part = title.slice(start, end);
          const left = [title.slice(0, start), title.slice(end)];
          const features = {
            whole_title: part === title,
            start_of_title: !start && end < title.length,
            cut_from_site_name: left.some((text) => isSiteName(page, text)),
          };
          return [...new Set([part, part.replace(YEAR, "")])].map((text) => ({
            source: "title",
            names: NAMES,
            features,
            text,
          }));
        }),
    );
  });
}
