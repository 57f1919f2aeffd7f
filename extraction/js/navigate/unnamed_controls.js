// Controls that may bring more of a list, although nothing on them says "next" or "more".

/** @import { NextControl } from "./next_page.js" */
import { isOffTopic, namesOf } from "../dom/furniture.js";
import { Page } from "../dom/page.js";
import { isScripted } from "../dom/scripts.js";
import { ancestorsOf } from "../dom/selectors.js";
import { HIDDEN, linesOf, oneLine, textBeside } from "../dom/text.js";
import { precedes } from "../read/locate.js";
import { ALL, EARLIER, MORE, OTHER_ACTION, WRITES } from "./control_words.js";
import { isSameList, pageNumberOf } from "./page_addresses.js";

const BUTTONS =
  "button, [role=button], input[type=button], input[type=submit], input[type=image], a[onclick], a[href^='javascript:'], a[href='#']";
const OFF = ":disabled, [disabled], [aria-disabled=true], [class*=disabled i]:not([class*=':'])";
const CURSOR = /cursor|^(after|before|until|max_?id|next|continu\w*|page_?token)$/i;
const BACK = /new|later|recent|neuer/i;
const PAGE_WORD = /pag(e|in|er)|seite|strona|страниц|[页頁]|ページ/i;

/**
 * @param {Page} page @param {Set<Element>} rows @param {number} number Which page this is.
 * @param {(element: Element) => boolean} isUsable
 * @returns {NextControl | undefined}
 */
export function unnamedControl(page, rows, number, isUsable) {
  const all = [...rows];
  const [first, last] = [all[0], all[all.length - 1]];
  const outer = ancestorsOf(last).filter((e) => e.contains(first) && e.localName !== "html");
  const near = outer.slice(0, 4).at(-1) ?? last;
  /** @param {string} selector */
  const beside = (selector) =>
    [...near.querySelectorAll(selector)].filter(
      (e) =>
        ![e, ...ancestorsOf(e, near)].some((around) => rows.has(around)) &&
        !e.closest("aside, dialog"),
    );
  const here = pageNumberOf(page.url) ?? number;
  for (const element of beside("a[href*='page' i], a[href*='p=']")) {
    const url = page.absolute(element.getAttribute("href") ?? "");
    if (pageNumberOf(url) === here + 1 && isSameList(page.url, url) && isUsable(element))
      return { element, url, label: labelOf(element) };
  }
  const onward = linkPastLastRow(page, beside("a[href*='?']"), first, last);
  if (onward && isUsable(onward.element)) return { ...onward, label: labelOf(onward.element) };
  const list = beside("select").find(isPageList);
  if (list) return { element: list, url: "", label: "list of pages" };
  /** @param {Element} e */
  const unfolds = (e) =>
    precedes(e, first)
      ? EARLIER.test(labelOf(e)) && (pageNumberOf(page.url) ?? 1) === 1
      : ALL.test(labelOf(e)) || (precedes(e, last) && MORE.test(labelOf(e)));
  const whole = beside("a[href], button").find(
    (e) => unfolds(e) && isUsable(e) && staysHere(page, e),
  );
  if (whole && !isOffTopic(whole))
    return { element: whole, url: "", label: labelOf(whole), is_doubtful: true };
  if (!isScripted(page.doc) && !near.querySelector("form") && !near.closest("form"))
    return undefined;
  const buttons = beside(BUTTONS);
  const found =
    foldAmong(buttons, first, last) ?? arrowAmong(buttons, number) ?? buttonUnder(last, buttons);
  const element = found && isUsable(found) ? found : pressableText(page, last);
  return element && !isOffTopic(element)
    ? { element, url: "", label: labelOf(element) || "icon", is_doubtful: true }
    : undefined;
}

/** @param {Element} element */
function labelOf(element) {
  const names = ["aria-label", "title", "value"].map((name) => element.getAttribute(name));
  const text = (element.textContent ?? "").length < 300 ? oneLine(linesOf(element)) : "…";
  return text || (names.find(Boolean) ?? "");
}

/** Whether it is a button, or a link to another view of this page. @param {Page} page @param {Element} element */
function staysHere(page, element) {
  const [here, there] = [page.url, page.absolute(element.getAttribute("href") ?? "#")].map((url) =>
    URL.parse(url),
  );
  return (
    there?.pathname.replace(/\/all\/?$/, "") === here?.pathname &&
    [...(here?.searchParams ?? [])].every(
      ([name, value]) => there?.searchParams.get(name) === value,
    )
  );
}

/**
 * The link under a list that passes a cursor, or the last row's id or date, to this same page.
 * @param {Page} page @param {Element[]} links @param {Element} first @param {Element} last
 */
