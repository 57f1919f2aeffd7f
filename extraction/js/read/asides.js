// What stands beside a value and gives it its meaning: its currency, its machine-readable date, or
// its markup. extraction/meanings.py takes it from there.

/** @import { Field, Rule, Scope } from "./types.js" */
import { textNear } from "../check/context.js";
import { labelOf } from "../check/labels.js";
import { legendOf } from "../check/legend.js";
import { markupOf } from "../content/markup.js";
import { ancestorsOf } from "../dom/selectors.js";
import { SEAM, fold, linesOf } from "../dom/text.js";
import { codesIn, isCurrencyMark, splitCurrency } from "../values/currencies.js";
import { numbersIn } from "../values/numbers.js";
import { isObject } from "./json.js";
import { hitsOf, read, sourceText } from "./rules.js";

/** @type {Record<string, (scope: Scope, rule: Rule, value: string, hit: unknown) => string>} */
const ASIDES = {
  money: currencyOf,
  markdown: markupAround,
  date: machineDate,
  "date-time": machineDate,
  duration: machineDate,
};
const MACHINE = /^(\d{4}-\d\d-\d\d($|T)|PT?\d)/;

/** @param {Field} field */
export function hasAsides({ kind = "" }) {
  return Object.hasOwn(ASIDES, kind);
}

/** @param {Scope} scope @param {Field} field @param {string[][]} values By rule. */
export function withAsides(scope, { kind = "", rules = [], is_list }, values) {
  return values.map((own, at) => {
    const rule = rules[at];
    const hits = own.length ? hitsOf(scope, rule) : [];
    return own.map((value, item) => {
      const giving = hits.filter((hit) => read(scope.page, hit, rule).includes(value));
      const earlier = is_list ? own.slice(0, item).filter((other) => other === value).length : 0;
      const hit = giving[earlier] ?? giving[0] ?? hits[0];
      return `${value}${SEAM}${ASIDES[kind](scope, rule, value, hit)}`;
    });
  });
}

/** @param {Scope} scope @param {Rule} rule @param {string} value @param {unknown} hit */
function currencyOf(scope, rule, value, hit) {
  const { page, json } = scope;
  const numbers = numbersIn(sourceText(page, hit, { ...rule, number: rule.number ?? {} }));
  const number = rule.number ? numbers.find(({ written }) => written === value) : numbers[0];
  const own = number ? splitCurrency(number).marks : "";
  if (!(hit instanceof Element)) {
    const keys = isObject(json)
      ? Object.entries(json).filter(([key]) => /currency/i.test(key))
      : [];
    return own || codesIn(keys.map(([, code]) => code).join(" ")).join(" ");
  }
  if (rule.attribute) return own;
  const sides = /** @type {const} */ (["previous", "next"]).map((side) => {
    const node = number?.[side === "next" ? "after" : "before"] ? null : textNear(scope, hit, side);
    const isNextOnes =
      side === "next" && node && /^\s*\d/.test(textNear(scope, node, side)?.data ?? "");
    const text = node?.data.trim() ?? "";
    return isCurrencyMark(text) && !(isNextOnes && /\p{Sc}/u.test(text)) ? text : "";
  });
  const live = page.live(hit);
  const drawn = ["::before", "::after"].map((pseudo) =>
    live.ownerDocument === document
      ? getComputedStyle(live, pseudo).content.slice(1, -1).trim()
      : "",
  );
  const label = labelOf(scope, hit).split(/[\s(),:]+/);
  const noted = legendOf(page, hit).map((note) => note.split("currency:")[1]?.toUpperCase() ?? "");
  const beside = [own, ...[...sides, ...drawn].filter(isCurrencyMark)].join(" ").trim();
  return beside || [...label, ...noted].filter(isCurrencyMark).join(" ");
}

/** @param {Scope} _scope @param {Rule} rule @param {string} value @param {unknown} hit */
function machineDate(_scope, rule, value, hit) {
  if (!(hit instanceof Element) || rule.attribute) return "";
  const holders = [
    ...hit.querySelectorAll("[datetime], [content], [title]"),
    hit,
    hit.closest("time"),
  ];
  const own = holders.filter((e) => {
    const text = e ? fold(linesOf(e)) : "";
    return (
      text &&
      (fold(value).includes(text)
        ? /\d/.test(text) || text === fold(value)
        : text.includes(fold(value)))
    );
  });
  const dates = ["datetime", "content", "title"].flatMap((name) =>
    own.map((e) => e?.getAttribute(name)?.trim() ?? "").filter((text) => MACHINE.test(text)),
  );
  return dates[0] ?? "";
}

/** Of the element that has just this text. @param {Scope} scope @param {Rule} rule @param {string} value @param {unknown} hit */
function markupAround({ page }, rule, value, hit) {
  if (!(hit instanceof Element) || rule.attribute) return "";
  /** @param {Element} inner */
  const omit = (inner) => Boolean(rule.drop?.length && inner.matches(rule.drop.join()));
  /** @param {Element} element */
  const hasValue = (element) => fold(linesOf(element, omit)) === fold(value);
  const own = [hit, ...ancestorsOf(hit).slice(0, 3)].find(hasValue);
  // Its paragraph's box may also have pictures, which have no text.
  const isInBox = own?.localName === "p" && own.parentElement && hasValue(own.parentElement);
  const root = isInBox ? own.parentElement : (own ?? (rule.cut ? null : hit));
  return root ? markupOf(page, root, { omit, isInner: true }) : "";
}
