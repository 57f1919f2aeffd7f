// Proposes rules for one example value, each with the features that say whether it holds elsewhere.

/** @import { Json, LinkedData, Locator, Reader, Rule, Scope } from "../../read/types.js" */
/** @import { Page } from "../../dom/page.js" */
/** @import { Features } from "../scores.js" */
/** @import { FieldExample, TaughtField } from "./fields.js" */
/** @import { Finder } from "./locators.js" */
/** @import { Reading } from "./readers.js" */
/** @import { JsonSpot, Spot } from "./spots.js" */
import { isDrawn, namesDrawnValue } from "../../values/drawn.js";
import { decoded, locate, precedes } from "../../read/locate.js";
import { isOffTopic } from "../../dom/furniture.js";
import { fold, linesOf } from "../../dom/text.js";
import { precedingLocatorsFor, locatorsFor } from "./locators.js";
import { readingsOf, splittingsOf } from "./readers.js";
import { affinity, mismatches, surroundings } from "./relevance.js";
import { ancestorsOf } from "../../dom/selectors.js";
import { bestBy } from "../scores.js";
import { scriptKeysOf, spotsInJson } from "./spots.js";
import { spotFeatures } from "./spot_features.js";

/** @typedef {{ rule: Rule, features: Features, evidence: string[] }} RuleCandidate */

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
    const groups = this.groups();
    const all = groups.flat().map(({ features }) => features);
    const named = all.reduce((most, features) => Math.max(most, Number(features.named)), 0);
    const labelled = groups.filter((group) => group.some(({ features }) => features.by_own_label));
    const isSmall = this.first.isBoolean || this.first.key.length < 3;
    for (const group of groups) {
      const isLabelledElsewhere = labelled.length > 0 && !labelled.includes(group);
      for (const { features } of group)
        features.small_and_labelled_elsewhere = isSmall && isLabelledElsewhere;
    }
    for (const features of all) {
      const isNamedElsewhere =
        named - Math.max(Number(features.named), Number(features.place_named ?? 0));
      features.named_elsewhere = Math.max(0, isNamedElsewhere);
      features.small_and_named_elsewhere = isSmall ? features.named_elsewhere : 0;
      features.places = Math.log(groups.length);
      features.in_record = Boolean(this.scope.roots);
      features.is_list = this.isList;
    }
    return groups;
  }

  /** @returns {RuleCandidate[][]} */
  groups() {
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
          {},
        ),
      );
  }

  /** @param {string} words */
  affinity(words) {
    return this.scope.page.cached(this.example, words, () => affinity(this.name, words));
  }

  /** @param {Element} element */
  isOtherData(element) {
    const text = linesOf(element);
    return this.isData(text) && !this.first.isIn(text);
  }

  /** @param {unknown} hit @param {Reader} base @returns {Reading[]} */
  readings(hit, base) {
    const { page } = this.scope;
    const one = readingsOf(page, hit, this.first, base);
    if (!this.isList) return one;
    if (this.example.items.length === 1 && !this.first.text.includes(",") && !this.first.isNumber) {
      for (const { reader } of one) if (reader.cut?.after) reader.split = ",";
    }
    return [...one, ...splittingsOf(page, hit, this.example.items, base)].flatMap((reading) => [
      reading,
      { ...reading, reader: { ...reading.reader, headed: true } },
    ]);
  }

  /** @param {Spot[]} given */
  fromElements(given) {
    const { page, roots } = this.scope;
    const spots = this.isList ? outsideMenus(page, given) : given;
    const described = spots.map((spot) => {
      const root = roots?.find((r) => r.contains(spot.element));
      /** @type {Features} */
      const features = {
        ...surroundings(this.name, spot.element, root),
        ...spotFeatures(page, this.name, spot, this.first, root),
        // Among a record's links, the one around another field's value is the record's own.
        link_on_data: Boolean(
          this.first.link && spot.attribute && this.isData(linesOf(spot.element)),
        ),
      };
      return { spot, root, features };
    });
    // Chance matches of a small value must not crowd out the place that follows the field's name.
    const tried = new Set([
      ...bestBy("rule", described, SPOTS_TRIED),
      ...described.filter(({ features }) => features.place_named === 1).slice(0, 2),
    ]);
    const groups = Map.groupBy(tried, ({ spot, root }) => (root ? spot : placeOf(spot)));
    return [...groups.values()].map((group) =>
      group.flatMap(({ spot, root, features }) => this.fromSpot(spot, root, features)),
    );
  }

  /** @param {Spot} spot @param {Element | undefined} root @param {Features} features */
  fromSpot({ element, attribute }, root, features) {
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
      if (isDrawn(attribute)) {
        const lasting = locators.filter(({ find }) => !namesDrawnValue(selectorOf(find)));
        return this.combine(lasting, readings, features, holder);
      }
      if (attribute && holder !== root) {
        const selector = `${CSS.escape(holder.localName)}[${CSS.escape(attribute)}]`;
        locators.push({
          find: { by: "css", selector },
          features: { by_attribute: true },
          words: selector,
          evidence: ["attribute"],
        });
      }
      return this.combine(locators, readings, { ...features, wrappers: level }, holder);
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
      if (this.isList && hasOtherItems(ancestor, element, this.example.items.length)) break;
      const extra = fold(linesOf(ancestor)).length - own;
      // Other lines come and go, and the value may grow to several. A label there has its locator.
      const lines = linesOf(ancestor).split("\n").length - linesOf(element).split("\n").length;
      if (extra <= room && (this.isList || !lines)) holders.push(ancestor);
      if (extra > 3) break;
    }
    return holders;
  }

  /**
   * @param {Finder[]} locators
   * @param {Reading[]} readings
   * @param {Features} place
   * @param {unknown} [hit] The target, if the locators may match others too.
   * @returns {RuleCandidate[]}
   */
  combine(locators, readings, place, hit) {
    // A cut mark that is another field's value, or part of one, will not be on the next page.
    const stable = readings.filter(
      ({ reader: { cut } }) => ![cut?.after, cut?.before].some((mark) => mark && this.isData(mark)),
    );
    const central = !this.scope.roots && hit instanceof Element && !isOffTopic(hit);
    return locators.flatMap((locator) =>
      stable.flatMap(({ reader, features: ofReader, label }) => {
        const { find, words } = locator;
        // A label in the text identifies the element as well as a class or id would.
        const byLabel = Boolean(label && find.by === "css" && !locator.features.position);
        const attribute = reader.attribute === "title" ? "" : (reader.attribute ?? "");
        const names = `${words} ${label ?? ""} ${attribute}`;
        const { by_label, by_column } = locator.features;
        const caption = by_label || by_column ? words : byLabel ? label : "";
        const features = {
          ...place,
          ...(byLabel ? { by_label_in_text: true } : locator.features),
          ...ofReader,
          named: this.affinity(names),
          by_own_label: this.affinity(caption ?? "") === 1,
          cut_of_attribute: Boolean(reader.cut && reader.attribute),
          cut_of_heading: Boolean(reader.cut && (place.in_headline || place.in_heading)),
          list_by_position: this.isList && locator.features.position,
        };
        const candidate = {
          rule: { find, ...reader, ...(central && find.by === "css" ? { central } : {}) },
          features,
          // A rule that needs the unit finds nothing under another, which its twin then reports.
          evidence: (byLabel ? ["label"] : locator.evidence).map((each) =>
            reader.number?.suffix ? `${each} with unit` : each,
          ),
        };
        const isVague = !this.scope.roots && locator.features.bare_tag;
        if (this.isList || hit === undefined || byLabel || isVague || locator.features.position)
          return [candidate];
        return this.withNumbered(candidate, hit);
      }),
    );
  }

  /**
   * The candidate, and one that takes only the taught one of its matches.
   * @param {RuleCandidate} candidate @param {unknown} hit @returns {RuleCandidate[]}
   */
  withNumbered({ rule, features, evidence }, hit) {
    const { page } = this.scope;
    const hits = page.cached(this, rule.find, () => locate(this.scope, rule.find));
    const index = hits.indexOf(hit);
    const matches = Math.log(Math.max(hits.length, 1));
    const plain = { rule, features: { ...features, matches }, evidence };
    // One match in this record may be several in the next.
    if ((hits.length < 2 && !this.scope.roots) || index < 0 || index > 8) return [plain];
    const isShared =
      index > 0 ||
      hits.some((other) => other !== hit && other instanceof Element && this.isOtherData(other));
    const numbered = {
      rule: { ...rule, index, ...(isShared ? { among: hits.length } : {}) },
      features: {
        ...plain.features,
        [index ? "later_match" : "first_match"]: true,
        among: isShared,
      },
      evidence: index ? ["position"] : evidence,
    };
    return [plain, numbered];
  }

  /** @param {JsonSpot[]} spots */
  fromJson(spots) {
    const described = spots.map((spot) => {
      const { origin } = spot;
      const keys = origin.path.filter((key) => typeof key === "string");
      const isLinked = origin.by === "linkeddata";
      const words = keys.slice(-2).join(" ");
      const source = this.scope.json === undefined ? "by_script_json" : "by_record_json";
      /** @type {Features} */
      const features = {
        ...mismatches(this.name, keys.at(-1) ?? "", keys.slice(0, -1).join(" ")),
        [isLinked ? "by_linked_data" : source]: true,
        [isLinked ? "linked_depth" : "json_depth"]: Math.log(Math.max(keys.length, 1)),
        about_the_site: isLinked && ABOUT_THE_SITE.test(origin.type),
        in_arrays: this.isList ? 0 : spot.rivals,
        named: affinity(this.name, words),
      };
      return { spot, words, features };
    });
    return bestBy("rule", described, SPOTS_TRIED).map(({ spot, words, features }) => {
      const { origin, value } = spot;
      const isLinked = origin.by === "linkeddata";
      // JSON-LD is pasted into HTML, and often keeps its entities.
      const variants = [isLinked, !isLinked].map((markup) =>
        this.readings(value, markup ? { markup } : {}),
      );
      const readings =
        variants.find((variant) => variant.some(({ reader }) => !reader.cut)) ?? variants.flat();
      return pathsFor(origin, this.isList).flatMap((find) => {
        const pinned = find.path.filter((key) => typeof key === "number");
        const own = { first_item: pinned.length > 0, later_item: pinned.some((at) => at > 0) };
        const locator = { find, features: own, words, evidence: ["json"] };
        return this.combine([locator], readings, features, value);
      });
    });
  }

  /** Candidates that read the page's URL, or scripts that are not JSON. */
  fromCode() {
    if (this.isList) return [];
    const { page } = this.scope;
    /** @param {Locator} find @param {unknown} hit @param {string} words */
    const propose = (find, hit, words) => {
      const locator = { find, features: { [`by_${find.by}`]: true }, words, evidence: [find.by] };
      return this.combine([locator], this.readings(hit, {}), {});
    };
    const address = decoded(page.url);
    const named = this.first.link || (this.first.key.length > 2 && this.first.isIn(address));
    return [
      ...(named ? [propose({ by: "address" }, address, "url")] : []),
      ...scriptKeysOf(page, this.first).map((key) =>
        propose({ by: "scriptkey", key }, this.first.text, key),
      ),
    ];
  }
}

