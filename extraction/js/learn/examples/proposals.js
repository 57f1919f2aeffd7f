// Proposes rules for one example value, each weighed by how likely it is to hold elsewhere.

/** @import { Json, LinkedData, Locator, Reader, Scope } from "../../read/types.js" */
/** @import { RuleCandidate, FieldExample, TaughtField } from "./fields.js" */
/** @import { RatedLocator } from "./locators.js" */
/** @import { Reading } from "./readers.js" */
/** @import { JsonSpot, Spot } from "./spots.js" */
import { decoded, locate, precedes } from "../../read/locate.js";
import { isOffTopic } from "../../dom/furniture.js";
import { fold, linesOf } from "../../dom/text.js";
import { POSITION_TRUST, precedingLocatorsFor, locatorsFor } from "./locators.js";
import { readingsOf, splittingsOf } from "./readers.js";
import { affinity, contextFactor, mismatchPenalty } from "./relevance.js";
import { ancestorsOf } from "../../dom/selectors.js";
import { ExampleValue } from "./example_value.js";
import { isUnseen, scriptKeysOf, spotsInJson } from "./spots.js";

const SPOTS_TRIED = 10;
const ABOUT_THE_SITE = /^(WebPage|WebSite|BreadcrumbList|ImageObject|SiteNavigationElement)$/;

export class Proposer {
  /**
   * @param {TaughtField} field
   * @param {FieldExample} example
   * @param {Scope} scope
   * @param {(text: string) => boolean} isData
   */
  constructor(field, example, scope, isData) {
    this.name = field.name;
    this.isList = field.isList;
    this.example = example;
    this.first = example.items[0];
    this.scope = scope;
    this.isData = isData;
  }

  /** @returns {RuleCandidate[][]} one group for each place that has the value */
  bySource() {
    const { page, roots, json } = this.scope;
    if (json !== undefined) {
      return this.fromJson(spotsInJson(page, this.first, { by: "json", path: [] }, json));
    }
    if (!roots) {
      return [
        ...this.fromJson(this.example.jsonSpots),
        ...this.fromElements(this.example.spots),
        ...this.fromCode(),
      ];
    }
    const inside = this.example.spots.filter(({ element }) =>
      roots.some((r) => r.contains(element)),
    );
    if (inside.length) return this.fromElements(inside);
    const before = this.example.spots.filter(
      ({ element }) => precedes(element, roots[0]) && !element.contains(roots[0]),
    );
    return before
      .slice(-2)
      .map(({ element, attribute }) =>
        this.combine(
          precedingLocatorsFor(element, this.first.text),
          this.readings(element, attribute ? { attribute } : {}),
          0.7,
        ),
      );
  }

  /** @param {Element} element */
  isOtherData(element) {
    const text = linesOf(element);
    return this.isData(text) && !this.first.isIn(text);
  }

  /** @param {unknown} hit @param {Reader} base */
  readings(hit, base) {
    const { page } = this.scope;
    const one = readingsOf(page, hit, this.first, base);
    if (!this.isList) return one;
    if (this.example.items.length === 1 && !this.first.text.includes(",") && !this.first.isNumber) {
      for (const { reader } of one) if (reader.cut?.after) reader.split = ",";
    }
    return [...one, ...splittingsOf(page, hit, this.example.items, base)].flatMap((reading) => [
      reading,
      { ...reading, reader: { ...reading.reader, headed: true }, trust: reading.trust * 0.99 },
    ]);
  }

  /** @param {Spot[]} spots */
  fromElements(spots) {
    const { roots } = this.scope;
    const chosen = spots
      .map((spot) => {
        const root = roots?.find((r) => r.contains(spot.element));
        const named =
          spot.attribute && spot.attribute !== "title"
            ? 1 + 0.3 * affinity(this.name, spot.attribute)
            : 1;
        // Among a record's links, prefer the one around another field's value, such as its title.
        const titled =
          this.first.link && spot.attribute && this.isData(linesOf(spot.element)) ? 1.4 : 1;
        const factor =
          contextFactor(this.name, spot.element, root) *
          named *
          titled *
          kindFactor(spot, this.first);
        const semantic = spot.element.matches("h1, [itemprop], title, meta[property]") ? 1.4 : 1;
        return {
          spot,
          root,
          factor,
          priority: (factor * semantic) / (1 + Math.log1p(spot.slack) / 4),
        };
      })
      .sort((a, b) => b.priority - a.priority)
      .slice(0, SPOTS_TRIED);
    // The title and the meta tags are copies of one text, written for search engines.
    const groups = Map.groupBy(chosen, ({ spot }) => spot.element.closest("head") ?? spot);
    return [...groups.values()].map((group) =>
      group.flatMap(({ spot, root, factor }) => this.fromSpot(spot, root, factor)),
    );
  }

