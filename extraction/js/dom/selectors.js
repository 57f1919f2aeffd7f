// Ways to name an element in CSS, each with how likely it is to hold on a sibling page.

/** @typedef {{ css: string, trust: number }} Naming */

const STATE =
  /^(is|has|js-is|no|ng)-|(^|[-_])(active|selected|current|open|first|last|odd|even|hover|focus|loaded|lazy\w*|hidden|visible|show|hydrated|alt\d?|row\d)$/i;
const UTILITY = new RegExp(
  String.raw`[:[/]|^-?([mp][trblxyse]?|[whzdu]|gap|col|cols|span|grid|flex|text|font|bg|border|rounded|shadow|leading|tracking|items|justify|align|self|space|order|min|max|top|left|right|bottom|overflow|pull|float|fs|fw|lh|weight|color|xs|sm|md|lg|xl)(-|\d)` +
    "|^(row|col|column|columns|container|clearfix|clear|flex|grid|block|inline|relative|absolute|left|right|center|bold|small|large|wrapper|wrap|inner|border|truncate|uppercase|ui)$",
);
const NAMING =
  /^(itemprop|property|name|rel|role|headers|slot|data-(test|qa|cy|auto|e2e|field|label|title|th|col|name|key|role|type|component|hook|attr|prop|widget|id$|ui)[\w-]*)$/;
const HEADINGS = /** @type {Record<string, number>} */ ({
  h1: 0.75,
  title: 0.6,
  h2: 0.5,
  h3: 0.5,
  h4: 0.45,
  time: 0.55,
  address: 0.55,
  caption: 0.5,
  article: 0.55,
  main: 0.5,
  cite: 0.5,
});

/** Made by a build tool: the same on every page today, and gone with the next release. @param {string} name */
function isGenerated(name) {
  if (/^(css|sc|jsx|svelte|emotion)-/.test(name)) return true;
  return name.split(/[-_]+/).some((part) => {
    const humps = part.match(/[a-z][A-Z]|[A-Z]{2}[a-z]/g)?.length ?? 0;
    return (
      /\d[a-z]+\d|[a-z]\d+[a-z]|^\d+[a-z]{2}/i.test(part) ||
      (part.length >= 5 && (!/[aeiouy]/i.test(part) || humps * 3.5 > part.length))
    );
  });
}

/** It numbers this record or this page. @param {string} name */
function isSerial(name) {
  return /(^|[^a-z\d])[a-z]{0,8}\d{3,}($|[^a-z\d])|[\da-f]{12}/i.test(name);
}

/** The classes that say what an element is. @param {Element} element */
export function kindClasses(element) {
  return [...element.classList].filter((c) => !STATE.test(c) && !UTILITY.test(c) && !isSerial(c));
}

/**
 * Best first. The bare tag is always among them.
 * @param {Element} element
 * @param {string} [value] Names that spell this are left out: they change with it.
 * @returns {Naming[]}
 */
