// Reads rows together with their lists of objects. Those are found on the whole page, and each
// then goes to the row that it stands in or under.

/** @import { Field, Scope } from "../read/types.js" */
/** @import { Listed } from "./accounting.js" */
import { Page } from "../dom/page.js";
import { ancestorsOf } from "../dom/selectors.js";
import { findNextControl } from "../navigate/next_page.js";
import { precedes } from "../read/locate.js";
import { startOf } from "./accounting.js";
import { statedOf, unreadItem } from "./list_signs.js";
import { hash } from "./peers.js";
import { readRows } from "./rows.js";

/**
 * `Rows` in extraction/sheet.py.
 * @param {Listed} list @param {Scope[]} scopes Those of its rows to read. @param {Field[]} fields
 * @returns {ReturnType<typeof readRows> & { inner: object[], has_empty: boolean }}
 */
export function readNested(list, scopes, fields) {
  const own = readRows(scopes, fields);
  let hasEmpty = fields.some(
    ({ is_list, rules }, at) => is_list && rules && own.rows.every((row) => !row[at].flat().length),
  );
  const inner = fields.flatMap((field, index) => {
    const items = list.inner?.[index];
    if (!items || !field.items) return [];
    const ownerOf = owners(list.rows);
    const places = new Map(scopes.map((scope, at) => [scope, at]));
    const rowOwners = items.rows.map((row) => ownerOf(row.roots?.[0] ?? row.json));
    const owned = Map.groupBy(items.rows, (_, at) => rowOwners[at]);
    const unread = Map.groupBy(items.unread ?? [], ownerOf);
    const accounts = scopes.map((scope) =>
      accountOf(scope, field, items, owned.get(scope) ?? [], unread.get(scope) ?? []),
    );
    const { has_empty, ...read } = readNested(items, items.rows, field.items.fields);
    hasEmpty ||= has_empty || !items.rows.length;
    const indexes = rowOwners.map((owner) => places.get(/** @type {Scope} */ (owner)) ?? -1);
    return [{ ...read, field: index, owners: indexes, accounts }];
  });
  return { ...own, inner, has_empty: hasEmpty };
}

/** @param {Scope} scope @param {Field} field @param {Listed} items @param {Scope[]} rows @param {Element[]} unread */
function accountOf(scope, field, items, rows, unread) {
  const { total, more } = statedOf(scope, field, rows);
  const missed = rows.length || total === 0 ? unread : [unreadItem(scope, field) ?? []].flat();
  const own = { total, more, unread: missed.map(startOf) };
  if (scope.roots || !rows[0]?.roots) return own;
  const { shown, first, total: all, withheld, pages_left, hidden, sections } = items.account ?? {};
  const control = findNextControl(rows[0].page, rows, 1);
  const box = rows[0].roots[0].parentElement?.parentElement?.parentElement;
  const isOwn = Boolean(control && !control.is_doubtful && box?.contains(control.element));
  // A bare count near the list may be of anything on the page, but "1-10 of 32" is about it.
  const range = shown ? { shown, first, total: all } : {};
  return { ...own, ...range, more: more || isOwn, withheld, pages_left, hidden, sections };
}

/** @param {Scope[]} rows @returns {(item: unknown) => Scope | undefined} */
function owners(rows) {
  if (rows.length === 1 && !rows[0].roots && rows[0].json === undefined) return () => rows[0];
  /** The rows in or at each element, and the row of each JSON value. @type {Map<unknown, Scope[]>} */
  const holders = new Map();
  /** @param {unknown} key @param {Scope} row */
  const note = (key, row) => holders.get(key)?.push(row) ?? holders.set(key, [row]);
  /** @param {unknown} value @param {Scope} row */
  const noteAll = (value, row) => {
    if (typeof value !== "object" || !value) return;
    note(value, row);
    for (const inner of Object.values(value)) noteAll(inner, row);
  };
  for (const row of rows) {
    const [head, ...rest] = row.roots ?? [];
    if (head) for (const element of [...rest, head, ...ancestorsOf(head)]) note(element, row);
    else noteAll(row.json, row);
  }
  return (item) => {
    if (!(item instanceof Element)) return holders.get(item)?.[0];
    const line = ancestorsOf(item);
    const at = line.findIndex((element) => holders.has(element));
    const near = holders.get(line[at]) ?? [];
    const holding = near.find(({ roots }) => roots?.includes(line[at]));
    if (holding || near.length < 2) return holding ?? near[0];
    // What comes after the list's own box belongs to none of its rows.
    const isOutside = [...line[at].children].some(
      (child) => holders.get(child)?.length === near.length,
    );
    return isOutside ? undefined : near.findLast(({ roots = [] }) => precedes(roots[0], item));
  };
}

/** A digest of the classes that a page uses. @param {Page} page */
export function classesOf(page) {
  const values = new Set(page.select("body [class]").map((e) => e.getAttribute("class")));
  const names = [...values].join(" ").split(/\s+/);
  return hash([...new Set(names.filter((name) => !/\d/.test(name)))].sort().join());
}