  /** @param {Spot} spot @param {Element | undefined} root @param {number} factor */
  fromSpot({ element, attribute }, root, factor) {
    const base = attribute ? { attribute } : {};
    // A wrapper around a list's only item would join several items into one on other pages.
    const lone = this.isList && this.example.items.length === 1;
    const holders = attribute || lone ? [element] : this.holders(element, root);
    return holders.flatMap((holder, level) => {
      const readings = this.readings(holder, base);
      if (!readings.length) return [];
      const locators = locatorsFor(this.scope, holder, this.first.text, this.isData).filter(
        // A list's length varies, and its items have no unit in common.
        ({ evidence }) => !(this.isList && evidence.includes(lone ? "position" : "unit")),
      );
      if (attribute && holder !== root) {
        const selector = `${CSS.escape(holder.localName)}[${CSS.escape(attribute)}]`;
        locators.push({
          find: { by: "css", selector },
          trust: 0.45,
          words: selector,
          evidence: ["attribute"],
        });
      }
      return this.combine(locators, readings, factor * 0.97 ** level, holder);
    });
  }

  /**
   * The element, and the close ancestors that add only a label or the list's other items.
   * @param {Element} element
   * @param {Element} [root]
   */
  holders(element, root) {
    const holders = [element];
    const own = fold(linesOf(element)).length;
    const room =
      80 +
      (this.isList ? this.example.items.reduce((sum, item) => sum + item.key.length + 2, 0) : 0);
    for (const ancestor of ancestorsOf(element, root).slice(0, 4)) {
      if (ancestor.matches("body, html, head") || ancestor.childElementCount > 200) break;
      const extra = fold(linesOf(ancestor)).length - own;
      if (extra <= room) holders.push(ancestor);
      if (extra > 3) break;
    }
    return holders;
  }

  /**
   * @param {RatedLocator[]} locators
   * @param {Reading[]} readings
   * @param {number} factor
   * @param {unknown} [hit] The target, if the locators may match others too.
   * @returns {RuleCandidate[]}
   */
  combine(locators, readings, factor, hit) {
    // A cut mark that is another field's value, or part of one, will not be on the next page.
    const stable = readings.filter(
      ({ reader: { cut } }) => ![cut?.after, cut?.before].some((mark) => mark && this.isData(mark)),
    );
    const central = !this.scope.roots && hit instanceof Element && !isOffTopic(hit);
    return locators.flatMap(({ find, trust, words, evidence }) =>
      stable.flatMap(({ reader, trust: readerTrust, label }) => {
        // A label in the text identifies the element as well as a class or id would.
        const byLabel =
          label && readerTrust >= 0.6 && !evidence.includes("position") && trust < 0.8;
        if (reader.cut && reader.attribute && !byLabel && trust < 0.5) return [];
        const attribute = reader.attribute === "title" ? "" : (reader.attribute ?? "");
        const nameBonus =
          1 + 1.1 * affinity(this.name, `${words} ${label ?? ""} ${attribute}`) ** 2;
        const weight = (byLabel ? 0.8 + trust / 20 : trust) * readerTrust * nameBonus * factor;
        const candidate = {
          rule: { find, ...reader, ...(central && find.by === "css" ? { central } : {}) },
          weight,
          evidence: byLabel ? ["label"] : evidence,
        };
        if (this.isList || hit === undefined || byLabel || trust <= 0.3) return [candidate];
        const hits = locate(this.scope, find);
        const index = hits.indexOf(hit);
        // One match in this record may be several in the next.
        if ((hits.length < 2 && !this.scope.roots) || index < 0 || index > 8) return [candidate];
        const numbered = index
          ? {
              weight: Math.min(weight * 0.5, POSITION_TRUST * 1.5 * readerTrust * factor),
              evidence: ["position"],
            }
          : { weight: weight * (hits.length > 5 ? 0.5 : 0.7), evidence };
        const shared =
          index > 0 ||
          hits.some(
            (other) => other !== hit && other instanceof Element && this.isOtherData(other),
          );
        const rule = { ...candidate.rule, index, ...(shared ? { among: hits.length } : {}) };
        return [candidate, { rule, ...numbered }];
      }),
    );
  }