export function describe(element, value = "") {
  const tag = CSS.escape(element.localName);
  const spelled = lettersOf(value);
  /** @param {string} name */
  const holds = (name) =>
    !isSerial(name) && !(spelled.length >= 3 && lettersOf(name).includes(spelled));
  /** @type {Naming[]} */
  const namings = [{ css: tag, trust: HEADINGS[tag] ?? 0.3 }];
  const id = element.getAttribute("id") ?? "";
  if (id && holds(id)) {
    namings.push({
      css: `#${CSS.escape(id)}`,
      trust: isGenerated(id) || /\d/.test(id) ? 0.4 : 0.8,
    });
  }
  const stem = /^[a-z][a-z_-]{2,}(?=\d)/i.exec(id)?.[0];
  if (stem && holds(stem)) namings.push({ css: `${tag}[id^=${quoted(stem)}]`, trust: 0.55 });

  const classes = [...element.classList].filter((name) => !STATE.test(name));
  for (const name of classes.slice(0, 8)) {
    // CSS modules and styled components keep the author's name before the hash.
    const authored = name.slice(0, hashStart(name)).replace(/[-_]+$/, "");
    if (
      isGenerated(name) &&
      !UTILITY.test(name) &&
      !isSerial(name.replace(/-sc-.*|__.*/, "")) &&
      authored !== name &&
      authored.length > 6 &&
      !isGenerated(authored) &&
      holds(authored)
    ) {
      namings.push({ css: `[class*=${quoted(authored)}]`, trust: 0.62 });
    }
    if (holds(name)) {
      const trust = UTILITY.test(name) ? 0.33 : isGenerated(name) ? 0.45 : 0.7;
      namings.push({ css: `${tag}.${CSS.escape(name)}`, trust });
    }
  }
  const together = classes.filter(holds).slice(0, 4);
  if (together.length > 1) {
    const trust = together.some((name) => !UTILITY.test(name) && !isGenerated(name)) ? 0.6 : 0.42;
    namings.push({ css: `${tag}.${together.map(CSS.escape).join(".")}`, trust });
  }
  for (const { name, value: text } of element.attributes) {
    if (
      NAMING.test(name) &&
      /^\p{L}[\p{L}\d :._/-]{0,50}$/u.test(text) &&
      holds(text) &&
      !isGenerated(text)
    ) {
      const trust = name === "role" || name === "rel" ? 0.55 : 0.8;
      namings.push({ css: `${tag}[${CSS.escape(name)}=${quoted(text)}]`, trust });
    } else if (/^data-[a-z_-]+$/.test(name) && !isGenerated(name)) {
      namings.push({ css: `${tag}[${name}]`, trust: 0.42 });
    }
  }
  // A link's first path segment or its scheme says what it leads to, such as /author/ or tel:.
  const lead = /^(?:https?:\/\/[^/]+)?(\/[a-z_-]{1,20}[/?])|^(mailto:|tel:)/i.exec(
    element.getAttribute("href") ?? "",
  );
  if (lead && tag === "a" && holds(lead[1] ?? lead[2])) {
    namings.push({ css: `a[href*=${quoted(lead[1] ?? lead[2])}]`, trust: lead[2] ? 0.7 : 0.42 });
  }
  return namings.sort((a, b) => b.trust - a.trust);
}

/** Where the generated end of a class name begins. @param {string} name */
function hashStart(name) {
  const parts = [...name.matchAll(/[^_-]+/g)];
  return (
    parts.find(([part], at) => at > 0 && (part === "sc" || isGenerated(part) || /\d/.test(part)))
      ?.index ?? name.length
  );
}

/** @param {string} text */
function lettersOf(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\d]/gu, "");
}

/** @param {string} text */
function quoted(text) {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}

/**
 * The steps from an ancestor down to an element, as ` > a > b`.
 * @param {Element} ancestor
 * @param {Element} element
 * @param {boolean | "strictly"} [numbered] Say which of its kind each step is, where there are
 *   several. Unless "strictly", the first of its kind is the first however many follow.
 */
export function stepsTo(ancestor, element, numbered) {
  let steps = "";
  for (let node = element; node !== ancestor && node.parentElement; node = node.parentElement) {
    const { localName } = node;
    const kin = numbered
      ? [...node.parentElement.children].filter((e) => e.localName === localName)
      : [];
    const place = kin.indexOf(node);
    // Counted from both ends, so that a sibling more or less is noticed and not read instead.
    const fromEnd =
      node === element && (place || numbered === "strictly")
        ? `:nth-last-of-type(${kin.length - place})`
        : "";
    const which = kin.length > 1 ? `:nth-of-type(${place + 1})${fromEnd}` : "";
    steps = ` > ${CSS.escape(localName)}${which}${steps}`;
  }
  return steps;
}

/**
 * An element's ancestors, nearest first.
 * @param {Element} element
 * @param {Element} [top] The last one to give.
 */
export function ancestorsOf(element, top) {
  const ancestors = [];
  for (let node = element; node !== top && node.parentElement;) {
    ancestors.push((node = node.parentElement));
  }
  return ancestors;
}

/**
 * The names that a selector depends on. With none, it depends on the tags' structure.
 * @param {string} selector
 * @returns {string[]}
 */
export function evidenceOf(selector) {
  return selector.match(/\[[^\]]*\]|[.#](\\.|[\w-]|\P{ASCII})+/gu) ?? ["structure"];
}
