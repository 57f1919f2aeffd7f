// Ranks a page's lists by how likely each is to be the one that is asked for.

/** @import { ColumnMatch } from "./list_fields.js" */
/** @import { Repeat } from "./repeats.js" */
/** @import { Wanted } from "./types.js" */
import { Page } from "../../dom/page.js";
import { wordsOf } from "../../dom/furniture.js";
import { fold, oneLine, textBeside } from "../../dom/text.js";
import { Listing } from "./list_fields.js";
import { inferListFields } from "./field_names.js";
import { repeatsOf } from "./repeats.js";
import { furnitureAround, isHidden } from "./page_layout.js";

/** @typedef {{ listing: Listing, matches: ColumnMatch[], score: number }} Ranked */

const LISTS_TRIED = 12;
// Text beyond this length does not raise a record's score.
const AMPLE_TEXT = 250;
// A factor, indexed by how many columns vary between records. A menu has only one.
const RICHNESS = [0, 0.3, 0.75, 1];

/** @param {number} count @param {number} length Of one record's text. */
function sizeScore(count, length) {
  return Math.min(count, 60) ** 0.7 * Math.sqrt(Math.min(length, AMPLE_TEXT));
}

/**
 * @param {Page} page
 * @param {{ fields: Wanted[], text: string, query: string | null }} args
 * @param {boolean} [mayOverlap] For a list that may be inside another's rows.
 * @returns {Ranked[]} best first, no two overlapping
 */
export function rankLists(page, { fields, text, query }, mayOverlap) {
  const asked = stemsOf(`${text} ${fields.map(({ name }) => name).join(" ")}`);
  /** @param {Element} head A part that the request names, such as comments, is not furniture. */
  const isFurniture = (head) => furnitureAround(page, head).some((word) => !asked.has(stem(word)));
  /** @param {Repeat} repeat */
  const isContent = ({ heads }) =>
    [heads[0], heads[heads.length >> 1]].some(
      (head) => !isFurniture(head) && !isHidden(page, head),
    );
  const ranked = repeatsOf(page)
    .filter(isContent)
    .map((repeat) => ({
      repeat,
      priority: sizeScore(repeat.heads.length, repeat.size / repeat.heads.length),
    }))
    .sort((a, b) => b.priority - a.priority)
    .slice(0, mayOverlap ? 3 * LISTS_TRIED : LISTS_TRIED)
    .map(({ repeat }) => {
      const listing = new Listing(page, repeat);
      const matches = fields.length ? listing.match(fields) : inferListFields(listing);
      const fitting = fields.length
        ? (matches.length / fields.length) ** 1.5
        : Math.sign(matches.length);
      const score = dataScore(listing) * fitting * requestFactor(listing, text, query);
      return { listing, matches, score };
    })
    .sort((a, b) => b.score - a.score);
  if (mayOverlap) return ranked;
  /** @type {Ranked[]} */
  const distinct = [];
  for (const list of ranked) {
    if (!distinct.some((better) => intersect(better.listing, list.listing))) distinct.push(list);
  }
  return distinct;
}

/** How much a list looks like data, whatever is asked for. @param {Listing} listing */
export function dataScore({ heads, varyingTexts, title, link, isTable, columns }) {
  if (heads[0].matches("p") && !link && varyingTexts.length < 2) return 0; // running text
  /** @param {Element} element Later items of a list inside a record are no further fields. */
  const isLaterItem = (element) =>
    heads
      .slice(0, 3)
      .some((head) => head.contains(element.closest("li + li")?.parentElement ?? null));
  const regular = varyingTexts.filter(
    ({ coverage, filled }) => coverage >= 0.5 && !isLaterItem(filled[0].element),
  );
  const length = regular.reduce((sum, column) => sum + column.length * column.coverage, 0);
  const pictured = columns.some((c) => c.form === "image" && c.coverage > 0.5 && c.variety > 0.5);
  const richness = RICHNESS[Math.min(regular.length + Number(pictured), 3)];
  // Paragraphs and bare links repeat on every page.
  const plain =
    heads[0].matches("p") || (heads[0].matches("a") && length < 40 && !pictured) ? 0.3 : 1;
  return (
    sizeScore(heads.length, length) * richness * plain * (isTable ? 1.3 : (title?.coverage ?? 0.4))
  );
}

/**
 * A factor for records that have the search term, and for a caption that has the request's words.
 * @param {Listing} listing
 * @param {string} text
 * @param {string | null} query
 */
function requestFactor({ heads, records }, text, query) {
  const terms = wordsOf(query ?? "").map(fold);
  const hits = records.filter(({ roots = [] }) => {
    const content = fold(roots.map((root) => root.textContent).join(" ")).toLowerCase();
    return terms.some((term) => content.includes(term));
  });
  const box = heads[0].closest("table") ?? heads[0];
  const caption = box.querySelector(":scope > caption") ?? textBeside(box, "previous");
  const words = oneLine(caption?.textContent ?? "");
  const isNamed =
    words.length < 60 &&
    (!stemsOf(words).isDisjointFrom(stemsOf(text)) ||
      (/^\p{Lo}{2,}$/u.test(words) && text.includes(words)));
  return (1 + hits.length / records.length) * (isNamed ? 2 : 1);
}

/** @param {string} word */
function stem(word) {
  return word.replace(/s$/, "");
}

/** @param {string} text */
function stemsOf(text) {
  return new Set(
    wordsOf(text)
      .filter((word) => word.length > 3)
      .map(stem),
  );
}

/**
 * Whether two lists overlap, being the same content divided differently.
 * @param {Listing} one @param {Listing} other
 */
function intersect(one, other) {
  const [ours, theirs] = [one, other].map(({ records }) =>
    records.flatMap(({ roots = [] }) => roots),
  );
  return ours.some((a) => theirs.some((b) => a.contains(b) || b.contains(a)));
}
