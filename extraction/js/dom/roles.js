// Roles, names and states, after WAI-ARIA and its mapping of HTML.

import { childrenOf, listening, parentOf, squeeze } from "./tree.js";

export const MASK = "***";

/** Fields once seen as passwords. They stay secret after "Show password" changes their type. */
const secrets = new WeakSet();

/** @type {Record<string, string>} */
const ROLES = Object.fromEntries(
  `article:article aside:complementary blockquote:blockquote button:button caption:caption
   dd:definition details:group dialog:dialog dt:term fieldset:group figure:figure footer:contentinfo
   form:form frame:iframe h1:heading h2:heading h3:heading h4:heading h5:heading h6:heading
   header:banner hr:separator iframe:iframe img:img li:listitem main:main menu:list meter:meter
   nav:navigation ol:list option:option output:status p:paragraph progress:progressbar
   search:search summary:button table:table td:cell textarea:textbox tr:row ul:list
   video:video audio:audio canvas:canvas`
    .split(/\s+/)
    .map((pair) => pair.split(":")),
);
/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: "button",
  checkbox: "checkbox",
  file: "button",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};

const STATELESS = new Set(["href", "class", "id", "title", "type", "target", "rel"]);
const FOCUSABLE = "a[href], button, input, select, textarea, [role], [tabindex]";

export const CONTROLS = new Set(
  `button checkbox clickable combobox link listbox menuitem menuitemcheckbox menuitemradio option
   radio searchbox slider spinbutton switch tab textbox treeitem`.split(/\s+/),
);
export const NAMED_BY_CONTENT = new Set(
  `button checkbox clickable heading link menuitem menuitemcheckbox menuitemradio option radio
   switch tab treeitem`.split(/\s+/),
);

/** Empty for an element that only lays others out. @param {Element} element */
export function roleOf(element) {
  const given = element.getAttribute("role")?.trim().split(/\s/)[0].toLowerCase();
  if (!given) return ownRole(element);
  if (/^[a-z]+$/.test(given) && !/^(none|presentation|generic)$/.test(given)) return given;
  const role = ownRole(element);
  return !CONTROLS.has(role) && role !== "iframe" ? "" : role;
}

/** @param {Element} element */
function ownRole(element) {
  const tag = element.localName;
  if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] ?? "textbox";
  if (element instanceof HTMLSelectElement)
    return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (tag === "a" || tag === "area") return element.hasAttribute("href") ? "link" : "";
  if (
    element.hasAttribute("contenteditable") &&
    /** @type {HTMLElement} */ (element).isContentEditable
  )
    return "textbox";
  if (tag === "body" && document.designMode === "on") return "textbox";
  if (tag === "th") return element.getAttribute("scope") === "row" ? "rowheader" : "columnheader";
  if (tag === "section") return element.matches("[aria-label], [aria-labelledby]") ? "region" : "";
  if ((tag === "header" || tag === "footer") && element.closest("article, section, main, aside"))
    return "";
  return Object.hasOwn(ROLES, tag) ? ROLES[tag] : "";
}

/**
 * Whether an element with no role of a control acts as one.
 * @param {Element} element
 * @param {{ cursor: string, display: string }} style
 */
export function seemsClickable(element, style) {
  if (element.localName === "body" || element.localName === "html") return false;
  if (element instanceof HTMLLabelElement && element.control) return false;
  if (listening.has(element) || element.hasAttribute("onclick")) {
    // A container that listens for all its descendants is not itself a thing to click.
    return (
      style.cursor === "pointer" ||
      !element.querySelector("a[href], button, input, select, textarea, [role=button]") ||
      element.matches("tr, li")
    );
  }
  // A delegated listener on a menu: each of its similar children is clickable.
  const list = element.parentElement;
  if (
    list &&
    listening.has(list) &&
    list !== document.body &&
    (!element.firstElementChild ||
      ((element.localName === "li" || element.classList.length) &&
        !element.querySelector(FOCUSABLE))) &&
    !style.display.startsWith("inline")
  ) {
    const twin = element.nextElementSibling ?? element.previousElementSibling;
    if (
      twin?.localName === element.localName &&
      twin.classList[0] === element.classList[0] &&
      element.matches("div, li")
    )
      return true;
  }
  const parent = style.cursor === "pointer" ? parentOf(element) : null;
  return parent !== null && getComputedStyle(parent).cursor !== "pointer";
}

/** @param {Element} element @returns {Element[]} */
export function labelsOf(element) {
  const { labels } = /** @type {HTMLInputElement} */ (element);
  return labels instanceof NodeList ? [...labels] : [];
}

/**
 * The name from ARIA, a label or the like. The caller works out a name from the content.
 * @param {Element} element
 */
export function givenName(element) {
  const root = () => /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const named =
    squeeze(
      ids
        .map((id) => root().getElementById(id))
        .map((e) => (e ? textIn(e, element) : ""))
        .join(" "),
    ) ||
    squeeze(element.getAttribute("aria-label") ?? "") ||
    squeeze(
      labelsOf(element)
        .map((label) => textIn(label, element))
        .join(" "),
    );
  if (named) return named;
  if (element instanceof HTMLInputElement && /^(button|submit|reset)$/.test(element.type)) {
    return squeeze(element.value) || element.type;
  }
  const caption =
    /^(fieldset|svg)$/.test(element.localName) &&
    element.querySelector(":scope > :is(legend, title)");
  return squeeze(caption ? (caption.textContent ?? "") : (element.getAttribute("alt") ?? ""));
}

