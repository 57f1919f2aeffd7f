// Ways to find an element again, each resting on its own kind of evidence.

/** @import { Locator, Scope } from "../../read/types.js" */
import { LABEL_LIMIT, columnsOf, itemOf, itemType } from "../../read/locate.js";
import { oneLine, textBeside } from "../../dom/text.js";
import { ancestorsOf, describe, evidenceOf, stepsTo } from "../../dom/selectors.js";
import { commonAncestor } from "./spots.js";

/**
 * @typedef {object} Lead
 * @property {Locator} find
 * @property {number} trust
 * @property {string} words What the page calls the place.
 * @property {string[]} evidence What it depends on. Leads that share any of it fail together.
 */

export const POSITION_TRUST = 0.2;

/**
 * @param {Scope} scope
 * @param {Element} element
 * @param {string} value
 * @param {(text: string) => boolean} isData Whether a text is another field's value.
 * @returns {Lead[]}
 */
export function leadsTo(scope, element, value, isData) {
  const root = scope.roots?.find((r) => r.contains(element));
  return [
    ...(root ? [] : byMicrodata(element)),
    ...byColumn(scope, element, root),
    ...byLabel(element, value, isData, scope.roots),
    ...byNames(scope, element, value, root),
  ];
}

/** @param {Element} element @returns {Lead[]} */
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
function waysDown(outer, element, value) {
  if (outer === element) return [""];
  const named = describe(element, value)[0];
  return [
    ...new Set([
      named.css,
      `:scope${stepsTo(outer, element)}`,
      `:scope${stepsTo(outer, element, true)}`,
    ]),
  ];
}

/** @param {Scope} scope @param {Element} element @param {Element} [root] @returns {Lead[]} */
function byColumn({ page }, element, root) {
  const row = root ?? element.closest("tr");
  const table = row?.localName === "tr" ? row.closest("table") : null;
  if (!row || !table) return [];
  const headed =
    table.tHead || [...table.rows[0].cells].slice(-2).every((c) => c.localName === "th");
  const column = columnsOf(page, row).find(({ cell }) => cell.contains(element));
  if (!column?.header || column.header.length > LABEL_LIMIT || !(headed || root)) return [];
  return waysDown(column.cell, element, "").map((within, rank) => ({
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
 * @returns {Lead[]}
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
  // A heading or a term names all that follows it, however many parts that has.
  const steps =
    branch instanceof Element && branch.matches("h2, h3, h4, h5, dt") && branch.localName !== tag
      ? [0, step]
      : [step];
  return steps.flatMap((count) =>
    waysDown(sibling, element, value).map((within, rank) => ({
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
 * @returns {Lead[]}
 */
function byNames({ page, roots }, element, value, root) {
  const place = root && roots && roots.length > 1 ? { root: roots.indexOf(root) } : {};
  /** @type {Lead[]} */
  const leads = [];
  /** @param {string} selector @param {number} trust @param {string[]} [evidence] @param {string} [has] */
  const add = (selector, trust, evidence = evidenceOf(selector), has) => {
    const words = selector
      .replace(/\bh1\b/, "headline")
      .replace(/^title$|(og|twitter):title|"title"/, "headline");
    leads.push({
      find: { by: "css", selector, ...place, ...(has ? { has } : {}) },
      trust,
      words,
      evidence,
    });
  };
  if (element === root) {
    add("", 0.7);
    return leads;
  }
  // In a record there is little to confuse a tag with, and an id is that record's own.
  /** @param {Element} e */
  const names = (e) =>
    describe(e, value)
      .filter(({ css }) => !(root && css.startsWith("#") && page.select(css).length < 2))
      .map(({ css, trust }) => ({ css, trust: root ? Math.max(trust, 0.4) : trust }));
  const own = names(element);
  const tag = CSS.escape(element.localName);
  const few = [...new Set([...own.slice(0, 4), ...own.filter(({ css }) => css === tag)])];
  for (const { css, trust } of few) add(css, trust);

  // Beside a figure, a word is usually its unit, and stays when the figure changes.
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
      const fade = 0.92 ** distance;
      for (const { css, trust } of few.filter((n, rank) => rank < 2 || n.css === tag)) {
        const both = Math.max(trust * 0.95, name.trust * 0.85 * fade);
        add(`${name.css} ${css}`, both * (css === tag ? 1 : 0.98));
      }
      add(name.css + stepsTo(ancestor, element), name.trust * 0.8 * fade);
      if (unit) add(name.css + stepsTo(ancestor, element), name.trust * 0.7 * fade, ["unit"], unit);
      if (anchors < 3)
        add(
          name.css + stepsTo(ancestor, element, "strictly"),
          POSITION_TRUST * (1 + name.trust * fade * 0.6),
          ["position", ...(root ? evidenceOf(name.css) : [])],
        );
    }
    if (outer.length && ++anchors >= 5) break;
  }
  const top = root ?? page.doc.documentElement;
  const start = root ? ":scope" : ":root";
  if (root) add(start + stepsTo(top, element), 0.42);
  add(start + stepsTo(top, element, "strictly"), POSITION_TRUST, ["position"]);
  return leads;
}

/**
 * Ways to find an element that stands before a record and outside it.
 * @param {Element} element
 * @param {string} value
 * @returns {Lead[]}
 */
export function leadsBack(element, value) {
  const own = describe(element, value)
    .filter(({ css }) => !css.startsWith("#"))
    .slice(0, 2);
  const parent = element.parentElement
    ? describe(element.parentElement, value).filter(({ css }) => !css.startsWith("#"))[0]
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
