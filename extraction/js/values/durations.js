// Rewrites a length of time, such as "1 h 20 min", in the unit that a field was taught with.

/** @type {[RegExp, number][]} Each unit's spellings, and its seconds. */
const UNITS = [
  [/^(h|hrs?|hours?|std|stunden?|heures?|horas?|ore|uur|ч|小时|小時|時間|시간)$/iu, 3600],
  [/^(m|min|mins|minute[ns]?|minut[oi]s?|мин|分钟|分鐘|分|분)$/iu, 60],
  [/^(s|sec|secs|seconds?|sek|秒|초)$/iu, 1],
];
const PART = /(\d+(?:[.,]\d{1,2})?) ?(\p{L}+)\.?/gu;
const RUN =
  /(?<![\d.,\/\u2013-] ?)\d+(?:[.,]\d{1,2})? ?\p{L}+\.?(?:,? ?(?:and )?\d+ ?\p{L}+\.?){0,2}/gu;

/** @param {string} word */
function secondsIn(word) {
  return UNITS.find(([spelling]) => spelling.test(word))?.[1];
}

/**
 * @param {string} text
 * @param {string} unit The start of the taught unit. With any but a unit of time, nothing changes.
 * @param {string} spelling How the result spells it, if not as `unit`.
 * @param {string} [decimal] The page's decimal mark.
 */
export function inTimeUnit(text, unit, spelling, decimal) {
  const seconds = secondsIn(
    { hou: "h", stu: "h", heu: "h", hor: "h", 小: "h", 時: "h" }[unit] ?? unit,
  );
  if (!seconds) return text;
  return text.replace(RUN, (run) => {
    const parts = [...run.matchAll(PART)].map(([, count, word]) => ({
      count: Number(count.replace(",", ".")),
      each: secondsIn(word) ?? NaN,
    }));
    const descends = parts.every(({ each }, at) => each < (parts[at - 1]?.each ?? Infinity));
    const value = parts.reduce((sum, { count, each }) => sum + count * each, 0) / seconds;
    const isExact = Number(value.toFixed(2)) === value;
    return descends && isExact && parts.some(({ each }) => each !== seconds)
      ? `${String(value).replace(".", decimal || ".")} ${spelling || unit}`
      : run;
  });
}
