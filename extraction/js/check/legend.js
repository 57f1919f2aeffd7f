// What a note on a table or list says of all its amounts, as "in thousands" or "(£m)" does.

import { Page } from "../dom/page.js";
import { oneLine } from "../dom/text.js";
import { leadingMeasures } from "./measures.js";

const NOTE_LENGTH = 160;
const HOLDERS = "table, dl, ul, ol";
/** Where a note names a measure. */
const OPENING = /(?<!\p{L})(?:in|en) |\(|单位[:：]|単位[:：]/giu;
const NATIONAL =
  /^(\p{Lu}[\p{L}.]+)(?: \p{Lu}\p{L}+)? (?:[Dd]ollars|[Pp]esos|[Ff]rancs|[Rr]upees|[Kk]ron[eo]r)/u;
const SCALES = Object.entries({
  thousand:
    /^\p{Sc}?\s?(?:['’]?000s?|k|thousands?|tsd|tausend|milliers|miles de)(?![\p{L}\d])|^千/iu,
  "ten thousand": /^万/u,
  million: /^\p{Sc}\s?mn?\b|^\p{Sc}?\s?(?:millions?|millionen|mio|millones)\b|^百万/iu,
  billion: /^\p{Sc}?\s?(?:bn|billions?|milliard\w*|mrd)\b/iu,
});

/** The measures that the notes around an amount's table or list name. @param {Page} page @param {Element} element */
export function legendOf(page, element) {
  const holder = element.closest(HOLDERS);
  return holder
    ? page.cached("legend", holder, () => [...new Set(notesOn(holder).flatMap(measuresInNote))])
    : [];
}

/** @param {Element} holder */
function notesOn(holder) {
  let box = holder;
  while (box.parentElement?.childElementCount === 1 && box.parentElement.localName === "div")
    box = box.parentElement;
  const before = box.previousElementSibling;
  const notes = [
    holder.querySelector(":scope > caption"),
    before,
    before?.previousElementSibling,
    box.nextElementSibling,
  ];
  return notes
    .map((note) => (note && !note.matches(`${HOLDERS}, script, style`) && note.textContent) || "")
    .filter((text) => text.length < 4 * NOTE_LENGTH)
    .map(oneLine)
    .filter((text) => text.length < NOTE_LENGTH);
}

/** @param {string} note */
function measuresInNote(note) {
  return [...note.matchAll(OPENING)].flatMap(({ index, 0: opening }) => {
    const said = note.slice(index + opening.length);
    const bare = said.replace(/^(?:[A-Z]{3} |[A-Z]{1,2}(?=\$))/, "");
    const scale = SCALES.find(([, words]) => words.test(bare))?.[0];
    const nation = NATIONAL.exec(said)?.[1].toLowerCase().replaceAll(".", "");
    if (nation) return [`currency:${nation === "us" ? "$" : nation}`];
    // A currency with digits is an amount of its own.
    if (!scale && /^\S{1,3} ?\d/.test(said)) return [];
    const measures = leadingMeasures(said.replace(/^\p{L}+s of /u, ""));
    return [
      ...(scale ? [`scale:${scale}`] : []),
      ...measures.filter((m) => m.startsWith("currency") || (!scale && m.startsWith("unit"))),
    ];
  });
}

/**
 * Whether the scale has come or gone, or a measure has given way to another.
 * @param {string[]} taught @param {string[]} found @param {boolean} isMoney
 */
export function legendsDiffer(taught, found, isMoney) {
  return ["scale", "currency", ...(isMoney ? [] : ["unit"])].some((kind) => {
    const [then, now] = [taught, found].map((all) => all.filter((m) => m.startsWith(kind)));
    const isComparable = kind === "scale" || (then.length && now.length);
    return isComparable && then.toSorted().join() !== now.toSorted().join();
  });
}
