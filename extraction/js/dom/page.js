// A live or fetched document, with a cache that lasts for one reading.

export class Page {
  /** @type {Map<unknown, Map<unknown, any>>} */
  #cache = new Map();
  /** @type {WeakMap<Element, Element> | undefined} */
  originals;
  /** The elements that are no part of it for now. @type {Set<Element>} */
  #apart = new Set();

  /**
   * @param {Document} doc
   * @param {string} url A parsed document does not know where it came from.
   */
  constructor(doc, url) {
    this.doc = doc;
    this.url = url;
    const base = this.select("base[href]")[0]?.getAttribute("href") ?? "";
    this.base = URL.parse(base, url)?.href ?? url;
  }

  /**
   * @template T
   * @param {unknown} topic
   * @param {unknown} key
   * @param {() => T} compute
   * @returns {T}
   */
  cached(topic, key, compute) {
    let known = this.#cache.get(topic);
    if (!known) this.#cache.set(topic, (known = new Map()));
    if (!known.has(key)) known.set(key, compute());
    return known.get(key);
  }

  /**
   * What a selector matches. A fetched page has elements inside `noscript`, where a rendered
   * one has text, so those are left out.
   * @param {string} selector
   * @returns {Element[]}
   */
  select(selector) {
    return this.cached("select", selector, () =>
      this.own(withoutNoscript(this.doc.querySelectorAll(selector))),
    );
  }

  /** The page for a record's own fields, whose rules must not see its inner lists. @param {Element[]} elements */
  without(elements) {
    if (!elements.length) return this;
    const page = Object.assign(new Page(this.doc, this.url), { originals: this.originals });
    page.#apart = new Set([...this.#apart, ...elements]);
    page.#cache.clear();
    return page;
  }

  /** @template T @param {T[]} found Those of them that are not set apart. */
  own(found) {
    return this.#apart.size ? found.filter((each) => !this.isApart(each)) : found;
  }

  /** @param {unknown} found */
  isApart(found) {
    for (let e = found instanceof Element ? found : null; e; e = e.parentElement)
      if (this.#apart.has(e)) return true;
    return false;
  }

  /** The original of an element, if this page is a copy. @param {Element} element */
  live(element) {
    return this.originals?.get(element) ?? element;
  }

  /** @param {string} href */
  absolute(href) {
    return href.trim() ? (URL.parse(href.trim(), this.base)?.href ?? "") : "";
  }
}

/** @type {WeakMap<Document, Set<Element>>} */
const inNoscript = new WeakMap();

/** @param {NodeListOf<Element>} elements */
export function withoutNoscript(elements) {
  const all = [...elements];
  const doc = all[0]?.ownerDocument;
  if (!doc || doc === document) return all;
  if (!inNoscript.has(doc))
    inNoscript.set(
      doc,
      new Set(
        [...doc.getElementsByTagName("noscript")].flatMap((e) => [e, ...e.querySelectorAll("*")]),
      ),
    );
  const unread = inNoscript.get(doc);
  return unread?.size ? all.filter((e) => !unread.has(e)) : all;
}
