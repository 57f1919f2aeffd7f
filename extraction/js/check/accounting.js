// A list's rows, with an account of everything in and around it that may be more of them.

/** @import { Scope, Template } from "../read/types.js" */
import { Page } from "../dom/page.js";
import { linesOf, oneLine } from "../dom/text.js";
import { findNextControl, withoutPagers } from "../navigate/next_page.js";
import { precedes } from "../read/locate.js";
import { rowsOf, scopesAt } from "../read/records.js";
import { newGateAfter } from "./gates.js";
import { oddRows } from "./odd_rows.js";
import { headOf, withoutIntruders } from "./sections.js";
import { statementsOn } from "./statements.js";
import { missedRows, nestedIn } from "./strays.js";

/**
 * @typedef {object} Listed
 * @property {Scope[]} rows
 * @property {Record<string, any>} [account] An `Account` of messages/account.py.
 * @property {Element[]} [unread]
 * @property {(Listed | undefined)[]} [inner] By field, for the lists of objects.
 */

/** @param {Page} page @param {Template} template @returns {Listed} */
export function listOn(page, template) {
  const inner = innerListsOn(page, template);
  return { ...ownListOn(withoutLists(page, inner), template), inner };
}

/** @param {Page} page @param {Template} template */
export function innerListsOn(page, { fields }) {
  return fields.map(({ items }) => (items?.records ? listOn(page, items) : undefined));
}

/** @param {Page} page @param {(Listed | undefined)[]} lists */
export function withoutLists(page, lists) {
  /** @param {Listed | undefined} list @returns {Element[]} */
  const rootsOf = (list) =>
    list
      ? [...list.rows.flatMap(({ roots = [] }) => roots), ...(list.inner ?? []).flatMap(rootsOf)]
      : [];
  return page.without(lists.flatMap(rootsOf));
}

/** @param {Page} page @param {Template} template @returns {Listed} */
function ownListOn(page, template) {
  const { records } = template;
  const found = withoutPagers(rowsOf(page, records));
  if (!records?.selectors || !found.length) return { rows: found };
  const { survey } = records;
  const said = statementsOn(found, survey?.noun);
  /** @param {number} count */
  const isStated = (count) => count === (said.shown ?? said.total);
  const canUnfold = () => findNextControl(page, found, 1)?.url === "";
  const { rows: kept, ...left } = survey
    ? withoutIntruders(found, survey, isStated, canUnfold)
    : { rows: found };
  if (!kept.length) return { rows: kept };
  const surplus = kept.length - (said.shown ?? said.total ?? Infinity);
  const odd = survey && surplus ? oddRows(kept, surplus > 0) : [];
  const own = odd.length === surplus ? kept.filter((row) => !odd.includes(row)) : kept;
  /** @type {ReturnType<typeof missedRows>} */
  const { adopted, unread } = isStated(own.length)
    ? { adopted: [], unread: [] }
    : missedRows(own, template);
  /** @param {Element} a @param {Element} b */
  const inOrder = (a, b) => (precedes(a, b) ? -1 : 1);
  let rows = adopted.length
    ? [...own, ...adopted].sort((a, b) => inOrder(headOf(a), headOf(b)))
    : own;
  const nested = survey && !survey.nested && !isStated(rows.length) ? nestedIn(rows) : [];
  if (nested.length && isStated(rows.length + nested.length))
    rows = scopesAt(page, [...rows.map(headOf), ...nested].sort(inOrder), records.span ?? 1);
  else unread.push(...nested);
  const end = rows.at(-1)?.roots?.at(-1);
  const account = {
    withheld: survey && end ? newGateAfter(page, end, survey.gates) : "",
    ...(rows.length === found.length && !adopted.length ? said : statementsOn(rows, survey?.noun)),
    ...left,
    unread: unread.map(startOf),
    odd: own === kept && !survey?.mixed ? odd.map(headOf).map(startOf) : [],
    is_later:
      /[?&/](page|p|pg)[=/-]0*([2-9]|\d\d)|[?&](offset|start|skip)=[1-9]|[?&](cursor|after)=./i.test(
        page.url,
      ),
  };
  return { rows, account, unread };
}

/** @param {Element} element */
export function startOf(element) {
  return oneLine(linesOf(element)).slice(0, 60);
}
