// The shapes that guessing passes around.

/**
 * @typedef {object} Wanted
 * @property {string} name
 * @property {"string" | "number" | "integer" | "boolean" | null} [kind]
 * @property {boolean | null} [is_list]
 *
 * @typedef {string | number | boolean} Value
 * @typedef {Record<string, Value | Value[]>} Example
 *
 * @typedef {object} Clue Something that a page says of its subject, and what it calls it.
 * @property {string} source Clues from different sources confirm each other.
 * @property {string[]} names
 * @property {number} strength From 0 to 1.
 * @property {string} text
 * @property {string[]} [items] Where it reads as a list.
 * @property {string} [link]
 * @property {boolean} [isBlock] It runs over several lines, as a section under a heading does.
 * @property {Element} [element] Where it is shown. Without one it is written for machines.
 */

export {};
