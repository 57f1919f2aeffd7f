// One member: its status, its history, its recipe and its versions.

import { STATES, badge, card, duration, make, moment } from "./dom.js";
import { recipeInWords } from "./recipe.js";
import { CAUSES, versionList } from "./versions.js";

/** @typedef {(label: string, method: string, params: object) => HTMLElement} Action */
/** @typedef {{ at: string, ok: boolean, ms: number, version: number }} Run */

/** @param {any} shown What `member_show` gave. @param {Action} action */
export function memberHead({ members: [member], versions, problems }, action) {
  const { id, name, pinned, status, merged_into: mergedInto } = member;
  const title = make(
    "div.row",
    {},
    make("h1", {}, name ?? id),
    badge(status),
    pinned && badge("pinned"),
    make("span.grow"),
    status === "dead" && action("Revive", "member_revive", { id }),
    action(pinned ? "Unpin" : "Pin", "member_pin", { id, pinned: !pinned }),
  );
  const merged = mergedInto && `Merged into ${mergedInto}`;
  const about = [name && id, member.pattern, member.description, merged];
  const inUse = versions.find((/** @type {any} */ each) => each.version === member.version);
  const news = `${CAUSES.repaired}, on ${inUse && moment(inUse.created)}. Versions, below, shows what changed.`;
  return [
    make(
      "div",
      {},
      title,
      make("p.quiet", {}, about.filter(Boolean).join(" · ")),
      make("p", {}, STATES[status], pinned && ` ${STATES.pinned}`),
    ),
    inUse?.cause === "repaired" && make("p.card.news", {}, news),
    ...problems.map((/** @type {any} */ problem) => make("p.card.bad", {}, problem.error)),
  ];
}

/** @param {any} shown What `member_show` gave. @param {Action} action */
export async function memberDetails(
  { members: [member], history, versions, recipe, file },
  action,
) {
  const fields = member.fields.join(", ") || "it declares none";
  const code = [
    make("p", {}, `This ${member.kind} has no recipe. `, make("code", {}, file)),
    make("p", {}, `Its fields: ${fields}.`),
  ];
  return [
    versions.length > 0 && card("Versions", await versionList(member, versions, action)),
    card("History", facts(member, history), ...chart(history)),
    card("Recipe", ...(recipe ? [recipeInWords(recipe)] : code)),
  ];
}

/** @param {any} member @param {Run[]} history */
function facts(member, history) {
  const times = history.flatMap((run) => (run.ok ? [run.ms] : [])).sort((a, b) => a - b);
  const listed = {
    Successes: member.success_count.toLocaleString(),
    Failures: member.fail_count.toLocaleString(),
    "Median time": times.length ? duration(times[times.length >> 1]) : "–",
    "Last success": member.last_success ? moment(member.last_success) : "–",
  };
  const pairs = Object.entries(listed).map(([name, value]) =>
    make("div", {}, make("dt", {}, name), make("dd", {}, value)),
  );
  return make("dl.facts", {}, ...pairs);
}

/** @param {Run[]} history */
function chart(history) {
  if (!history.length) return [make("p.quiet", {}, "No run has been recorded yet.")];
  const longest = Math.max(1, ...history.map((run) => run.ms));
  const bars = history.map(({ at, ok, ms, version }) => {
    const title = `${ok ? "Succeeded" : "Failed"} in ${duration(ms)}, version ${version}, ${moment(at)}`;
    const bar = make(ok ? "i" : "i.bad", { title });
    // Scaled by the square root, or one slow run would flatten all the others.
    bar.style.height = `${Math.round(100 * Math.sqrt(ms / longest))}%`;
    return bar;
  });
  const failed = history.filter((run) => !run.ok).length;
  const caption = `The last ${history.length} runs, of which ${failed} failed. The slowest took ${duration(longest)}.`;
  return [make("div.chart", { "aria-hidden": "true" }, ...bars), make("p.quiet", {}, caption)];
}
