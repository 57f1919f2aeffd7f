// The words and signs beside an amount that say what it measures.

/** By kind. In each line, the first spelling is the name and the others mean the same. */
const SPELLINGS = {
  currency: `$ us$ usd; € eur euro euros; £ gbp; ¥ ￥ jpy cny rmb 円 元; cad ca$ c$; aud au$ a$; nzd nz$;
    hkd hk$; sgd s$; twd nt$; mxn mx$; brl r$; chf; ₹ inr rs; ₩ krw 원; ₽ rub руб; pln zł; czk kč;
    kr; sek; nok; dkk; huf ft; ₺ try; ₪ ils; ₴ uah грн; ฿ thb; ₫ vnd; ₱ php; ¢ cents pence; btc ₿`,
  unit: `% percent; mg; g gram grams 克; kg kgs 千克 公斤; t tonnes tons; lb lbs pounds; oz; 斤; mm;
    cm 厘米; m metres meters 米; km 公里; inch inches; feet; mi miles; ml; cl; l litre litres liter;
    gal; kb; mb mib; gb gib; tb tib; kw; hp ps bhp; kwh; wh; mah; mhz; ghz; °c ℃; °f ℉; m² m2 sqm ㎡;
    ft² sqft; acres; ha; mph; km/h kmh; kcal; kj; thousand thousands; million millions; billion billions`,
  period: `hour hours hr hrs hourly std 小时; day days daily tag 天 日; night nights nightly nacht 晚;
    week weeks wk pw weekly woche 周; month months mo pcm monthly monat mois mes 月;
    year years yr pa annum yearly annually jahr an año 年; person pp; each ea`,
  sign: "▼ ▾ ↓ ⬇ −; ▲ ▴ ↑ ⬆; cr; dr; °n °e; °s °w",
  qualifier: `from ab dès desde от starting 起; to bis max; approx about ca ~ ≈; < ≤ under; > ≥ + over 以上;
    was rrp msrp uvp statt 原价; save off`,
};
/** Ends a currency that a style sheet adds, and that a fetched page therefore lacks. */
export const DRAWN = "drawn";
const CONNECTORS = new Set("/ per a pro par por up at sq . , : ( )".split(" "));

/** @type {Map<string, string>} */
const MEASURES = new Map(
  Object.entries(SPELLINGS).flatMap(([kind, lines]) =>
    lines.split(";").flatMap((line) => {
      const words = line.trim().split(/\s+/);
      return words.map((word) => /** @type {const} */ ([word, `${kind}:${words[0]}`]));
    }),
  ),
);
const TOKEN =
  /km\/h|[a-z]{0,2}\$|°[cf]|° ?[nsew]\b|[a-z]{1,2}[²2]\b|[\p{sc=Latin}\p{sc=Cyrillic}]+²?|\p{sc=Han}+|\d+|\S/giu;

/** @param {string} token */
function measureOf(token) {
  // A capital letter alone is a size or a grade.
  return /^[A-Z]$/.test(token) ? undefined : MEASURES.get(token.toLowerCase().replace(" ", ""));
}

/**
 * The measures in the run of them that a text begins with, and whether that run is all of it.
 * @param {string[]} tokens
 */
function runOf(tokens) {
  const end = tokens.findIndex(
    (token) => !measureOf(token) && !CONNECTORS.has(token.toLowerCase()),
  );
  const measures = (end < 0 ? tokens : tokens.slice(0, end)).flatMap((t) => measureOf(t) ?? []);
  return { measures, isAll: end < 0 };
}

/**
 * @param {string} own The text on one side of an amount, in its element.
 * @param {string} adjacent The text next to that, which counts if it has nothing but measures.
 * @param {boolean} isBefore
 */
export function measuresBeside(own, adjacent, isBefore) {
  const [near, far] = [own, adjacent].map((text) => {
    // A sign that stands before the next number is that one's.
    const tokens = (isBefore ? text : text.replace(/[▲▼▴▾↑↓−] ?\d.*/s, "0")).match(TOKEN) ?? [];
    return runOf(isBefore ? tokens.toReversed() : tokens);
  });
  const found = [...near.measures, ...(near.isAll && far.isAll ? far.measures : [])];
  // "To" after an amount begins a range, and "from" a sentence. Units never come first.
  return found.filter((measure) =>
    isBefore ? !/^(unit|period):/.test(measure) : !/^qualifier:(to|was|approx)/.test(measure),
  );
}

/** The measures that a text begins with. @param {string} text */
export function leadingMeasures(text) {
  return runOf(text.match(TOKEN) ?? []).measures;
}

/** Every measure that a label names, as "Weight (kg)" does. @param {string} label */
export function measuresIn(label) {
  return (label.match(TOKEN) ?? []).flatMap((token) => measureOf(token) ?? []);
}

/** Whether a bare number stands where there was money. @param {string[]} taught @param {string[]} found */
export function lacksCurrency(taught, found) {
  const isCurrency = (/** @type {string} */ measure) => measure.startsWith("currency");
  return taught.some((m) => isCurrency(m) && !m.endsWith(DRAWN)) && !found.some(isCurrency);
}

/**
 * Whether an amount measures something else than the taught one did.
 * @param {string[]} taught @param {string[]} found
 */
export function measuresDiffer(taught, found) {
  /** @param {string[]} measures @param {string} kind */
  const has = (measures, kind) => measures.some((measure) => measure.startsWith(kind));
  return found.some(
    (measure) =>
      !taught.includes(measure) &&
      (has(taught, "sign") || measure !== "sign:▲") &&
      (has(taught, "currency") || !measure.startsWith("currency")),
  );
}
