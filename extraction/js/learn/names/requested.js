// What a request that has only `text` asks for.

/** @import { Wanted } from "./types.js" */
import { termOf } from "../vocabulary.js";

// Other meanings, such as "title" or "link", are too often plain words of a sentence.
const UNMISTAKABLE = new Set(
  "price rating date author email phone address ingredient salary isbn".split(" "),
);
// "Sorted by price" and "this address" name no field.
const QUALIFIERS = new Set("by this that of from to at".split(" "));

/** The fields that a sentence plainly names. @param {string} text @returns {Wanted[]} */
export function fieldsNamedIn(text) {
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(text);
  const words = [...segments].filter((s) => s.isWordLike).map((s) => s.segment.toLowerCase());
  const meanings = words
    .filter((word, at) => !QUALIFIERS.has(word) && !QUALIFIERS.has(words[at - 1]))
    .map((word) => termOf(word).meaning)
    .filter((meaning) => UNMISTAKABLE.has(meaning));
  return [...new Set(meanings)].map((meaning) =>
    meaning === "ingredient" ? { name: "ingredients", is_list: true } : { name: meaning },
  );
}

/** Whether one of the names means the field. @param {string[]} names @param {Wanted} field */
export function hasField(names, field) {
  return names.some((name) => termOf(name).senses.includes(termOf(field.name).meaning));
}
