// The steps that a person records before pointing, and which of their values are arguments.

import { attempt, command } from "./api.js";
import { byId, fill, make } from "./dom.js";

export class Steps {
  /** The tab whose trace has them. */
  tab = "";
  /** The page that they led to. */
  url = "";
  /** @type {any[]} */
  events = [];
  /** By a step's `seq`. @type {Map<number, string>} */
  #names = new Map();

  /** @param {string} tab */
  async start(tab) {
    [this.tab, this.events] = [tab, []];
    this.draw();
    await attempt("trace", { tab, action: "start" });
  }

  async refresh() {
    const { traceEvents } = await command("trace", { tab: this.tab, action: "events" });
    this.events = traceEvents.filter((/** @type {any} */ event) => !event.error);
    this.draw();
  }

  async stop() {
    if (await attempt("trace", { tab: this.tab, action: "stop" })) await this.refresh();
    this.url = (await command("point", { tab: this.tab })).url;
  }

  /** @returns {Record<string, string>} */
  get args() {
    const marked = this.events.filter(({ seq }) => this.#names.has(seq));
    return Object.fromEntries(marked.map((event) => [this.#names.get(event.seq), valueIn(event)]));
  }

  draw() {
    fill(byId("steps"), ...this.events.map((event) => this.#item(event)));
  }

  /** @param {any} event */
  #item(event) {
    const { seq, action, name, key, url } = event;
    const [value, own] = [valueIn(event), this.#names.get(seq)];
    const what = [
      action,
      value && `“${value}”`,
      key ?? url,
      name && `${value || key ? "in " : ""}“${name}”`,
    ];
    /** @param {string | undefined} given */
    const rename = (given) => {
      const others = new Set([...this.#names].flatMap(([at, n]) => (at === seq ? [] : [n])));
      while (given && others.has(given)) given += "_2";
      if (given) this.#names.set(seq, given);
      else this.#names.delete(seq);
      this.draw();
    };
    const usual = name
      ?.toLowerCase()
      .match(/[a-z]+/g)
      ?.slice(0, 2)
      .join("_");
    const box = make("input", {
      type: "checkbox",
      checked: own && "",
      "data-key": `is ${seq}`,
      change: () => rename(own ? undefined : usual || (action === "select" ? "choice" : "word")),
    });
    const naming = make("input.grow", {
      value: own,
      "aria-label": "The argument’s name",
      "data-key": `name ${seq}`,
      change: ({ target }) => rename(target.value.trim()),
    });
    return make(
      "li",
      {},
      what.filter(Boolean).join(" "),
      value && make("p.row", {}, make("label", {}, box, "Make it an argument"), own && naming),
    );
  }
}

/** @param {any} event @returns {string} */
const valueIn = ({ action, text, value }) =>
  /^(fill|select)$/.test(action) ? (text ?? value) : "";
