// Page furniture: the parts of a page that are not its main content, such as menus and footers.

/** @import { Page } from "./page.js" */

/** A selector for furniture that is marked by its tag or role. */
export const FURNITURE =
  "header, footer, nav, aside, [role=banner], [role=navigation], [role=contentinfo]";

const MENU = "nav, [role=navigation], [role=menu], [role=menubar]";
const MENU_WORD = /^(nav|navbar|navigation|menu|megamenu|submenu|dropdown|breadcrumbs?)$/;
const PAGE_EDGE = ":is(header, footer):not(:is(main, article, section) *)";

/** Words that mark furniture when they are in a tag, class or id. */
const WORDS = {
  // These parts show other items, whose names and prices can be mistaken for the subject's.
  offTopic: `nav navbar navigation menu megamenu submenu dropdown footer sidebar aside related
    similar reco recommended recommendations upsell crosssell carousel slider recent popular comment
    comments cart minicart basket modal popup select option banner promo newsletter`,
  // These parts are not content, though they may repeat or wrap the subject's own values.
  widgets: `cookie cookies consent gdpr pager pagination paginator paging breadcrumb breadcrumbs toc
    ad ads advert advertisement sponsored promoted contentinfo complementary dialog toolbar tabs
    share social facet facets filters`,
};
export const OFF_TOPIC_WORDS = new Set(WORDS.offTopic.split(/\s+/));
export const FURNITURE_WORDS = new Set([...OFF_TOPIC_WORDS, ...WORDS.widgets.split(/\s+/)]);

/** @param {string} text @returns {string[]} */
export function wordsOf(text) {
  return (
    text
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/\p{L}+/gu) ?? []
  );
}

/**
 * Whether a class has such a word. Part of one does not count: "text-center" has no "cent".
 * @param {Element} element @param {RegExp} word
 */
export function hasClassWord(element, word) {
  return wordsOf(element.getAttribute("class") ?? "").some((each) => word.test(each));
}

/** @param {Element} element */
export function namesOf(element) {
  const names = ["id", "class", "itemprop", "name", "property", "role", "data-testid"];
  return `${element.localName} ${names.map((name) => element.getAttribute(name) ?? "").join(" ")}`;
}

/**
 * The tags, classes and ids of an element and its ancestors. Page-wide wrappers are left out, as
 * their names, such as "has-sidebar", say nothing about their content.
 * @param {Element} element
 * @param {Element} [record] Look no further out than this.
 */
export function namesAround(element, record) {
  let names = "";
  for (let e = /** @type {Element | null} */ (element); e && e !== record; e = e.parentElement) {
    // The browser caches this search, which each child of a large wrapper would otherwise repeat.
    if (e.matches("html, body, main") || (!record && e.getElementsByTagName("h1").length)) break;
    names += ` ${namesOf(e)}`;
  }
  return names;
}

/** Of the element itself. @param {Element} element */
function hasOffTopicName(element) {
  const names = element.hasAttributes() ? namesOf(element) : element.localName;
  return wordsOf(names).some((word) => OFF_TOPIC_WORDS.has(word));
}

/** @param {Element} element */
export function isOffTopic(element) {
  return wordsOf(namesAround(element)).some((word) => OFF_TOPIC_WORDS.has(word));
}

/** As `isOffTopic`, for many elements that share their ancestors. @param {Page} page @param {Element | null} element @returns {boolean} */
export function isOffTopicIn(page, element) {
  return Boolean(
    element &&
    page.cached("elsewhere", element, () => {
      const holders = page.cached("headline holders", 0, () => holdersOfHeadlines(page.doc));
      if (holders.has(element) || /^(html|body|main)$/.test(element.localName)) return false;
      return isOffTopicIn(page, element.parentElement) || hasOffTopicName(element);
    }),
  );
}

/**
 * Whether an element is in a menu. A mere name, which a list of dishes has too, counts only for a
 * part that is mostly links. So does the page's header or footer, unless each item has its own.
 * @param {Page} page @param {Element | null} element @returns {boolean}
 */
export function isInMenu(page, element) {
  if (!element || element.matches("html, body, main")) return false;
  return page.cached("in a menu", element, () => {
    if (element.matches(MENU)) return true;
    const isNamed =
      wordsOf(namesOf(element)).some((word) => MENU_WORD.test(word)) ||
      (element.matches(PAGE_EDGE) &&
        page.select(PAGE_EDGE).filter((e) => e.localName === element.localName).length === 1);
    return (isNamed && isMostlyLinks(element)) || isInMenu(page, element.parentElement);
  });
}

/** @param {Element} element */
function isMostlyLinks(element) {
  /** @param {Element} e */
  const size = (e) => (e.textContent ?? "").replace(/\s/g, "").length;
  const linked = [...element.querySelectorAll("a")].reduce((sum, link) => sum + size(link), 0);
  return linked > 0.7 * size(element);
}

/** @param {Document} doc */
function holdersOfHeadlines(doc) {
  const holders = new Set();
  for (const headline of doc.getElementsByTagName("h1"))
    for (let e = headline.parentElement; e && !holders.has(e); e = e.parentElement) holders.add(e);
  return holders;
}
