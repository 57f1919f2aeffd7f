// CSS selectors for an element, each rated by how likely it is to work on a sibling page.

/**
 * @typedef {object} RatedSelector
 * @property {string} css
 * @property {string} sort What it goes by, which is a feature of a field's rule.
 * @property {number} trust Orders an element's selectors, and rates those of records and controls.
 */

const STATE =
  /^(is|has|js-is|no|ng)-|(^|[-_])(active|selected|current|open|first|last|odd|even|hover|focus|loaded|lazy\w*|hidden|visible|show|hydrated|alt\d?|row\d)$/i;
const UTILITY = new RegExp(
  String.raw`[:[/]|^-?([mp][trblxyse]?|[whzdu]|gap|col|cols|span|grid|flex|text|font|bg|border|rounded|shadow|leading|tracking|items|justify|align|self|space|order|min|max|top|left|right|bottom|overflow|pull|float|fs|fw|lh|weight|color|xs|sm|md|lg|xl)(-|\d)` +
    "|^(row|col|column|columns|container|clearfix|clear|flex|grid|block|inline|relative|absolute|left|right|center|bold|small|large|wrapper|wrap|inner|border|truncate|uppercase|ui)$",
);
const NAMING_ATTRIBUTES =
  /^(itemprop|property|name|rel|role|headers|slot|data-(test|qa|cy|auto|e2e|field|label|title|th|col|name|key|role|type|component|hook|attr|prop|widget|id$|ui)[\w-]*)$/;
const TAG_TRUST = /** @type {Record<string, number>} */ ({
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

/** Whether a build tool made the name, so that the site's next release may change it. @param {string} name */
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

/** Whether the name holds a record's or page's own id. @param {string} name */
function isSerial(name) {
  return /(^|[^a-z\d])[a-z]{0,8}\d{3,}($|[^a-z\d])|[\da-f]{12}/i.test(name);
}

/** The classes that say what an element is, not its state or style. @param {Element} element */
export function kindClasses(element) {
  return [...element.classList].filter((c) => !STATE.test(c) && !UTILITY.test(c) && !isSerial(c));
}

/**
 * Selectors for an element, best first. The bare tag is always among them.
 * @param {Element} element
 * @param {string} [value] Names that contain this are left out, as they change with the value.
 * @returns {RatedSelector[]}
 */
export function selectorsFor(element, value = "") {
  const tag = CSS.escape(element.localName);
  const valueLetters = lettersOf(value);
  /** @param {string} name */
  const isStable = (name) =>
    !isSerial(name) && !(valueLetters.length >= 3 && lettersOf(name).includes(valueLetters));
  /** @type {RatedSelector[]} */
  const selectors = [
    { css: tag, sort: tag in TAG_TRUST ? "telling_tag" : "tag", trust: TAG_TRUST[tag] ?? 0.3 },
  ];
  const id = element.getAttribute("id") ?? "";
  if (id && isStable(id)) {
    const rating =
      isGenerated(id) || /\d/.test(id)
        ? { sort: "generated_id", trust: 0.4 }
        : { sort: "id", trust: 0.8 };
    selectors.push({ css: `#${CSS.escape(id)}`, ...rating });
  }
  const stem = /^[a-z][a-z_-]{2,}(?=\d)/i.exec(id)?.[0];
  if (stem && isStable(stem))
    selectors.push({ css: `${tag}[id^=${quoted(stem)}]`, sort: "stem", trust: 0.55 });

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
      isStable(authored)
    ) {
      selectors.push({ css: `[class*=${quoted(authored)}]`, sort: "stem", trust: 0.62 });
    }
    if (isStable(name)) {
      const trust = UTILITY.test(name) ? 0.33 : isGenerated(name) ? 0.45 : 0.7;
      const sort = UTILITY.test(name) || isGenerated(name) ? "style_class" : "class";
      selectors.push({ css: `${tag}.${CSS.escape(name)}`, sort, trust });
    }
  }
  const together = classes.filter(isStable).slice(0, 4);
  if (together.length > 1) {
    const trust = together.some((name) => !UTILITY.test(name) && !isGenerated(name)) ? 0.6 : 0.42;
    selectors.push({ css: `${tag}.${together.map(CSS.escape).join(".")}`, sort: "classes", trust });
  }
  for (const { name, value: text } of element.attributes) {
    if (
      NAMING_ATTRIBUTES.test(name) &&
      /^\p{L}[\p{L}\d :._/-]{0,50}$/u.test(text) &&
      isStable(text) &&
      !isGenerated(text)
    ) {
      const trust = name === "role" || name === "rel" ? 0.55 : 0.8;
      selectors.push({
        css: `${tag}[${CSS.escape(name)}=${quoted(text)}]`,
        sort: "attribute_value",
        trust,
      });
    } else if (/^data-[a-z_-]+$/.test(name) && !isGenerated(name)) {
      selectors.push({ css: `${tag}[${name}]`, sort: "attribute", trust: 0.42 });
    }
  }
  // A link's first path segment or its scheme says what it leads to, such as /author/ or tel:.
  const prefix = /^(?:https?:\/\/[^/]+)?(\/[a-z_-]{1,20}[/?])|^(mailto:|tel:)/i.exec(
    element.getAttribute("href") ?? "",
  );
  if (prefix && tag === "a" && isStable(prefix[1] ?? prefix[2])) {
    selectors.push({
      css: `a[href*=${quoted(prefix[1] ?? prefix[2])}]`,
      sort: "link_target",
      trust: prefix[2] ? 0.7 : 0.42,
    });
  }
  return selectors.sort((a, b) => b.trust - a.trust);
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
 * The child path from an ancestor down to an element, as ` > a > b`.
 * @param {Element} ancestor
 * @param {Element} element
 * @param {boolean | "strictly"} [numbered] Add `:nth-of-type` where siblings share a tag.
 *   With "strictly", even a first sibling matches only if the number of siblings is the same.
 */
export function childPath(ancestor, element, numbered) {
  let path = "";
  for (let node = element; node !== ancestor && node.parentElement; node = node.parentElement) {
    const { localName } = node;
    const siblings = numbered
      ? [...node.parentElement.children].filter((e) => e.localName === localName)
      : [];
    const index = siblings.indexOf(node);
    // Counted from both ends, so that with a sibling more or fewer nothing matches by mistake.
    const fromEnd =
      node === element && (index || numbered === "strictly")
        ? `:nth-last-of-type(${siblings.length - index})`
        : "";
    const which = siblings.length > 1 ? `:nth-of-type(${index + 1})${fromEnd}` : "";
    path = ` > ${CSS.escape(localName)}${which}${path}`;
  }
  return path;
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
