// Proposes locators for an element: by microdata, table column, label or CSS selector.

/** @import { Locator, Scope } from "../../read/types.js" */
/** @import { Features } from "../scores.js" */
import { LABEL_LIMIT, ROW, columnsOf, hasHeaders, itemOf, itemType } from "../../read/locate.js";
import { oneLine, textBeside } from "../../dom/text.js";
import { ancestorsOf, selectorsFor, evidenceOf, childPath } from "../../dom/selectors.js";
import { commonAncestor } from "./spots.js";

/**
 * @typedef {object} Finder
 * @property {Locator} find
 * @property {Features} features
 * @property {string} words The page's names for the element, to compare with the field's name.
 * @property {string[]} evidence What it depends on. Locators that share any of it fail together.
 */

/**
 * @param {Scope} scope
 * @param {Element} element
 * @param {string} value
 * @param {(text: string) => boolean} isData Whether a text is another field's value.
 * @returns {Finder[]}
 */
export function locatorsFor(scope, element, value, isData) {
  const root = scope.roots?.find((r) => r.contains(element));
  return [
    ...(root ? [] : byMicrodata(element)),
    ...byColumn(scope, element, root),
    ...byLabel(element, value, isData, scope.roots),
    ...byCss(scope, element, value, root),
  ];
}

/** @param {Element} element @returns {Finder[]} */
function byMicrodata(element) {
  return (element.getAttribute("itemprop")?.trim().split(/\s+/) ?? []).flatMap((name) => {
    const path = [name];
    let item = itemOf(element);
    while (item?.hasAttribute("itemprop") && itemOf(item)) {
      path.unshift(item.getAttribute("itemprop")?.trim().split(/\s+/)[0] ?? "");
      item = itemOf(item);
    }
    const find = /** @type {Locator} */ ({ by: "microdata", type: itemType(item), path });
    return name
      ? [
          {
            find,
            features: { by_microdata: true },
            words: path.join(" "),
            evidence: [`[itemprop="${name}"]`],
          },
        ]
      : [];
  });
}

/** @param {Element} outer @param {Element} element @param {string} value @returns {string[]} */
function selectorsWithin(outer, element, value) {
  if (outer === element) return [""];
  const named = selectorsFor(element, value)[0];
  return [
    ...new Set([
      named.css,
      `:scope${childPath(outer, element)}`,
      `:scope${childPath(outer, element, true)}`,
    ]),
  ];
}

/** @param {Scope} scope @param {Element} element @param {Element} [root] @returns {Finder[]} */
function byColumn({ page }, element, root) {
  const row = root ?? element.closest(ROW);
  if (!row?.matches(ROW)) return [];
  const headed = hasHeaders(row);
  const column = columnsOf(page, row).find(({ cell }) => cell.contains(element));
  if (!column?.header || column.header.length > LABEL_LIMIT || !(headed || root)) return [];
  return selectorsWithin(column.cell, element, "").map((within, rank) => ({
    find: { by: "column", header: column.header, within },
    // With no header cells, the first row may be data, which another page will not have.
    features: { [headed ? "by_column" : "by_first_row"]: true, steps_within: rank },
    words: column.header,
    evidence: ["column"],
  }));
}

/**
 * @param {Element} element
 * @param {string} value
 * @param {(text: string) => boolean} isData
 * @param {Element[]} [roots]
 * @returns {Finder[]}
 */
function byLabel(element, value, isData, roots) {
  let label = textBeside(element, "previous");
  if (label && !/[\p{L}\d]/u.test(label.data)) label = textBeside(label, "previous");
  const text = oneLine(label?.data ?? "");
  if (!label || !/\p{L}/u.test(text) || text.length > LABEL_LIMIT || isData(text)) return [];
  if (roots && !roots.some((root) => root.contains(label))) return [];

  const parent = commonAncestor(label, element);
  /** @type {Text | Element} */
  let branch = label;
  let up = 0;
  for (; branch.parentElement && branch.parentElement !== parent; up++)
    branch = branch.parentElement;
  let sibling = branch.nextElementSibling;
  let step = 1;
  for (; sibling && !sibling.contains(element); step++) sibling = sibling.nextElementSibling;
  if (!sibling || up > 4 || step > 3) return [];

  const marked =
    /[:\uff1a]$/.test(text) || /^\s*[:\uff1a]/.test(textBeside(label, "next")?.data ?? "");
  const holder = label.parentElement?.closest(
    "th, dt, label, [class*=label i], td:first-child, b, strong, h2, h3, h4, h5",
  );
  const formal =
    marked ||
    (holder &&
      branch.contains(holder) &&
      (holder.localName !== "td" || sibling.localName === "td"));
  const features = {
    [formal ? "by_label" : "by_text_before"]: true,
    label_marked: marked,
    label_with_digits: /\d{2}/.test(text) && !marked,
    label_in_link: Boolean(label.parentElement?.closest("a, h1")) && !marked,
    label_words: Math.log(text.split(" ").length),
  };
  const { localName: tag } = sibling;
  // A heading or a dt labels all the siblings that follow it, however many there are.
  const steps =
    branch instanceof Element && branch.matches("h2, h3, h4, h5, dt") && branch.localName !== tag
      ? [0, step]
      : [step];
  return steps.flatMap((count) =>
    selectorsWithin(sibling, element, value).map((within, rank) => ({
      find: /** @type {Locator} */ ({ by: "label", text, up, step: count, tag, within }),
      features: { ...features, steps_within: rank },
      words: text,
      evidence: ["label"],
    })),
  );
}

