// A page as the sequence of its texts, which survives a redesign better than tags and classes do.

import { Page } from "../dom/page.js";
import { fold, textNodes } from "../dom/text.js";

const TEXTS_EACH_SIDE = 8;
const KEY_LENGTH = 30;
const DECAY = 0.75;
const MAX_SHIFT = 3;

/** A text's key for comparing. Numbers become "#", as they change often. @param {string} text */
export function textKey(text) {
  return fold(text.slice(0, 8 * KEY_LENGTH))
    .toLowerCase()
    .replace(/\d[\d.,]*/g, "#")
    .replace(/[^\p{L}#\p{Sc}]+/gu, "")
    .slice(0, KEY_LENGTH);
}

export class TextSequence {
  /** @type {string[]} */
  keys = [];
  /** Where each element's texts begin and end. @type {Map<Element, [number, number]>} */
  spans = new Map();

  /** @param {Page} page */
  constructor(page) {
    const body = page.doc.body ?? page.doc.documentElement;
    const read = new Set(textNodes(body, (e) => e.matches("del, s, strike, select, svg")));
    /** @param {Element} element */
    const walk = (element) => {
      const start = this.keys.length;
      for (let node = element.firstChild; node; node = node.nextSibling) {
        if (node instanceof Element) walk(node);
        else if (read.has(/** @type {Text} */ (node))) {
          const key = textKey(node.nodeValue ?? "");
          if (key) this.keys.push(key);
        }
      }
      this.spans.set(element, [start, this.keys.length]);
    };
    walk(body);
    this.counts = Map.groupBy(this.keys, (key) => key);
  }

  /** The texts on either side of an element, nearest first. @param {Element} element */
  around(element) {
    const [start, end] = this.spans.get(element) ?? [0, 0];
    return {
      before: this.keys.slice(Math.max(0, start - TEXTS_EACH_SIDE), start).reverse(),
      after: this.keys.slice(end, end + TEXTS_EACH_SIDE),
      size: end - start,
    };
  }

  /**
   * How well the texts from index `from` on match the remembered ones. A text at exactly its old
   * distance counts fully. One that has shifted counts less, as it shows only that the value is
   * near.
   * @param {string[]} remembered
   * @param {number} from
   * @param {1 | -1} direction
   */
  agreement(remembered, from, direction) {
    let sum = 0;
    for (const [distance, key] of remembered.entries()) {
      const count = this.counts.get(key)?.length;
      if (!count) continue;
      const weight = DECAY ** distance * (/\p{L}/u.test(key) ? 1 : 0.5) * (count > 3 ? 0.7 : 1);
      if (this.keys[from + direction * distance] === key) sum += weight;
      else {
        for (let at = Math.max(0, distance - MAX_SHIFT); at <= distance + MAX_SHIFT; at++) {
          if (this.keys[from + direction * at] !== key) continue;
          sum += 0.3 * weight;
          break;
        }
      }
    }
    // The tenth text that agrees adds little to the first two.
    return sum > 1 ? 1 + Math.log(sum) * 0.6 : sum;
  }
}
