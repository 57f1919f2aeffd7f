// Signs that a record has more items of a list than were read: a count, a control, or like parts
// under the list's name.

/** @import { Field, Scope } from "../read/types.js" */
import { FURNITURE, wordsOf } from "../dom/furniture.js";
import { ancestorsOf } from "../dom/selectors.js";
import { HIDDEN, linesOf, oneLine, textNodes } from "../dom/text.js";
import { select } from "../read/locate.js";
import { isHiddenItself } from "./context.js";
import { isBeside } from "./sections.js";
import { kindOf } from "./strays.js";

const HEADINGS = "h2, h3, h4, h5, h6, dt, th, legend, summary, strong, b";
const NO_ITEMS = `${FURNITURE}, ${HIDDEN}, form, select, button, [role=menu], [role=listbox], [role=tablist]`;
const MORE = /^\(?(\+ ?\d+|(and |\+ ?)?\d+ (more|others?|weitere))( \p{L}+){0,2}\)?$/iu;
const BUTTON = /^(show|load|view|see) (all|more|older|earlier|previous|\d+ more)\b/i;
const SHORT = 60;

/** @param {string} word */
function stemOf(word) {
  return word.replace(/(?<=...)(ies|y|es|e|s)$/, "");
}

/** What the page may call the list. @param {Field} field */
function stemsOf({ name, rules = [], items }) {
  const labels = rules.flatMap(({ find }) => (find.by === "label" ? find.text : []));
  const names = [name, items?.records?.survey?.noun ?? "", ...labels];
  return new Set(names.flatMap((each) => wordsOf(each).slice(-1).map(stemOf)));
}

/** The record's short texts, outside its inner lists. @param {Scope} scope */
function shortTexts({ page, roots }) {
  /** @param {Element} element */
  const omit = (element) =>
    page.isApart(element) || element.matches(`nav, footer, aside, ${HIDDEN}`);
  const holders = (roots ?? [page.doc.body]).flatMap((root) =>
    [...textNodes(root, omit)].flatMap(
      (node) => (node.length < 3 * SHORT && node.parentElement) || [],
    ),
  );
  return [...new Set(holders)].flatMap((holder) => {
    const line =
      holder.matches("span, b, strong, a") && holder.parentElement?.childElementCount === 1
        ? holder.parentElement
        : holder;
    const text = (line.textContent ?? "").length < 10 * SHORT ? oneLine(linesOf(line)) : "";
    return text && text.length < 2 * SHORT ? [{ holder, text }] : [];
  });
}

/**
 * What a record says of its list, as in "12 reviews", "Reviews (12)" or "+3 more".
 * @param {Scope} scope @param {Field} field @param {Scope[]} rows Those that were read.
 * @returns {{ total?: number, more: boolean }}
 */
export function statedOf(scope, field, rows) {
  if (scope.json !== undefined) return { more: false };
  const { page, roots } = scope;
  const stems = stemsOf(field);
  /** @param {string} word */
  const isName = (word) => stems.has(stemOf(word.toLowerCase()));
  const box = rows.at(-1)?.roots?.[0].parentElement?.parentElement;
  const texts = page.cached("short texts", roots?.[0], () => shortTexts(scope));
  const totals = texts.flatMap(({ holder, text }) => {
    const counts = [
      ...[...text.matchAll(/(?<![\d.,#\p{Sc}])(\d[\d,]*) (\p{L}+)(?: (\p{L}+))?/gu)]
        .filter(
          ([, , noun, next = ""]) => isName(noun) || (isName(next) && !/^stars?$/i.test(noun)),
        )
        .map((found) => found[1]),
      ...[...text.matchAll(/(\p{L}+) ?\((\d[\d,]*)\)/gu)]
        .filter(([, noun]) => isName(noun))
        .map((found) => found[2]),
    ];
    const isOwn = () => roots || !isBeside({ page, roots: [holder] });
    return counts.length && isOwn()
      ? counts.map((digits) => Number(digits.replaceAll(",", "")))
      : [];
  });
  const more = texts.some(({ holder, text }) => {
    const isNear = box?.contains(holder) && !box.matches("body, main");
    const isNamed = wordsOf(text).some(isName);
    return (MORE.test(text) && (isNear || isNamed)) || (BUTTON.test(text) && isNamed);
  });
  const total = totals.includes(rows.length) ? rows.length : totals.find((n) => n > rows.length);
  return { total, more };
}

/** For a list that seems empty: one of several like parts under its name. @param {Scope} scope @param {Field} field */
export function unreadItem(scope, field) {
  if (scope.json !== undefined) return undefined;
  const stems = stemsOf(field);
  /** @param {string} text */
  const names = (text) => wordsOf(text).some((word) => stems.has(stemOf(word)));
  const boxes = select(scope, "[class], [id]").filter(
    (e) => names(`${e.getAttribute("class")} ${e.getAttribute("id")}`) && !e.querySelector("h1"),
  );
  const headed = select(scope, HEADINGS)
    .filter(
      ({ textContent }) => (textContent ?? "").trim().length < SHORT && names(textContent ?? ""),
    )
    .flatMap(
      (heading) =>
        [heading, ...ancestorsOf(heading).slice(0, 1)].find((e) => e.nextElementSibling)
          ?.nextElementSibling ?? [],
    );
  const places = [...headed, ...boxes];
  // Where a rule's own box for the list is still there, and has no items, the list is empty.
  const isEmpty = (field.rules ?? []).some(({ find, context }) => {
    const css =
      find.by === "css" && context?.shown && /^([\w-]*[.#][\w.#-]+) /.exec(find.selector)?.[1];
    const own = css ? places.filter((place) => place.closest(css)) : [];
    return own.length && !itemIn(scope, own, headed);
  });
  return isEmpty ? undefined : itemIn(scope, places, headed);
}

/** @param {Scope} scope @param {Element[]} places @param {Element[]} headed Those that follow a heading. */
function itemIn({ page }, places, headed) {
  /** @param {Element} e */
  const isItem = (e) =>
    /\p{L}/u.test(e.textContent ?? "") &&
    !e.matches("script, style, p, h1, h2, h3, h4, h5, h6, td, th, span:not([class])") &&
    !e.closest(NO_ITEMS) &&
    !e.querySelector("input, select, textarea") &&
    ![e, ...ancestorsOf(e).slice(0, 6)].some((outer) => isHiddenItself(page, outer));
  for (const box of places.slice(0, 30)) {
    for (const list of [box, ...box.children, ...box.querySelectorAll("ul, ol, tbody")]) {
      const kinds = [...Map.groupBy(page.own([...list.children]).filter(isItem), kindOf).values()];
      const items = kinds.find(
        (own) => own.length > 1 || (own[0].matches("li") && headed.includes(box)),
      );
      if (items && !isBeside({ page, roots: items })) return items[0];
    }
  }
  return undefined;
}
