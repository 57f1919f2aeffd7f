// Proposes readers, which extract an example value from an element or JSON value that holds it.

/** @import { Cut, NumberPick, Reader } from "../../read/types.js" */
/** @import { Features } from "../scores.js" */
import { isDrawn } from "../../values/drawn.js";
import { numbersIn, settingOf, signed, unscaled } from "../../values/numbers.js";
import { Page } from "../../dom/page.js";
import { cut, isInStruckOrHidden, offsetsOf, read, sourceText } from "../../read/rules.js";
import { linesOf, oneLine } from "../../dom/text.js";
import { selectorsFor } from "../../dom/selectors.js";
import { bestBy } from "../scores.js";
import { ExampleValue } from "./example_value.js";
import { isLinkTo, isUnseen } from "./spots.js";

/**
 * @typedef {object} Reading
 * @property {Reader} reader
 * @property {Features} features
 * @property {string} [label] The words before the value, if the reader goes by them.
 */

const KEPT = 3;
const SEPARATORS = [
  "\n",
  ",",
  ";",
  "|",
  "/",
  "\u00b7",
  "\u2022",
  "\u3001",
  "\uff0c",
  ">",
  "\u203a",
  " ",
];

/**
 * @param {Page} page
 * @param {unknown} hit An element or a JSON value.
 * @param {ExampleValue} expected
 * @param {Reader} base
 * @returns {Reading[]} best first
 */
export function readingsOf(page, hit, expected, base) {
  const raw = sourceText(page, hit, base);
  if (isDrawn(base.attribute)) {
    const reader = expected.isNumber ? { ...base, number: {} } : base;
    return expected.is(raw) ? [{ reader, features: {} }] : [];
  }
  const name = hit instanceof Element ? base.attribute : "href";
  if (
    name &&
    isLinkTo(page, expected, name, raw) &&
    (/^(href|src)$/.test(base.attribute ?? "") || raw.includes("/"))
  ) {
    return [{ reader: { ...base, link: true }, features: {} }];
  }
  const inText = hit instanceof Element && !base.attribute;
  /** @type {Reader} */
  const plain = { ...base };
  if (inText && expected.isAmount && !isInStruckOrHidden(hit)) plain.standing = true;
  if (expected.anyCase && expected.text === expected.text.toUpperCase()) plain.case = "upper";
  else if (expected.anyCase && expected.text === expected.text.toLowerCase()) plain.case = "lower";

  /** @type {Reading[]} */
  let readings;
  if (expected.isNumber) {
    const text = sourceText(page, hit, { ...plain, number: {} });
    readings = picksOf(text, expected).map(({ pick, ...rest }) => ({
      reader: { ...plain, number: pick },
      ...rest,
    }));
  } else {
    const drop = inText ? dropsOf(hit, expected) : [];
    readings = (drop.length ? [plain, { ...plain, drop }] : [plain]).flatMap((reader) =>
      cutsOf(sourceText(page, hit, reader), expected).map(({ marks, features, label }) => ({
        reader: marks ? { ...reader, cut: marks } : reader,
        features: { ...features, drops: Boolean(reader.drop) },
        label,
      })),
    );
  }
  const fitting = readings.filter(({ reader }) => {
    const values = read(page, hit, reader);
    return values.length && values.every((value) => expected.is(value));
  });
  return bestBy("rule", fitting, KEPT).map((reading) =>
    inText ? spacedAsShown(page, hit, expected, reading) : reading,
  );
}

/**
 * Adds spaces between inline elements if the example has them: CSS can add gaps that markup lacks.
 * @param {Page} page @param {Element} element @param {ExampleValue} expected @param {Reading} reading
 */
function spacedAsShown(page, element, expected, reading) {
  const reader = { ...reading.reader, spaced: true };
  /** @param {Reader} candidate */
  const exact = (candidate) => read(page, element, candidate)[0] === oneLine(expected.text);
  return !expected.isNumber && !exact(reading.reader) && exact(reader)
    ? { ...reading, reader }
    : reading;
}

/**
 * Selectors for the descendants whose text is no part of the value.
 * @param {Element} element
 * @param {ExampleValue} expected
 */
function dropsOf(element, expected) {
  const inner = [...element.querySelectorAll("*")];
  const whole = expected.fold(linesOf(element));
  if (expected.is(whole) || inner.length > 60) return [];
  const dropped = new Set(whole.includes(expected.key) ? [] : inner.filter(isUnseen));
  for (const child of inner) {
    if (dropped.has(child) || !linesOf(child) || [...dropped].some((e) => e.contains(child)))
      continue;
    const rest = linesOf(element, (e) => e === child || dropped.has(e));
    if (expected.fold(rest).includes(expected.key)) dropped.add(child);
  }
  /** @param {Element} e */
  const kept = (e) => ![...dropped].some((outer) => outer.contains(e)) && linesOf(e) !== "";
  const selectors = [...dropped].map(
    (child) =>
      selectorsFor(child).find(({ css }) => !inner.some((e) => e.matches(css) && kept(e)))?.css,
  );
  return [...new Set(selectors.filter((css) => css !== undefined))];
}

