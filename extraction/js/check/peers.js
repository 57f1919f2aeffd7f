// Tells a value from its neighbours where nothing but its position names it.
//
// If one of several like items is left out, the next moves into its place. So the items are lined up
// with those of the taught page, by their shapes and the words that they share.

/** A lining-up counts only if it is this much better than any that puts the value elsewhere. */
const LEAD = 0.25;

/** @type {[string, RegExp][]} */
const SHAPES = [
  ["money", /\p{Sc} ?\d|\d ?\p{Sc}/u],
  ["date", /\d{4}[-/.年]\d|\d[-/.]\d\d?[-/.]\d|\p{L}{3}\.?,? (\d\d?, )?\d{4}$| ago$/u],
  ["address", /@|:\/\/|^www\./],
  ["number", /^[^\p{L}]+$/u],
  ["count", /^\W?\d/],
  ["code", /\d/],
  ["prose", /.{60}/],
];

/** What an item looks like, without its text. @param {string} kind Its tag and classes. @param {string} text */
export function digestOf(kind, text) {
  const shape = SHAPES.find(([, form]) => form.test(text))?.[0] ?? "words";
  const words = text.toLowerCase().match(/\p{sc=Han}|\p{L}{2,}/gu) ?? [];
  return [hash(kind), shape, ...words.slice(0, 6).map((w) => hash(w.replace(/s$/, "")))].join(" ");
}

/** Short enough not to give the text away. @param {string} text */
export function hash(text) {
  let sum = 0;
  for (const char of text) sum = (sum * 131 + (char.codePointAt(0) ?? 0)) % 46649;
  return sum.toString(36);
}

/** @param {string} one @param {string} other */
function likeness(one, other) {
  const [[kind, shape, ...words], [theirKind, theirShape, ...theirs]] = [one, other].map((digest) =>
    digest.split(" "),
  );
  const shared = words.filter((word) => theirs.includes(word)).length;
  return (
    Number(kind === theirKind) / 2 +
    Number(shape === theirShape) / 2 +
    (shared && 0.25 + shared / Math.max(words.length, theirs.length) / 2)
  );
}

/** The likeness of the best lining-up that keeps the order. @param {string[]} taught @param {string[]} found */
function bestFit(taught, found) {
  let row = Array(found.length + 1).fill(0);
  for (const one of taught) {
    const next = [0];
    for (const [at, other] of found.entries())
      next.push(Math.max(next[at], row[at + 1], row[at] + likeness(one, other)));
    row = next;
  }
  return row[found.length];
}

/**
 * Whether `found[at]` is the item that `taught[place]` was.
 * @param {string[]} taught @param {number} place @param {string[]} found @param {number} at
 */
export function holdsItsPlace(taught, place, found, at) {
  const own = likeness(taught[place], found[at]);
  if (found.length === taught.length)
    return !taught.some((other) => likeness(other, found[at]) >= own + 2 * LEAD);
  /** @param {number} index */
  const pairedWith = (index) =>
    bestFit(taught.slice(0, place), found.slice(0, index)) +
    likeness(taught[place], found[index]) +
    bestFit(taught.slice(place + 1), found.slice(index + 1));
  const others = found.flatMap((_, index) => (index === at ? [] : [pairedWith(index)]));
  const rival = Math.max(bestFit(taught.toSpliced(place, 1), found), ...others);
  // An item is far more often added at the end than before the value, but any may be left out.
  return pairedWith(at) - rival >= (found.length > taught.length ? 0 : LEAD);
}
