// Page furniture: the parts of a page that are about something else than its subject.

/** By markup. */
export const FURNITURE =
  "header, footer, nav, aside, [role=banner], [role=navigation], [role=contentinfo]";

/** By a word of a tag, class or id. */
const WORDS = {
  // These show other things, whose names and prices can be mistaken for the subject's.
  elsewhere: `nav navbar navigation menu megamenu submenu dropdown footer sidebar aside related
    similar reco recommended recommendations upsell crosssell carousel slider recent popular comment
    comments cart minicart basket modal popup select option banner promo newsletter`,
  // These are no content, though they may repeat or wrap the subject's own values.
  trimmings: `cookie cookies consent gdpr pager pagination paginator paging breadcrumb breadcrumbs toc
    ad ads advert advertisement sponsored promoted contentinfo complementary dialog toolbar tabs
    share social facet facets filters`,
};
export const ELSEWHERE = new Set(WORDS.elsewhere.split(/\s+/));
export const FURNITURE_WORDS = new Set([...ELSEWHERE, ...WORDS.trimmings.split(/\s+/)]);

/** @param {string} text @returns {string[]} */
export function wordsOf(text) {
  return (
    text
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/\p{L}+/gu) ?? []
  );
}

/** @param {Element} element */
export function namesOf(element) {
  const names = ["id", "class", "itemprop", "name", "property", "role", "data-testid"];
  return `${element.localName} ${names.map((name) => element.getAttribute(name) ?? "").join(" ")}`;
}

/**
 * The names around an element. Page-wide wrappers are left out: they carry names such as
 * "has-sidebar" that say nothing of what is in them.
 * @param {Element} element
 * @param {Element} [record] Look no further out than this.
 */
export function regionOf(element, record) {
  let names = "";
  for (let e = /** @type {Element | null} */ (element); e && e !== record; e = e.parentElement) {
    // The browser caches this search, which each child of a large wrapper would otherwise repeat.
    if (e.matches("html, body, main") || (!record && e.getElementsByTagName("h1").length)) break;
    names += ` ${namesOf(e)}`;
  }
  return names;
}

/** @param {Element} element */
export function isElsewhere(element) {
  return wordsOf(regionOf(element)).some((word) => ELSEWHERE.has(word));
}