/**
 * @param {Scope} scope
 * @param {Element} element
 * @param {string} value
 * @param {Element} [root]
 * @returns {Finder[]}
 */
function byCss({ page, roots }, element, value, root) {
  const inRoot = root && roots && roots.length > 1 ? { root: roots.indexOf(root) } : {};
  /** @type {Finder[]} */
  const locators = [];
  /** @param {string} selector @param {Features} features @param {string[]} [evidence] @param {string} [has] */
  const add = (selector, features, evidence = evidenceOf(selector), has) => {
    const words = selector
      .replace(/\bh1\b/, "headline")
      .replace(/^title$|(og|twitter):title|"title"/, "headline");
    locators.push({
      find: { by: "css", selector, ...inRoot, ...(has ? { has } : {}) },
      features,
      words,
      evidence,
    });
  };
  if (element === root) {
    add("", { by_record: true });
    return locators;
  }
  // Within a record, a unique id would not match other records.
  /** @param {Element} e */
  const names = (e) =>
    selectorsFor(e, value).filter(
      ({ css }) => !(root && css.startsWith("#") && page.select(css).length < 2),
    );
  const own = names(element);
  const tag = CSS.escape(element.localName);
  const few = [...new Set([...own.slice(0, 4), ...own.filter(({ css }) => css === tag)])];
  for (const { css, sort } of few) add(css, { [`own_${sort}`]: true, bare_tag: sort === "tag" });

  // A word after a number is usually its unit, and stays when the number changes.
  const unit = /\d ?(\p{L}{2,})/u.exec(value)?.[1];
  const ancestors = ancestorsOf(element, root).filter(
    (e) => e !== root && !e.matches("html, head, body"),
  );
  let anchors = 0;
  for (const [distance, ancestor] of ancestors.entries()) {
    const outer = names(ancestor)
      .filter(({ trust }) => trust > (distance ? 0.4 : root ? 0 : 0.3))
      .slice(0, 2);
    for (const name of outer) {
      const anchored = { anchored: true, anchor_distance: Math.log1p(distance) };
      // An anchor matters where the element has no name of its own.
      const leaning = { ...anchored, [`anchor_${name.sort}`]: true };
      for (const { css, sort } of few.filter((n, rank) => rank < 2 || n.css === tag))
        add(`${name.css} ${css}`, {
          ...(sort === "tag" ? leaning : anchored),
          [`own_${sort}`]: true,
        });
      const path = name.css + childPath(ancestor, element);
      add(path, { ...leaning, by_path: true });
      if (unit) add(path, { ...leaning, by_path: true, by_unit: true }, ["unit"], unit);
      if (anchors < 3)
        add(name.css + childPath(ancestor, element, "strictly"), { ...anchored, position: true }, [
          "position",
          ...(root ? evidenceOf(name.css) : []),
        ]);
    }
    if (outer.length && ++anchors >= 5) break;
  }
  const top = root ?? page.doc.documentElement;
  const start = root ? ":scope" : ":root";
  if (root) add(start + childPath(top, element), { by_path: true, from_record: true });
  add(start + childPath(top, element, "strictly"), { position: true, from_top: true }, [
    "position",
  ]);
  return locators;
}

/**
 * Locators for an element that comes before a record and is outside it.
 * @param {Element} element
 * @param {string} value
 * @returns {Finder[]}
 */
export function precedingLocatorsFor(element, value) {
  const own = selectorsFor(element, value)
    .filter(({ css }) => !css.startsWith("#"))
    .slice(0, 2);
  const parent = element.parentElement
    ? selectorsFor(element.parentElement, value).filter(({ css }) => !css.startsWith("#"))[0]
    : null;
  return own
    .flatMap((name) => (parent ? [{ ...name, css: `${parent.css} > ${name.css}` }, name] : [name]))
    .map(({ css, sort }) => ({
      find: { by: "preceding", selector: css },
      features: { by_preceding: true, [`own_${sort}`]: true },
      words: css,
      evidence: [css],
    }));
}
