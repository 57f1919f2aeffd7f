// What a page of results says that it has searched for.

/** @import { Scope } from "../read/types.js" */
import { Page } from "../dom/page.js";
import { fold, isStruckOrHidden, linesOf, oneLine, textBeside } from "../dom/text.js";
import { RESULTS_FOR, REWORDED } from "./phrases.js";

const TEXTS_READ = 25;
const QUOTED = /["“„«「]([^"“”„«»「」]{3,40})["”“»」]/gu;

/**
 * @param {Page} page @param {string} query @param {Scope} [first] The first record.
 * @returns {{ echoes: boolean, reworded: string }} Whether it repeats the query, and any line that says that it used another.
 */
export function searchFactsOf(page, query, first) {
  const head = first?.roots?.[0];
  const lines = new Set([
    page.doc.title,
    ...page
      .select("h1")
      .slice(0, 2)
      .map((e) => oneLine(linesOf(e, isStruckOrHidden))),
  ]);
  let node = head && textBeside(head, "previous");
  for (let count = 0; node && count < TEXTS_READ; count++, node = textBeside(node, "previous")) {
    const block = node.parentElement?.closest("p, div, h2, h3, li");
    const isLine = block && !block.contains(head ?? null) && (block.textContent ?? "").length < 400;
    lines.add(oneLine(isLine ? linesOf(block, isStruckOrHidden) : node.data.slice(0, 400)));
  }
  const plain = (/** @type {string} */ text) =>
    fold(text)
      .toLowerCase()
      .replace(/[^\p{L}\d]/gu, "");
  /** A word may be written as two, but does not begin in the middle of one and end in the next. @param {string} text */
  const hasQuery = (text) => {
    const words = text.split(/\s+/).map(plain);
    return query
      .split(/\s+/)
      .map(plain)
      .every((term) =>
        words.some((word, at) => word.includes(term) || words.slice(at).join("").startsWith(term)),
      );
  };
  const boxes = page
    .select("input:not([type=hidden])")
    .map((e) => /** @type {HTMLInputElement} */ (page.live(e)).value);
  const hit = head ? linesOf(head) : "";
  const unasked = hasQuery(hit) ? "" : plain(hit);
  /** Whether it quotes a term that the first result has, in place of the query. @param {string} line */
  const quotesAnother = (line) =>
    [...line.matchAll(QUOTED)].some(([, term]) => plain(term) && unasked.includes(plain(term)));
  const reworded = [...lines].find((line) => {
    const said = RESULTS_FOR.exec(line)?.[1];
    return (
      REWORDED.test(line) ||
      quotesAnother(line) ||
      (said && !hasQuery(said) && !/^(your|the|this|all)\b/i.test(said))
    );
  });
  return { echoes: [...lines, ...boxes].some(hasQuery), reworded: reworded?.slice(0, 120) ?? "" };
}
