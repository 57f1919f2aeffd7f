// The shapes of messages/recipe.py, as JSON. Keys that have their default value are absent.

/**
 * @typedef {(string | number)[]} Path
 * @typedef {{ by: "css", selector: string, root?: number, has?: string }} Css
 * @typedef {{ by: "label", text: string, up: number, step: number, tag: string, within?: string }} Label
 * @typedef {{ by: "column", header: string, within?: string }} Column
 * @typedef {{ by: "preceding", selector: string }} Preceding
 * @typedef {{ by: "microdata", type: string, path: string[] }} Microdata
 * @typedef {{ by: "linkeddata", type: string, path: Path }} LinkedData
 * @typedef {{ by: "json", path: Path, selector?: string, attribute?: string, marker?: string }} Json
 * @typedef {{ by: "scriptkey", key: string }} ScriptKey
 * @typedef {Css | Label | Column | Preceding | Microdata | LinkedData | Json | ScriptKey | { by: "address" }} Locator
 *
 * @typedef {{ after?: string, after_count?: number, before?: string, before_count?: number, below?: boolean }} Cut
 * @typedef {{ prefix?: string, suffix?: string, index?: number, setting?: string, brackets?: boolean, decimal?: string, money?: boolean }} NumberPick
 *
 * @typedef {object} Reader How to get a value out of what a locator found.
 * @property {string} [attribute]
 * @property {string[]} [drop]
 * @property {boolean} [spaced]
 * @property {boolean} [markup]
 * @property {boolean} [standing]
 * @property {boolean} [link]
 * @property {string} [lines]
 * @property {"upper" | "lower"} [case]
 * @property {Cut} [cut]
 * @property {string} [split]
 * @property {boolean} [headed]
 * @property {NumberPick} [number]
 * @property {(inner: Element) => boolean} [omits] Further descendants to leave out. It is never stored.
 *
 * @typedef {object} Context
 * @property {string} [label]
 * @property {boolean} [named]
 * @property {string[]} [measures]
 * @property {string[]} [legend]
 * @property {number} [depth]
 * @property {boolean} [shown]
 * @property {number} [box]
 * @property {boolean} [in_card]
 * @property {"" | "some" | "taught"} [shortened]
 * @property {boolean} [gated]
 * @property {string[]} [gates]
 * @property {string[]} [wording]
 * @property {string[]} [peers]
 * @property {number} [place]
 * @property {boolean} [byline]
 *
 * @typedef {Reader & { find: Locator, weight?: number, source?: number, index?: number, among?: number, central?: boolean, context?: Context }} Rule
 * @typedef {{ name: string, kind?: string, is_list?: boolean, rules?: Rule[], neighbours?: string[], items?: Template }} Field
 * @typedef {{ selectors?: string[], span?: number, array?: LinkedData | Json, of_kind?: boolean, apart?: string, survey?: Survey }} Records
 * @typedef {{ beside?: boolean, grouped?: boolean, hidden?: boolean, adverts?: boolean, sums?: boolean, others?: string[], mixed?: boolean, nested?: boolean, noun?: string, gates?: string[] }} Survey
 * @typedef {{ fields: Field[], records?: Records, shadows?: boolean, landmarks?: string[] }} Template
 *
 * @typedef {object} Scope Where rules look: a whole page, or one record of it.
 * @property {import("../dom/page.js").Page} page
 * @property {Element[]} [roots] The sibling elements that make up the record.
 * @property {Element[]} [nested] Other records inside it, such as replies to a comment.
 * @property {Scope} [like] An ordinary row, if this one has other markup.
 * @property {unknown} [json] The record, when it is a JSON value.
 */

export {};