/**
 * @param {string} text
 * @param {ExampleValue} expected
 * @returns {{ marks?: Cut, features: Features, label?: string }[]}
 */
function cutsOf(text, expected) {
  if (expected.is(text)) return [{ features: {} }];
  const spans = expected.spansIn(text);
  return (spans.length ? spans : expected.spansIn(text, true))
    .slice(0, 2)
    .flatMap(([start, end]) => cutsAround(text, start, end));
}

/** @param {string} text @param {number} start @param {number} end */
function cutsAround(text, start, end) {
  return startMarks(text, start).flatMap((from) =>
    endMarks(text.slice(start), end - start, Boolean(from.marks.after)).map((to) => ({
      marks: {
        ...from.marks,
        ...to.marks,
        ...(text[start - 1] === "\n" && from.marks.after !== "\n" ? { below: true } : {}),
      },
      features: { cut: true, ...from.features, ...to.features },
      label: from.label,
    })),
  );
}

/** @param {string} text @param {string} mark */
function countOf(text, mark) {
  return offsetsOf(text, mark).length;
}

/**
 * @param {string} text
 * @param {number} start
 * @returns {{ marks: Cut, features: Features, label?: string }[]}
 */
function startMarks(text, start) {
  const before = text.slice(0, start);
  if (!before.trim()) return [{ marks: {}, features: {} }];
  const found = [];
  const line = before.trimEnd().split("\n").at(-1)?.trim() ?? "";
  const whole = line.length <= 30 && !/\d{3}|^\d|\s\d/.test(line);
  const label = whole ? line : /(\p{L}+ )?\p{L}[\p{L}.#-]* ?[:=\uff1a#/\p{Sc}]?$/u.exec(line)?.[0];
  if (label && /\p{L}/u.test(label)) {
    const marked = /[:\uff1a#=]$/.test(label);
    const lastWord = /\p{L}+\W*$/u.exec(label)?.[0] ?? label;
    const count = countOf(before, label);
    const isShort = whole && label.split(" ").length <= 3;
    found.push({
      marks: { after: label, after_count: count },
      features: { [marked ? "after_label" : isShort ? "after_opening" : "after_words"]: true },
      label: marked || isShort ? label : undefined,
    });
    if (lastWord !== label) {
      found.push({
        marks: { after: lastWord, after_count: countOf(before, lastWord) },
        features: { [marked ? "after_label_end" : "after_words"]: true },
      });
    }
  }
  const mark = /\n$| [^\p{L}\d\s] $|[^\p{L}\d\s](?= ?$)| $/u.exec(before)?.[0];
  // In "Acme in Paris", the small word marks the second name, and no count of spaces does.
  const isAfterSmallWord =
    /\p{L} \p{Ll}{1,3} $/u.test(before) && /^\p{Lu}/u.test(text.slice(start));
  if (mark && !isAfterSmallWord) {
    const [passed, left] = [countOf(before, mark), countOf(text.slice(start), mark)];
    const sort =
      mark === " " ? "after_space" : /\p{Sc}/u.test(mark) ? "after_currency" : "after_mark";
    found.push({
      marks: { after: mark, after_count: passed },
      features: { [sort]: true, marks_passed: Math.log(Math.max(passed, 1)) },
    });
    found.push({
      marks: { after: mark, after_count: -left - 1 },
      features: { [sort]: true, start_from_end: true, marks_passed: Math.log1p(left) },
    });
  }
  return found;
}

/**
 * @param {string} text It begins with the value.
 * @param {number} end
 * @param {boolean} marked Whether a mark comes before the value.
 * @returns {{ marks: Cut, features: Features }[]}
 */
function endMarks(text, end, marked) {
  const [value, after] = [text.slice(0, end), text.slice(end)];
  // Stop at the line's end even so: on another page, more labelled lines may follow.
  if (!after.trim())
    return [{ marks: marked && !value.includes("\n") ? { before: "\n" } : {}, features: {} }];
  /** @type {[string | undefined, string][]} */
  const marks = [
    [/^\n/.exec(after)?.[0], "before_line"],
    [/^ [^\p{L}\d\s] |^ ?[^\p{L}\d\s]/u.exec(after)?.[0], "before_mark"],
    // After a text value, the next word is as likely to be more data as to be fixed text.
    [/^ ?\p{L}+/u.exec(after)?.[0], /\d$/.test(value) ? "before_unit" : "before_word"],
    // A name that a small word follows, as in "Acme in Paris", ends there and not at its first space.
    [
      /^ (?!\p{Ll}{1,3} \p{Lu})/u.exec(after)?.[0],
      /^\S*\d\S*$/.test(value) ? "code_before_space" : "before_space",
    ],
  ];
  return marks.flatMap(([mark, sort]) => {
    if (!mark) return [];
    const [inside, left] = [countOf(value, mark), countOf(after, mark)];
    // What follows a value is usually fixed, as a site's name is, while the value may hold the mark.
    const counted = mark.trim() ? "last_mark" : "last_gap";
    return [
      {
        marks: { before: mark, before_count: inside + 1 },
        features: { [sort]: true, marks_inside: Math.log1p(inside) },
      },
      {
        marks: { before: mark, before_count: -left },
        features: { [sort]: true, [counted]: true, marks_left: Math.log(Math.max(left, 1)) },
      },
    ];
  });
}

/**
 * @param {string} text
 * @param {ExampleValue} expected
 * @returns {{ pick: NumberPick, features: Features, label?: string }[]}
 */
function picksOf(text, expected) {
  const numbers = numbersIn(text);
  const index = numbers.findIndex((n) => expected.is(n.written) || expected.is(signed(n).written));
  if (index < 0) return [];
  // Brackets mean a loss, unless the example has them and is positive.
  const brackets = expected.is(signed(numbers[index]).written);
  const whole = brackets ? signed(numbers[index]) : numbers[index];
  const number = expected.is(unscaled(whole).written) ? unscaled(whole) : whole;
  const { before, after, written } = number;
  const wordy = (text.match(/\p{L}/gu)?.length ?? 0) > 25;
  const prefix = /((?<!\p{L})\p{L}{1,16}[^\p{L}\d\n]{0,3}|\p{L}{2}[:\uff1a]|\p{Sc})$/u.exec(
    before,
  )?.[0];
  // Only the start of a unit, so that "1 comment" and "2 comments" both fit.
  const suffix = /^(\p{L}{1,4}|[\p{Sc}%])/u.exec(after)?.[0].replace(/(?<=..)s$/, "");
  const isLabel = prefix && /\p{L}{2}/u.test(prefix) && (!wordy || prefix.includes(":"));
  const label = isLabel && text.length > written.length + 5 ? prefix : undefined;
  /** @type {{ pick: NumberPick, features: Features, label?: string }[]} */
  const picks = [
    { pick: {}, features: { number_among_words: wordy } },
    ...(prefix
      ? [
          {
            pick: { prefix },
            features: { number_prefix: true, number_among_words: wordy && !label },
            label,
          },
        ]
      : []),
    ...(suffix
      ? [{ pick: { suffix }, features: { number_suffix: true, number_among_words: wordy } }]
      : []),
    ...(numbers.length > 1
      ? [
          {
            pick: { index },
            features: {
              [index ? "later_number" : "first_number"]: true,
              number_among_words: wordy,
            },
          },
        ]
      : []),
  ];
  const setting = settingOf(number);
  return picks.map(({ pick, ...rest }) => ({ pick: { ...pick, setting, brackets }, ...rest }));
}

/**
 * Ways to read a whole list out of one text, such as "Tags: a, b, c".
 * @param {Page} page
 * @param {unknown} hit
 * @param {ExampleValue[]} items
 * @param {Reader} base
 * @returns {Reading[]}
 */
export function splittingsOf(page, hit, items, base) {
  const text = sourceText(page, hit, base);
  if (items.length < 2 || text.length > 20000) return [];
  const number = items[0].isNumber ? { number: {} } : {};
  const start = items[0].spansIn(text)[0]?.[0];
  const end = items.at(-1)?.spansIn(text).at(-1)?.[1];
  if (start === undefined || end === undefined || end <= start) return [];
  const readings = cutsAround(text, start, end).flatMap(({ marks, features, label }) => {
    const split = SEPARATORS.find((mark) => {
      const parts = cut(text, marks)
        .split(mark)
        .filter((part) => part.trim());
      return parts.length === items.length && parts.every((part, at) => items[at].is(part));
    });
    // A cut that counts separators would work only for a list of this length.
    const pinned =
      split && [marks.before, marks.after].some((mark) => mark?.trim() === split.trim());
    return split
      ? [
          {
            reader: { ...base, ...number, cut: marks, split },
            features: { ...features, split: true, cut_at_separator: Boolean(pinned) },
            label,
          },
        ]
      : [];
  });
  return bestBy("rule", readings, KEPT);
}