function linkPastLastRow(page, links, first, last) {
  const here = new URL(page.url);
  for (const element of links.filter((link) => precedes(last, link)).slice(0, 3)) {
    const there = URL.parse(page.absolute(element.getAttribute("href") ?? ""));
    if (there?.origin !== here.origin || there.pathname !== here.pathname) continue;
    const isCursor = [...there.searchParams].some(([name, value]) => {
      const isIn = (/** @type {Element} */ row) =>
        row.outerHTML.split(/[^\w:.-]+/).some((word) => `-${word}`.endsWith(`-${value}`));
      const isNew = here.searchParams.get(name) !== value && !/size|limit|per|count/i.test(name);
      const isOfLast = /\d\d/.test(value) && isIn(last) && !isIn(first);
      return isNew && value && (isOfLast || (CURSOR.test(name) && !BACK.test(labelOf(element))));
    });
    if (isCursor && !WRITES.test(labelOf(element)) && !OTHER_ACTION.test(labelOf(element)))
      return { element, url: there.href, is_doubtful: true };
  }
  return undefined;
}

/** A drop-down of page numbers or ranges, with a later one to choose. @param {Element} element */
function isPageList(element) {
  const { options, selectedIndex } = /** @type {HTMLSelectElement} */ (element);
  if (selectedIndex + 1 >= options.length || element.matches(OFF)) return false;
  const numbers = [...options].map(({ text }) => (text.match(/\d+/g) ?? []).map(Number));
  const isRanges = numbers.every(
    ([from, to], at) => from === (at ? numbers[at - 1][1] : 0) + 1 && to >= from,
  );
  const names = `${namesOf(element)} ${element.getAttribute("aria-label")} ${element.getAttribute("onchange")} ${textBeside(element, "previous")?.data} ${options[0].text}`;
  return (
    (isRanges && numbers[0][1] > 1 && !/\p{Sc}/u.test(options[0].text)) ||
    (numbers.every(([n], at) => n === at + 1) && PAGE_WORD.test(names))
  );
}

/** Of two or four icons in a row, the one for forward. On the first page, those for back are off. @param {Element[]} buttons @param {number} number */
function arrowAmong(buttons, number) {
  const icons = buttons.filter((e) => !/[\p{L}\d]/u.test(labelOf(e)));
  const rows = Map.groupBy(icons, (e) =>
    ancestorsOf(e).find((around) => icons.some((other) => other !== e && around.contains(other))),
  );
  for (const [row, arrows] of rows) {
    if (!row || (arrows.length !== 2 && arrows.length !== 4)) continue;
    const isCounted =
      /\d\s*(\/|of|von|de|sur)\s*\d/.test(row.parentElement?.textContent?.slice(-300) ?? "") ||
      /\d/.test(row.textContent ?? "");
    if (
      number > 1 ||
      arrows[0].matches(OFF) ||
      (isCounted && (row.textContent ?? "").trim().length < 80)
    )
      return arrows[arrows.length / 2];
  }
  return undefined;
}

/** A button between the rows that counts those it hides. @param {Element[]} buttons @param {Element} first @param {Element} last */
function foldAmong(buttons, first, last) {
  return buttons.find((e) => {
    const label = labelOf(e);
    return (
      precedes(first, e) &&
      precedes(e, last) &&
      /\d.*\p{L}|^(…|\.\.\.)$/u.test(label) &&
      !WRITES.test(label) &&
      !OTHER_ACTION.test(label)
    );
  });
}

/** Words after the last row that a script may listen on, in no link or button. @param {Page} page @param {Element} last */
function pressableText(page, last) {
  const element = textBeside(last, "next")?.parentElement;
  if (
    !element ||
    !isScripted(page.doc) ||
    element.contains(last) ||
    element.closest("a, button, label, summary")
  )
    return undefined;
  const [label, live] = [labelOf(element), page.live(element)];
  const saysMore = MORE.test(label) || ALL.test(label);
  if (live.ownerDocument !== document)
    return saysMore && !element.closest(HIDDEN) ? element : undefined;
  const isPressable =
    getComputedStyle(live).cursor === "pointer" &&
    label.length < 40 &&
    !WRITES.test(label) &&
    !OTHER_ACTION.test(label);
  return live.checkVisibility() && (saysMore || isPressable) ? element : undefined;
}

/** A lone button that comes straight after the last row. @param {Element} last @param {Element[]} buttons */
function buttonUnder(last, buttons) {
  const after = buttons.filter((e) => precedes(last, e));
  const [button] = after;
  if (!button || after.some((e) => e !== button && e.parentElement === button.parentElement))
    return undefined;
  const label = labelOf(button);
  const text = textBeside(last, "next");
  const isFirst =
    !text ||
    button.contains(text) ||
    precedes(button, text) ||
    /^\D{0,20}\d+\D{1,12}\d+\D{0,20}$/.test(text.data);
  const hasFields = button
    .closest("form")
    ?.querySelector("input:not([type=hidden], [type=submit], [type=button]), textarea, select");
  return isFirst &&
    !hasFields &&
    !/^\d+$/.test(label) && // an earlier page's number
    !WRITES.test(label) &&
    !OTHER_ACTION.test(`${label} ${button.className} ${button.id}`)
    ? button
    : undefined;
}
