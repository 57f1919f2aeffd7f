// Finds a list's title, link and description columns by their position and markup.

/** @import { ListColumn } from "./columns.js" */
import { Page } from "../../dom/page.js";
import { overlap, share } from "./columns.js";
import { visibleTextOf } from "./page_layout.js";
import { nameFit, termOf } from "../vocabulary.js";

const HEADINGS = "h1, h2, h3, h4, h5, h6, dt, [role=heading]";
const LEAST_TITLE_SCORE = 0.2;
const LONGEST_TITLE = 200;
const PROSE_LENGTH = 40;
// A sentence, unlike a name, has words that begin in lower case, or is in a script without case.
const SENTENCE = / \p{Ll}.* \p{Ll}|\p{Lo}{8}/u;
const URL_LIKE = /^(https?:|www\.)\S+$|^[\w-]+(\.[\w-]+)*\.[a-z]{2,3}(\/\S*)?$|›/;

/**
 * The column that names each record: its heading, or else its main link or first text.
 * @param {Page} page
 * @param {ListColumn[]} columns
 */
export function titleAmong(page, columns) {
  const worded = columns
    .filter((c) => c.form === "text" && !c.sort && c.coverage >= 0.5 && c.variety > 0.4)
    .filter((c) => share(c, ({ text }) => /\p{L}/u.test(text)) > 0.5);
  const first = worded.find(({ isWhole }) => isWhole);
  const rated = worded
    // In a table with headers, a link far to the right is just another column.
    .filter((column) => !column.header || column.header === first?.header)
    .map((column) => {
      const heading = share(column, ({ element }) => Boolean(element.closest(HEADINGS)));
      const link = share(column, ({ element, text }) => {
        const a = element.closest("a[href]") ?? element.querySelector("a[href]");
        return Boolean(a && visibleTextOf(page, a).length >= 0.8 * text.length);
      });
      const bold = share(column, ({ element }) => element.matches("b, strong"));
      const named = Math.max(0, ...column.names.map((name) => nameFit("title", name)));
      const signals = heading + 0.7 * (link + named) + 0.4 * bold + (column === first ? 0.35 : 0);
      const size =
        column.length > LONGEST_TITLE ? 0.4 : 0.6 + 0.4 * Math.min(column.length / 30, 1);
      const penalties = [
        named < 0.4 && isNamedOtherwise(column, /^(title|url|text|)$/) ? 0.5 : 1,
        column.isWhole ? 1 : heading > 0.5 ? 0.8 : 0.3,
        column.labels.length && !column.header ? 0.3 : 1,
        1 - 0.5 * share(column, ({ text }) => URL_LIKE.test(text)),
      ];
      const score = signals * size * column.coverage * Math.sqrt(column.variety);
      return { column, score: penalties.reduce((a, b) => a * b, score) };
    })
    .sort((a, b) => b.score - a.score);
  return rated[0]?.score >= LEAST_TITLE_SCORE ? rated[0].column : undefined;
}

/**
 * The column of the title's link, or else the only link column that varies between records.
 * @param {ListColumn[]} columns
 * @param {ListColumn} [title]
 */
export function linkAmong(columns, title) {
  const links = columns.filter((c) => c.form === "link" && c.coverage >= 0.5 && c.variety > 0.6);
  /** @param {Element} link @param {Element} [words] */
  const touches = (link, words) => Boolean(words && (link.contains(words) || words.contains(link)));
  const titled = links.find(
    (column) =>
      share(column, ({ element }, row) => touches(element, title?.cells[row]?.element)) > 0.5,
  );
  return titled ?? (links.length === 1 ? links[0] : undefined);
}

/**
 * The longest running text beside the title.
 * @param {ListColumn[]} texts
 * @param {ListColumn} [title]
 */
export function proseAmong(texts, title) {
  /** @param {ListColumn["filled"][0]} cell A short line around a time or links is a byline. */
  const isProse = ({ text, element }) =>
    /\S \S+ \S+ \S|\p{Lo}{8}/u.test(text) &&
    (text.length >= PROSE_LENGTH || SENTENCE.test(text)) &&
    (text.length > 3 * PROSE_LENGTH || !element.querySelector("[datetime], a ~ a"));
  return texts
    .filter((c) => c !== title && !c.labels.length && !c.header && !(title && overlap(c, title)))
    .filter((c) => c.coverage >= 0.3 && c.variety > 0.6 && share(c, isProse) > 0.5)
    .filter((c) => c.length >= PROSE_LENGTH || c.filled[0].element.matches("p, dd"))
    .filter((c) => !isNamedOtherwise(c, /^(description|text|)$/))
    .sort((a, b) => b.length * b.coverage - a.length * a.coverage)[0];
}

/** @param {ListColumn} column @param {RegExp} meanings The meanings that the column's names may have. */
function isNamedOtherwise({ names }, meanings) {
  return names.some((name) => !meanings.test(termOf(name).meaning));
}