/** A closed menu of choices has a list's items too, on every page. @param {Page} page @param {Spot[]} spots */
function outsideMenus(page, spots) {
  /** @param {Spot} spot */
  const isShown = ({ element }) => page.live(element).checkVisibility();
  const hasShown = spots.some((spot) => !spot.slack && !spot.attribute && isShown(spot));
  return hasShown ? spots.filter((spot) => isShown(spot) || spot.element.closest("head")) : spots;
}

/**
 * Whether a box has more links or labels of an item's kind than the list has items. A cut out of its
 * text would give the same run of choices on every page.
 * @param {Element} box @param {Element} item @param {number} count
 */
function hasOtherItems(box, item, count) {
  if (!item.closest("a, label, option")) return false;
  const alike = [...box.getElementsByTagName(item.localName)].filter(
    (e) => e.className === item.className,
  );
  return alike.length > count;
}

/** @param {Locator} find */
function selectorOf(find) {
  return ("selector" in find ? find.selector : "within" in find ? find.within : "") ?? "";
}

/**
 * Spots of one place are no second opinion: the title and the meta tags are copies of one text,
 * and so are the like parts of a row of cards.
 * @param {Spot} spot
 */
function placeOf({ element, attribute }) {
  const path = [element, ...ancestorsOf(element)].map(
    (e) => `${e.localName}.${e.getAttribute("class")}`,
  );
  return element.closest("head") ?? `${path.join(" ")} ${attribute}`;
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
