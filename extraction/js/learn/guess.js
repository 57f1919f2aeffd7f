// Proposes example records for a page that nobody has given any for. induce.js does the rest.

/** @import { Ranked } from "./names/list_choice.js" */
/** @import { Example, Wanted } from "./names/types.js" */
import { declaresSubject } from "./names/metadata_clues.js";
import { describeListing, describeSubject } from "./names/field_names.js";
import { rankLists, worth } from "./names/list_choice.js";
import { Subject } from "./names/subject.js";
import { contentSize } from "./names/page_layout.js";
import { Page } from "../dom/page.js";
import { shownPage } from "../dom/rendered_page.js";

/** @typedef {{ many: boolean, count: number, examples: Example[] }} Candidate */

// A list with this share of the best one's merit might as well be the one that is meant.
const CLOSE = 0.75;
const LEAST_MERIT = 2;
const MOST_CANDIDATES = 4;
const OUTLINE_LENGTH = 1500;
const LONGEST_SHOWN = 120;

/**
 * @param {{ fields: Wanted[], many: boolean | null, text: string, query: string | null, shadows: boolean }} wish
 * @returns {{ examples: Example[], many: boolean, outline: Candidate[] }}
 *   No examples where nothing can be told with confidence; `outline` has what the page offers.
 */
export function guess(wish) {
  const page = shownPage(wish.shadows);
  const { fields } = wish;
  const lists = rankLists(page, wish);
  const listed = lists.flatMap(({ listing }) => (listing.isOfThings() ? listing.heads : []));
  const subject = new Subject(page, new Set(listed));
  const described = describeSubject(subject);
  const record = fields.length ? subject.record(fields) : described;

  const [best, next] = lists.filter(({ merit }) => merit >= LEAST_MERIT);
  const many = wish.many ?? Boolean(best && isListPage(page, best, record, wish));
  /** @type {Example[]} */
  let examples = [];
  if (many) {
    if (best && !(next?.merit > CLOSE * best.merit)) examples = best.listing.examples(best.matches);
  } else if (Object.keys(record).length > 0 && (fields.length || isData(record))) {
    examples = [record];
  }
  return { examples, many, outline: outlineOf(lists, described, many || !isData(described)) };
}

/** Every page has a title, and labels without one are those of a form. @param {Example} record */
function isData(record) {
  return Object.keys(record).length > ("title" in record ? 1 : 4);
}

/**
 * Whether a list is what the page is for, and not an addition to its subject.
 * @param {Page} page
 * @param {Ranked} list
 * @param {Example} record The page read as one record.
 * @param {{ fields: Wanted[], query: string | null }} wish
 */
function isListPage(page, { listing, matches }, record, { fields, query }) {
  const found = Object.keys(record).length;
  if (query) return true;
  if (fields.length && matches.length !== found) return matches.length > found;
  if (declaresSubject(page) || listing.isLabelled()) return false;
  // The more the page says of one subject, the more of it a list must fill.
  const isThin = fields.length ? found < 2 : !isData(record);
  return listing.size > (isThin ? 0.1 : found > 2 ? 0.6 : 0.4) * contentSize(page);
}

/**
 * @param {Ranked[]} lists
 * @param {Example} record
 * @param {boolean} listsFirst
 * @returns {Candidate[]}
 */
function outlineOf(lists, record, listsFirst) {
  const candidates = lists
    .filter(({ listing }) => worth(listing) >= LEAST_MERIT)
    .sort((a, b) => b.merit - a.merit || worth(b.listing) - worth(a.listing))
    .slice(0, MOST_CANDIDATES - 1)
    .map(({ listing }) => ({
      many: true,
      count: listing.heads.length,
      examples: listing.examples(describeListing(listing)).slice(0, 2),
    }));
  candidates.splice(listsFirst ? candidates.length : 0, 0, {
    many: false,
    count: 1,
    examples: [record],
  });
  let room = OUTLINE_LENGTH;
  return candidates.flatMap((candidate, at) => {
    const examples = shortened(candidate.examples, at < candidates.length - 1 ? room / 2 : room);
    if (!examples.length) return [];
    room -= JSON.stringify({ ...candidate, examples }).length;
    return [{ ...candidate, examples }];
  });
}

/** Whole fields are left out, as a value that is cut could not be sent back. @param {Example[]} examples @param {number} room */
function shortened(examples, room) {
  /** @type {string[]} */
  const kept = [];
  let left = room - JSON.stringify({ many: false, count: 1000, examples: [{}, {}] }).length;
  for (const name of new Set(examples.flatMap(Object.keys))) {
    const lengths = examples.map((record) => JSON.stringify(record[name] ?? "").length);
    const cost = lengths.reduce((sum, length) => sum + length + name.length + 6, 0);
    if (Math.max(...lengths) > LONGEST_SHOWN || cost > left) continue;
    left -= cost;
    kept.push(name);
  }
  return examples
    .map((record) =>
      Object.fromEntries(Object.entries(record).filter(([name]) => kept.includes(name))),
    )
    .filter((record) => Object.keys(record).length);
}
