// What a person has pointed at, and the request that it comes to.

/**
 * @typedef {{ type: string, value: any, name: string }} Option
 * @typedef {{ name: string, type: string }} Field
 * @typedef {{ element: string, options: Option[] }} Pick With no options, the page has no such value.
 * @typedef {{ url: string, picks: Map<Field, Pick> }} Example
 */

export class Lesson {
  isList = true;
  /** @type {Field[]} */
  fields = [];
  /** @type {Example[]} */
  examples = [];

  get urls() {
    return [...new Set(this.examples.map(({ url }) => url))];
  }

  /** @param {string} url */
  on(url) {
    return this.examples.filter((example) => example.url === url);
  }

  /** @param {Field} field */
  picksOf(field) {
    return this.examples.flatMap(({ picks }) => picks.get(field) ?? []);
  }

  /** The types that all of its values can have. @param {Field} field */
  typesOf(field) {
    const [first, ...others] = this.picksOf(field).filter(({ options }) => options.length);
    return (first?.options ?? [])
      .map(({ type }) => type)
      .filter((type) => others.every(({ options }) => options.some((o) => o.type === type)));
  }

  /** A name that no other field has. @param {string} wanted @param {Field} [own] */
  freeName(wanted, own) {
    let name = wanted;
    for (let n = 2; this.fields.some((f) => f !== own && f.name === name); n++)
      name = `${wanted}_${n}`;
    return name;
  }

  /**
   * @param {any} reply Of `point`.
   * @param {Field} [field] The one that is being corrected. Otherwise the value is a new field.
   */
  take({ url, pointed, marks }, field) {
    const rowOf = new Map(marks.map((/** @type {any} */ mark) => [mark.element, mark.row]));
    const here = this.on(url);
    const inRow = here.find(({ picks }) =>
      picks
        .values()
        .some(({ element }) => pointed.row !== null && rowOf.get(element) === pointed.row),
    );
    // Outside all rows, a new field shows that a row is wider, and a known one that there are more.
    const isFirst = !this.isList || (pointed.row === null && !field);
    const example = (isFirst ? here[0] : inRow) ?? this.#newExample(url);
    if (!field) {
      const [{ name, type }] = pointed.values;
      this.fields.push((field = { name: this.freeName(name), type }));
    }
    example.picks.set(field, { element: pointed.element, options: pointed.values });
  }

  /**
   * An example needs some value, so one is taken from what the preview has read.
   * @param {Field} field @param {string} url @param {Record<string, any>} record
   */
  markAbsent(field, url, record) {
    const { picks } = this.on(url)[0] ?? this.#newExample(url);
    picks.set(field, { element: "", options: [] });
    const other = this.fields.find((each) => !picks.has(each) && record[each.name] != null);
    if (other && !picks.values().some(({ options }) => options.length))
      picks.set(other, { element: "", options: [{ ...other, value: record[other.name] }] });
  }

  /** @param {Field} field */
  remove(field) {
    this.fields = this.fields.filter((other) => other !== field);
    for (const { picks } of this.examples) picks.delete(field);
    this.examples = this.examples.filter(({ picks }) =>
      picks.values().some((p) => p.options.length),
    );
  }

  /** @param {boolean} isList */
  reshape(isList) {
    this.isList = isList;
    for (const [first, ...others] of isList ? [] : this.urls.map((url) => this.on(url))) {
      first.picks = new Map([...others, first].flatMap(({ picks }) => [...picks]));
      this.examples = this.examples.filter((example) => !others.includes(example));
    }
  }

  /** The examples of a page, as a request has them. @param {string} url */
  records(url) {
    return this.on(url).map(({ picks }) =>
      Object.fromEntries(
        [...picks].map(([field, pick]) => [field.name, optionOf(field, pick)?.value ?? null]),
      ),
    );
  }

  request() {
    return {
      target: { url: this.urls[0] },
      fields: this.fields.map(({ name }) => name),
      many: this.isList,
      example_pages: this.urls.map((url) => ({ url, examples: this.records(url) })),
    };
  }

  /** @param {string} url @returns {Example} */
  #newExample(url) {
    this.examples.push({ url, picks: new Map() });
    return this.examples[this.examples.length - 1];
  }
}

/** @param {Field} field @param {Pick} pick */
export const optionOf = (field, { options }) => options.find(({ type }) => type === field.type);
