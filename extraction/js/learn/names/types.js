// The types that the modules for guessing share.

/**
 * @typedef {object} Wanted
 * @property {string} name
 * @property {"string" | "number" | "integer" | "boolean" | null} [kind]
 * @property {boolean | null} [is_list]
 * @property {Wanted[]} [fields] Those of each object, for a list of objects.
 *
 * @typedef {string | number | boolean} Value
 * @typedef {{ [name: string]: Value | Value[] | ExampleRecord[] }} ExampleRecord
 *
 * @typedef {object} Clue A value that may belong to the page's subject, with the page's names for it.
 * @property {string} source Clues from different sources confirm each other.
 * @property {string[]} names
 * @property {import("../scores.js").Features} features What else its source can tell of it.
 * @property {string} text
 * @property {string[]} [items] Its items, if it can be read as a list.
 * @property {string} [link]
 * @property {boolean} [isBlock] It runs over several lines, as a section under a heading does.
 * @property {Element} [element] Where it is shown. Metadata has none.
 */

export {};