  /** @param {JsonSpot[]} spots */
  fromJson(spots) {
    return spots
      .map((spot) => ({
        spot,
        priority:
          (1 + affinity(this.name, spot.origin.path.slice(-2).join(" "))) /
          (1 + spot.rivals) /
          (4 + spot.origin.path.length),
      }))
      .sort((a, b) => b.priority - a.priority)
      .slice(0, SPOTS_TRIED)
      .map(({ spot: { origin, value, rivals } }) => {
        const linked = origin.by === "linkeddata";
        const keys = origin.path.filter((key) => typeof key === "string");
        // JSON-LD is pasted into HTML, and often keeps its entities.
        const variants = [{ markup: linked }, { markup: !linked }].map(({ markup }) =>
          this.readings(value, markup ? { markup } : {}),
        );
        const readings =
          variants.find((variant) => variant.some(({ trust }) => trust === 1)) ?? variants.flat();
        const far = keys.slice(0, -1).join(" ");
        const factor =
          mismatchPenalty(this.name, keys.at(-1) ?? "", far) *
          (linked ? 0.85 ** Math.max(0, keys.length - 2) : 0.97 ** keys.length);
        const trust = linked
          ? ABOUT_THE_SITE.test(origin.type)
            ? 0.6
            : 1.25
          : this.scope.json === undefined
            ? 0.65
            : 1;
        const words = keys.slice(-2).join(" ");
        return pathsFor(origin, this.isList).flatMap((find, rank) => {
          const pinned = find.path.filter((key) => typeof key === "number");
          const risk = pinned.some((index) => index > 0) ? 0.4 : pinned.length && rivals ? 0.7 : 1;
          return this.combine(
            [{ find, trust: trust * risk * 0.98 ** rank, words, evidence: ["json"] }],
            readings,
            factor,
            value,
          );
        });
      });
  }

  /** Candidates that read the page's URL, or scripts that are not JSON. */
  fromCode() {
    if (this.isList) return [];
    const { page } = this.scope;
    /** @param {Locator} find @param {unknown} hit @param {number} trust @param {string} words */
    const propose = (find, hit, trust, words) =>
      this.combine([{ find, trust, words, evidence: [find.by] }], this.readings(hit, {}), 1);
    const address = decoded(page.url);
    const named = this.first.link || (this.first.key.length > 2 && this.first.isIn(address));
    return [
      ...(named ? [propose({ by: "address" }, address, 0.5, "url")] : []),
      ...scriptKeysOf(page, this.first).map((key) =>
        propose({ by: "scriptkey", key }, this.first.text, 0.35, key),
      ),
    ];
  }
}

/** @param {Spot} spot @param {ExampleValue} expected */
function kindFactor({ element, attribute, slack }, expected) {
  if (!attribute) return element.closest("head") || !isUnseen(element) ? 1 : 0.8;
  if (/^(content|datetime)$/.test(attribute) || (expected.link && !slack)) return 1;
  return slack ? 0.55 : 0.8;
}

/**
 * A JSON path with its ids as wildcards, in variants that keep or loosen its indexes.
 * @param {LinkedData | Json} origin
 * @param {boolean} isList
 * @returns {(LinkedData | Json)[]}
 */
function pathsFor(origin, isList) {
  if (origin.by === "linkeddata") {
    return [{ ...origin, path: origin.path.filter((key) => typeof key === "string") }];
  }
  const path = origin.path.map((key) => (isIdKey(key) ? "*" : key));
  const indexes = path.flatMap((key, at) => (typeof key === "number" ? [at] : []));
  const all = path.map((key) => (typeof key === "number" ? "*" : key));
  const last = path.map((key, at) => (at === indexes.at(-1) ? "*" : key));
  const paths = isList ? [all, last, path] : [all, path];
  return paths.map((loose) => ({ ...origin, path: loose }));
}

/** A key that names one record, as in `{"Product:123": ...}`. @param {string | number} key */
export function isIdKey(key) {
  return typeof key === "string" && /^\d+$|\d{3}|[\da-f]{8}-|[:/(].*\d/.test(key);
}
