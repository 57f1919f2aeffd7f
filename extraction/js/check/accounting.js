// A list's rows, with an account of everything in and around it that may be more of them.

/** @import { Scope, Template } from "../read/types.js" */
import { Page } from "../dom/page.js";
import { linesOf, oneLine } from "../dom/text.js";
import { findNextControl, isOnlyPager } from "../navigate/next_page.js";
import { precedes } from "../read/locate.js";
import { rowsOf } from "../read/records.js";
import { headOf, withoutIntruders } from "./sections.js";
import { statementsOn } from "./statements.js";
import { missedRows } from "./strays.js";

/**
 * @param {Page} page @param {Template} template
 * @returns {{ rows: Scope[], account?: object }} The account is an `Account` of messages/account.py.
 */
export function listOn(page, template) {
  const { records } = template;
  const found = rowsOf(page, records).filter(({ roots }) => !roots || !isOnlyPager(roots[0]));
  if (!records?.selectors || !found.length) return { rows: found };
  /** @param {Scope[]} rows */
  const saidOf = (rows) =>
    statementsOn(
      page,
      headOf(rows[0]),
      /** @type {Element} */ (rows.at(-1)?.roots?.at(-1)),
      rows.length,
    );
  const said = saidOf(found);
  /** @param {number} count */
  const isStated = (count) => count === (said.shown ?? said.total);
  const canUnfold = () => findNextControl(page, found, 1)?.url === "";
  const { rows: own, ...left } = records.survey
    ? withoutIntruders(found, records.survey, isStated, canUnfold)
    : { rows: found };
  if (!own.length) return { rows: own };
  const { adopted, unread } = isStated(own.length)
    ? { adopted: [], unread: [] }
    : missedRows(own, template);
  const rows = adopted.length
    ? [...own, ...adopted].sort((a, b) => (precedes(headOf(a), headOf(b)) ? -1 : 1))
    : own;
  const account = {
    ...(rows.length === found.length && !adopted.length ? said : saidOf(rows)),
    ...left,
    unread: unread.map((element) => oneLine(linesOf(element)).slice(0, 60)),
    is_later:
      /[?&/](page|p|pg)[=/-]0*([2-9]|\d\d)|[?&](offset|start|skip)=[1-9]|[?&](cursor|after)=./i.test(
        page.url,
      ),
  };
  return { rows, account };
}
