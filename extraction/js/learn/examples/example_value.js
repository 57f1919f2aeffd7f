// An example value, and tests for whether a text is it or contains it.

import TRUTH_WORDS from "../../../values/truth_words.json" with { type: "json" };
import { decoded } from "../../read/locate.js";
import { numbersIn, signed, valuesOf } from "../../values/numbers.js";
import { Page } from "../../dom/page.js";
import { fold } from "../../dom/text.js";

const WORD = /[\d\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Hebrew}\p{sc=Arabic}]/u;
const TRUTHS = new Map(
  Object.entries(TRUTH_WORDS).flatMap(([truth, words]) =>
    words.split(" ").map((word) => /** @type {const} */ ([word, truth === "yes"])),
  ),
);

/** What a word such as "Yes" says, or undefined for any other text. @param {string} text */
export function truthOf(text) {
  return text.length > 40 ? undefined : TRUTHS.get(text.trim().toLowerCase().replace("\ufe0f", ""));
}

/** @typedef {"string" | "number" | "boolean"} Kind */

export class ExampleValue {
  /**
   * @param {Page} page
   * @param {string} text
   * @param {Kind} kind
   * @param {boolean} anyCase For when a style sheet has changed the case of what the user saw.
   */
  constructor(page, text, kind, anyCase) {
    const isNumber = kind === "number";
    this.isBoolean = kind === "boolean";
    this.anyCase = anyCase;
    this.text = text;
    this.isNumber = isNumber;
    this.key = this.fold(text);
    /** The example as a link, if it could be one. */
    this.link =
      !isNumber && /^(https?:|\.{0,2}\/|\?)|^[\w.%-]+(\/|\.\w{2,5}$)\S*$/.test(text)
        ? linkKey(page.absolute(text))
        : "";
    /** A price or other number, which does not count where it is struck through. */
    this.isAmount = isNumber || /^\D{0,4}\d[\d.,'\s]*\D{0,4}$/.test(text);
  }

  /** @param {string} text */
  fold(text) {
    return this.anyCase ? fold(text).toLowerCase() : fold(text);
  }

  /**
   * Whether a text is this value. A number may use either decimal mark: Python settles that later.
   * @param {string | undefined} value
   * @param {boolean} [isLink]
   */
  is(value, isLink) {
    if (value === undefined) return false;
    if (isLink) return linkKey(value) === this.link;
    if (this.isBoolean) return String(truthOf(value)) === this.text;
    if (!this.isNumber) return this.fold(value) === this.key;
    return valuesOf(value).some(({ size, scaled }) => [size, scaled].includes(Number(this.text)));
  }

  /** @param {string} text */
  isIn(text) {
    if (this.isBoolean) return this.spansIn(text).length > 0;
    if (this.isNumber)
      return (
        /\d/.test(text) &&
        numbersIn(text).some((n) => this.is(n.written) || this.is(signed(n).written))
      );
    return (
      text.length >= this.key.length / 4 &&
      this.fold(text).includes(this.key) &&
      this.spansIn(text).length > 0
    );
  }

  /**
   * The offsets of the value in a text. Unless `anywhere`, not those inside a word or number.
   * @param {string} text
   * @param {boolean} [anywhere]
   * @returns {[number, number][]}
   */
  spansIn(text, anywhere) {
    if (this.isBoolean) {
      // Alone, or after a label. In a sentence, "no" is just a word.
      const [, label = "", word] = /^([^]*[:：\n]\s*)?(.*)$/.exec(text.trimEnd()) ?? [];
      return this.is(word) ? [[label.length, label.length + word.length]] : [];
    }
    let folded = "";
    /** @type {[number, number][]} */
    const origins = [];
    let at = 0;
    for (const char of text) {
      const piece = char > " " && char <= "~" && !this.anyCase ? char : this.fold(char);
      for (let n = 0; n < piece.length; n++) origins.push([at, at + char.length]);
      folded += piece;
      at += char.length;
    }
    /** @type {[number, number][]} */
    const spans = [];
    for (
      let i = folded.indexOf(this.key);
      i >= 0 && spans.length < 4;
      i = folded.indexOf(this.key, i + 1)
    ) {
      const [start, end] = [origins[i][0], origins[i + this.key.length - 1][1]];
      if (anywhere || !(splitsWord(text, start) || splitsWord(text, end))) spans.push([start, end]);
    }
    return spans;
  }
}

/** @param {string} text @param {number} at */
function splitsWord(text, at) {
  if (/^\dT\d\d:/.test(text.slice(at - 1, at + 4))) return false; // a date, then its time
  const [left, right] = [text.slice(Math.max(0, at - 2), at), text.slice(at, at + 2)];
  return (
    (WORD.test(left.slice(-1)) && WORD.test(right.slice(0, 1))) ||
    (/\d$/.test(left) && /^[.,]\d/.test(right)) ||
    (/^\d[.,]$/.test(left) && /^\d/.test(right))
  );
}

/** @param {string} url */
function linkKey(url) {
  return decoded(url).replace(/\/$/, "");
}

/** A date or duration, which the page may spell in several ways. */
export class SpelledValue extends ExampleValue {
  /** @param {Page} page @param {string[]} spellings The longest first. */
  constructor(page, spellings) {
    super(page, spellings[0], "string", false);
    this.spellings = spellings.map((text) => new ExampleValue(page, text, "string", false));
    this.link = "";
    this.isAmount = false;
  }

  /** @param {string | undefined} value */
  is(value) {
    return this.spellings.some((each) => each.is(value));
  }

  /** @param {string} text */
  isIn(text) {
    return this.spellings.some((each) => each.isIn(text));
  }

  /** @param {string} text @param {boolean} [anywhere] */
  spansIn(text, anywhere) {
    return (
      this.spellings.map((each) => each.spansIn(text, anywhere)).find((spans) => spans.length) ?? []
    );
  }
}