/** What to call an element that has no name and no text. @param {Element} element */
export function lastResortName(element) {
  return squeeze(
    element.getAttribute("title") ||
      element.getAttribute("placeholder") ||
      element.querySelector("[title]")?.getAttribute("title") ||
      "",
  );
}

/** @param {Element} element @param {Element} [except] @returns {string} */
export function textIn(element, except) {
  let text = "";
  for (const node of childrenOf(element)) {
    if (node instanceof Text) text += node.data;
    else if (
      node instanceof Element &&
      node !== except &&
      !node.matches("script, style, select, textarea, [hidden]")
    ) {
      text += node.getAttribute("aria-label") ?? node.getAttribute("alt") ?? textIn(node, except);
    }
  }
  return text;
}

/** @param {Element} element */
export function isDisabled(element) {
  const custom =
    element.localName.includes("-") && element.matches("[disabled]:not([disabled=false])");
  return custom || element.matches(":disabled") || element.closest("[aria-disabled=true]") !== null;
}

/** @param {Element} element @returns {boolean | "mixed" | null} null if it cannot be checked */
export function checkedState(element) {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) {
    return element.indeterminate ? "mixed" : element.checked;
  }
  const state = element.getAttribute("aria-checked");
  return state === null ? null : state === "mixed" ? state : state === "true";
}

/** @param {Element} element @param {string} role */
export function statesOf(element, role) {
  if (role === "heading") {
    return [
      `level=${parseInt(element.getAttribute("aria-level") ?? element.localName.slice(1)) || 2}`,
    ];
  }
  if (!CONTROLS.has(role)) return structureStates(element, role);
  const states = [];
  if (role === "slider") {
    const [least, most] = ["min", "max"].map(
      (end) => element.getAttribute(`aria-value${end}`) ?? element.getAttribute(end),
    );
    states.push(`range=${Number(least ?? 0)}..${Number(most ?? 100)}`);
  }
  // Most links and buttons have no attribute that could give them a state.
  const isBare =
    /^(a|button)$/.test(element.localName) &&
    element.getAttributeNames().every((name) => STATELESS.has(name));
  if (isBare) return isDisabled(element) ? [...states, "disabled"] : states;
  const checked = checkedState(element);
  if (checked) states.push(checked === true ? "checked" : "checked=mixed");
  if (isDisabled(element)) states.push("disabled");
  const details = element.localName === "summary" ? element.closest("details") : null;
  const expanded = details ? String(details.open) : element.getAttribute("aria-expanded");
  if (expanded) states.push(expanded === "true" ? "expanded" : "collapsed");
  for (const state of ["selected", "pressed", "invalid", "required", "readonly"]) {
    if (element.getAttribute(`aria-${state}`) === "true" || element.hasAttribute(state))
      states.push(state);
  }
  if (
    element instanceof HTMLInputElement &&
    /^(password|file|date|time|color|month|week|datetime-local)$/.test(element.type)
  ) {
    states.push(`type=${element.type}`);
  }
  return states;
}

/** @param {Element} element @param {string} role */
function structureStates(element, role) {
  const states = [];
  if (/^(table|grid|treegrid)$/.test(role)) {
    const count = element.getAttribute("aria-rowcount");
    const drawn =
      element instanceof HTMLTableElement ? element.rows : element.querySelectorAll("[role=row]");
    states.push(`rows=${count === "-1" ? "unknown" : parseInt(count ?? "") || drawn.length}`);
  }
  if (!element.hasAttributes()) return states;
  if (element.getAttribute("aria-selected") === "true") states.push("selected");
  if (checkedState(element) === true) states.push("checked");
  const order = element.getAttribute("aria-sort") ?? "";
  if (/^(a|de)scending$/.test(order)) states.push(`sorted=${order}`);
  if (role.endsWith("dialog") && element.matches(":modal, [aria-modal=true]")) states.push("modal");
  return states;
}

/** @param {Element} element */
export function isSecret(element) {
  if (element.matches("input:is([type=password], [autocomplete*=password])")) secrets.add(element);
  return secrets.has(element);
}

/**
 * What a control holds, or null if it holds nothing of its own.
 * @param {Element} element
 * @param {boolean} reveal
 */
export function valueOf(element, reveal) {
  if (element instanceof HTMLInputElement && element.type === "file") {
    return [...(element.files ?? [])].map((file) => file.name).join(", ");
  }
  if (
    element instanceof HTMLInputElement ||
    element instanceof HTMLTextAreaElement ||
    element instanceof HTMLSelectElement
  ) {
    return element.value && isSecret(element) && !reveal ? MASK : element.value;
  }
  if (element instanceof HTMLElement && element.isContentEditable)
    return element.innerText.replace(/\n$/, "");
  return (
    element.getAttribute("aria-valuetext") ??
    element.getAttribute("aria-valuenow") ??
    element.getAttribute("value")
  );
}
