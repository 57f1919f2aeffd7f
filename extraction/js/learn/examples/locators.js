// Proposes locators for an element: by microdata, table column, label or CSS selector.

/** @import { Locator, Scope } from "../../read/types.js" */
import { LABEL_LIMIT, ROW, columnsOf, hasHeaders, itemOf, itemType } from "../../read/locate.js";
import { oneLine, textBeside } from "../../dom/text.js";
import { ancestorsOf, selectorsFor, evidenceOf, childPath } from "../../dom/selectors.js";
import { commonAncestor } from "./spots.js";

/**
 * @typedef {object} RatedLocator
 * @property {Locator} find
 * @property {number} trust
 * @property {string} words The page's names for the element, to compare with the field's name.
 * @property {string[]} evidence What it depends on. Locators that share any of it fail together.
 */

export const POSITION_TRUST = 0.2;

/**
 * @param {Scope} scope
 * @param {Element} element
 * @param {string} value
 * @param {(text: string) => boolean} isData Whether a text is another field's value.
 * @returns {RatedLocator[]}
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

/** @param {Element} element @returns {RatedLocator[]} */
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
      ? [{ find, trust: 1, words: path.join(" "), evidence: [`[itemprop="${name}"]`] }]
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

/** @param {Scope} scope @param {Element} element @param {Element} [root] @returns {RatedLocator[]} */
function byColumn({ page }, element, root) {
  const row = root ?? element.closest(ROW);
  if (!row?.matches(ROW)) return [];
  const headed = hasHeaders(row);
  const column = columnsOf(page, row).find(({ cell }) => cell.contains(element));
  if (!column?.header || column.header.length > LABEL_LIMIT || !(headed || root)) return [];
  return selectorsWithin(column.cell, element, "").map((within, rank) => ({
    find: { by: "column", header: column.header, within },
    // With no header cells, the first row may be data, which another page will not have.
    trust: (headed ? 1 : 0.3) * 0.9 ** rank,
    words: column.header,
    evidence: ["column"],
  }));
}

/**
 * @param {Element} element
 * @param {string} value
 * @param {(text: string) => boolean} isData
 * @param {Element[]} [roots]
 * @returns {RatedLocator[]}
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
  const trust =
    (formal ? 0.9 : 0.45) *
    (/\d{2}/.test(text) && !marked ? 0.5 : 1) *
    (label.parentElement?.closest("a, h1") && !marked ? 0.6 : 1);
  const { localName: tag } = sibling;
  // A heading or a dt labels all the siblings that follow it, however many there are.
  const steps =
    branch instanceof Element && branch.matches("h2, h3, h4, h5, dt") && branch.localName !== tag
      ? [0, step]
      : [step];
  return steps.flatMap((count) =>
    selectorsWithin(sibling, element, value).map((within, rank) => ({
      find: /** @type {Locator} */ ({ by: "label", text, up, step: count, tag, within }),
      trust: trust * 0.9 ** rank * (count === steps[0] ? 1 : 0.99),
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
 * @returns {RatedLocator[]}
 */
function byCss({ page, roots }, element, value, root) {
  const inRoot = root && roots && roots.length > 1 ? { root: roots.indexOf(root) } : {};
  /** @type {RatedLocator[]} */
  const locators = [];
  /** @param {string} selector @param {number} trust @param {string[]} [evidence] @param {string} [has] */
  const add = (selector, trust, evidence = evidenceOf(selector), has) => {
    const words = selector
      .replace(/\bh1\b/, "headline")
      .replace(/^title$|(og|twitter):title|"title"/, "headline");
    locators.push({
      find: { by: "css", selector, ...inRoot, ...(has ? { has } : {}) },
      trust,
      words,
      evidence,
    });
  };
  if (element === root) {
    add("", 0.7);
    return locators;
  }
  // Within a record, a bare tag is fairly safe, and a unique id would not match other records.
  /** @param {Element} e */
  const names = (e) =>
    selectorsFor(e, value)
      .filter(({ css }) => !(root && css.startsWith("#") && page.select(css).length < 2))
      .map(({ css, trust }) => ({ css, trust: root ? Math.max(trust, 0.4) : trust }));
  const own = names(element);
  const tag = CSS.escape(element.localName);
  const few = [...new Set([...own.slice(0, 4), ...own.filter(({ css }) => css === tag)])];
  for (const { css, trust } of few) add(css, trust);

  // A word after a number is usually its unit, and stays when the number changes.
  const unit = /\d ?(\p{L}{2,})/u.exec(value)?.[1];
  const ancestors = ancestorsOf(element, root).filter(
    (e) => e !== root && !e.matches("html, head, body"),
  );
  let anchors = 0;
  for (const [distance, ancestor] of ancestors.entries()) {
    const outer = names(ancestor)
      .filter(({ trust }) => trust > (distance ? 0.4 : 0.3))
      .slice(0, 2);
    for (const name of outer) {
      const decay = 0.92 ** distance;
      for (const { css, trust } of few.filter((n, rank) => rank < 2 || n.css === tag)) {
        const both = Math.max(trust * 0.95, name.trust * 0.85 * decay);
        add(`${name.css} ${css}`, both * (css === tag ? 1 : 0.98));
      }
      add(name.css + childPath(ancestor, element), name.trust * 0.8 * decay);
      if (unit)
        add(name.css + childPath(ancestor, element), name.trust * 0.7 * decay, ["unit"], unit);
      if (anchors < 3)
        add(
          name.css + childPath(ancestor, element, "strictly"),
          POSITION_TRUST * (1 + name.trust * decay * 0.6),
          ["position", ...(root ? evidenceOf(name.css) : [])],
        );
    }
    if (outer.length && ++anchors >= 5) break;
  }
  const top = root ?? page.doc.documentElement;
  const start = root ? ":scope" : ":root";
  if (root) add(start + childPath(top, element), 0.42);
  add(start + childPath(top, element, "strictly"), POSITION_TRUST, ["position"]);
  return locators;
}

/**
 * Locators for an element that comes before a record and is outside it.
 * @param {Element} element
 * @param {string} value
 * @returns {RatedLocator[]}
 */
export function precedingLocatorsFor(element, value) {
  const own = selectorsFor(element, value)
    .filter(({ css }) => !css.startsWith("#"))
    .slice(0, 2);
  const parent = element.parentElement
    ? selectorsFor(element.parentElement, value).filter(({ css }) => !css.startsWith("#"))[0]
    : null;
  return own
    .flatMap((name) =>
      parent ? [{ css: `${parent.css} > ${name.css}`, trust: name.trust + 0.05 }, name] : [name],
    )
    .map(({ css, trust }) => ({
      find: { by: "preceding", selector: css },
      trust,
      words: css,
      evidence: [css],
    }));
}
