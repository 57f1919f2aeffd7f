// A document, live or fetched, with what has been worked out about it during one reading.

export class Page {
  /** @type {Map<unknown, Map<unknown, any>>} */
  #memory = new Map();
  /** @type {WeakMap<Element, Element> | undefined} */
  originals;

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
   * @param {() => T} work
   * @returns {T}
   */
  remember(topic, key, work) {
    let known = this.#memory.get(topic);
    if (!known) this.#memory.set(topic, (known = new Map()));
    if (!known.has(key)) known.set(key, work());
    return known.get(key);
  }

  /**
   * What a selector matches. A fetched page has elements inside `noscript`, where a rendered
   * one has text, so those are left out.
   * @param {string} selector
   * @returns {Element[]}
   */
  select(selector) {
    return this.remember("select", selector, () => shown(this.doc.querySelectorAll(selector)));
  }

  /** The element that is on the screen, if this page is a copy. @param {Element} element */
  live(element) {
    return this.originals?.get(element) ?? element;
  }

  /** @param {string} href */
  absolute(href) {
    return href.trim() ? (URL.parse(href.trim(), this.base)?.href ?? "") : "";
  }
}

/** @param {NodeListOf<Element>} elements */
export function shown(elements) {
  const all = [...elements];
  return all[0]?.ownerDocument === document ? all : all.filter((e) => !e.closest("noscript"));
}
