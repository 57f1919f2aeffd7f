// The Watches view: each watch with its runs' changes, and each run of a crawl.

import { attempt, command, poll } from "./api.js";
import { badge, button, byId, counted, fill, folded, make, moment } from "./dom.js";
import { explained } from "./errors.js";
import { recordTable, shown, table } from "./records.js";

const RUNS_SHOWN = 30;

/** By a watch's name: its runs, and the `seq` that they are up to. @type {Map<string, { seq: number, runs: any[] }>} */
const known = new Map();

export const showWatches = poll(byId("watches-view"), 3000, async () => {
  const items = [];
  for (const watch of (await command("watch_list")).watches) {
    const { name, last_run: last } = watch;
    if (last && known.get(name)?.seq !== last.seq)
      known.set(name, { seq: last.seq, runs: (await command("watch_changes", { name })).runs });
    items.push(watchItem(watch, (last && known.get(name)?.runs) ?? []));
  }
  fill(byId("watches"), ...orElse(items, "There are no watches."));
  const { batches } = await command("activity", { limit: 1 });
  const crawls = batches.filter((/** @type {any} */ { kind }) => kind === "crawl").map(crawlItem);
  fill(byId("crawls"), ...orElse(crawls, "No crawl has run since the daemon started."));
});

/** @param {HTMLElement[]} items @param {string} remark */
const orElse = (items, remark) => (items.length ? items : [make("li.quiet", {}, remark)]);

/** @param {string} id */
const callsLink = (id) =>
  make(
    "a",
    { href: `#activity/${encodeURIComponent(`batch ${id}`)}`, "data-key": id },
    "Its calls",
  );

/** @param {any} watch @param {any[]} runs */
function watchItem({ name, request, last_run: last, next_run: next, failures, unsent }, runs) {
  const state = !last ? "not run yet" : last.reason ? "could not tell" : "watching";
  const facts = [
    request.target?.url ?? request.member,
    `Next run: ${moment(next)}`,
    failures > 0 && `${counted(failures, "run")} in a row could not tell`,
    unsent > 0 && `${counted(unsent, "notice")} not yet sent`,
    runs.length > RUNS_SHOWN && `The last ${RUNS_SHOWN} of ${runs.length} runs`,
  ];
  const run = () => attempt("watch_run", { name }).then(showWatches);
  return make(
    "li.card",
    {},
    make(
      "div.row",
      {},
      make("h2.grow", {}, name),
      badge(!last ? "" : last.reason ? "fail" : "success", state),
      callsLink(`watch ${name}`),
      button("Run now", run, name),
    ),
    make("p.quiet", {}, facts.filter(Boolean).join(" · ")),
    ...runs.slice(-RUNS_SHOWN).toReversed().map(runItem),
  );
}

/** @param {any} run */
function runItem({ name, seq, at, added, removed, changed, reason, error, note }) {
  const counts = Object.entries({ added, removed, changed }).filter(([, own]) => own.length);
  const found = counts.map(([word, own]) => `${own.length} ${word}`).join(", ");
  const line = `${moment(at)}: ${[found, reason && "could not tell"].filter(Boolean).join("; ") || "no change"}`;
  if (!(found || reason)) return make("p.quiet", {}, line);
  const differences = changed.flatMap((/** @type {any} */ { before, after }) =>
    Object.keys(after)
      .filter((field) => shown(before[field]) !== shown(after[field]))
      .map((field) => [
        shown(Object.values(after)[0]),
        field,
        shown(before[field]),
        shown(after[field]),
      ]),
  );
  return folded(
    `run ${name} ${seq}`,
    line,
    reason && make("p.bad", {}, explained(reason, error ?? note ?? "")),
    ...Object.entries({ Added: added, Removed: removed }).flatMap(([word, own]) =>
      own.length ? [make("p", {}, word), recordTable(word, own)] : [],
    ),
    differences.length > 0 && table("Changed", ["Record", "Field", "Before", "After"], differences),
  );
}

/** @param {any} crawl */
function crawlItem({ id, name, at, last, successes, failures, summary }) {
  const isActive = Date.now() - Date.parse(last) < 60_000;
  const unended = isActive ? "running" : "no longer heard from";
  const ending = summary?.interrupted
    ? "interrupted"
    : summary?.complete
      ? "complete"
      : "not complete";
  const facts = [
    `Began ${moment(at)}`,
    `This run: ${counted(successes, "call")} succeeded, ${failures} failed`,
    summary && `All runs: ${counted(summary.visited, "page")} visited, ${summary.pending} to go`,
  ];
  /** @param {string} title @param {any[]} groups */
  const listed = (title, groups = []) =>
    groups.map(({ reason, count, urls }) =>
      folded(
        `${title} ${id} ${reason}`,
        `${title}: ${count}, for ${reason.replaceAll("_", " ")}`,
        make("pre", {}, urls.join("\n")),
      ),
    );
  return make(
    "li.card",
    {},
    make(
      "div.row",
      {},
      make("h2.grow", {}, name),
      badge(summary?.complete ? "success" : "", summary ? ending : unended),
      callsLink(id),
    ),
    make("p.quiet", {}, facts.filter(Boolean).join(" · ")),
    ...(summary?.warnings ?? []).map((/** @type {string} */ text) => make("p.doubt", {}, text)),
    ...listed("Failed", summary?.failures),
    ...listed("Left out", summary?.left_out),
  );
}
