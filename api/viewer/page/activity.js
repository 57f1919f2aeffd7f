// The Activity view: the daemon's calls for data, each with its outcome and its path.

import { command, poll } from "./api.js";
import {
  badge,
  button,
  byId,
  counted,
  duration,
  fill,
  folded,
  make,
  memberLink,
  moment,
} from "./dom.js";
import { explained } from "./errors.js";

/** @type {Record<string, (detail: any) => string>} */
const STEPS = {
  browser_connected: () => "Connected to the browser",
  exploring: () => "Explored the page",
  model_step: ({ tool }) => `The model called ${tool}`,
  self_test: ({ route }) => `Tested the ${route} route`,
  repairing: ({ member }) => `Repair of ${member}`,
  member_saved: ({ version }) => `Saved version ${version}`,
  member_status: ({ status }) => `The member is now ${status}`,
  paging: ({ pages }) => `Read ${counted(pages, "page")}`,
  site_paused: ({ seconds }) => `Paused the site for ${seconds} s`,
};

const FILTERS = ["outcome", "member", "batch"];

/** @type {Record<string, string>} */
let wanted = {};
/** For each page that was turned, the `seq` before which it begins. @type {number[]} */
let turned = [];

/** @param {string} subject An outcome, or `batch ID`. */
export function showActivity(subject) {
  if (subject) {
    const isBatch = subject.startsWith("batch ");
    [wanted, turned] = [isBatch ? { batch: subject.slice(6) } : { outcome: subject }, []];
  }
  refresh();
}

const refresh = poll(byId("activity-view"), 1000, async () => {
  const reply = await command("activity", { ...wanted, before: turned.at(-1) });
  const { calls, since, successes, failures, forgotten, matching, older } = reply;
  const tally = `${counted(successes + failures, "call")} and ${counted(failures, "failure")}`;
  byId("tally").textContent = `${tally} since the daemon started. The latest are first.`;
  /** @type {Map<string, string>} */
  const batches = new Map(
    reply.batches.map((/** @type {any} */ b) => [b.id, `${b.kind} ${b.name}, ${moment(b.at)}`]),
  );
  drawFilter(
    "member",
    reply.member_ids.map((/** @type {string} */ id) => [id, id]),
  );
  drawFilter("batch", [...batches]);
  byId("by-outcome").value = wanted.outcome ?? "";
  fill(byId("calls"), ...calls.map((/** @type {any} */ call) => callItem(call, batches)));
  const lost = `${counted(forgotten.successes, "older success", "older successes")} and ${counted(forgotten.failures, "older failure")} are no longer kept.`;
  const end = `The record ends here. It began when the daemon started, on ${moment(since)}.`;
  const place = calls.length
    ? `${matching - older - calls.length + 1}–${matching - older} of ${matching}.`
    : "No call fits.";
  fill(
    byId("call-pages"),
    turned.length > 0 && button("Newer", () => (turned.pop(), refresh())),
    older > 0 && button("Older", () => (turned.push(calls.at(-1).seq), refresh())),
    make(
      "span.quiet",
      {},
      place,
      !older && ` ${end}`,
      forgotten.successes + forgotten.failures > 0 && ` ${lost}`,
    ),
  );
});

/** @param {string} name @param {string[][]} options Each value and label. */
function drawFilter(name, options) {
  const list = byId(`by-${name}`);
  fill(
    list,
    ...[["", "All"], ...options].map(([value, label]) => make("option", { value }, label)),
  );
  list.value = wanted[name] ?? "";
}

/** @param {any} call @param {Map<string, string>} batches */
function callItem(call, batches) {
  const { seq, status, reason, member, records, ms, debug, doubts = [], path = [] } = call;
  const subject = [call.url ?? member ?? "A request", call.query && `“${call.query}”`];
  const count = records >= 0 && `${counted(records, "record")}${call.complete ? "" : ", not all,"}`;
  const facts = [
    moment(call.at),
    batches.get(call.batch),
    [count, ms >= 0 && duration(ms)].filter(Boolean).join(" in "),
  ];
  const actors = path.map((/** @type {any} */ each) =>
    make(
      "li",
      {},
      make(
        "span",
        { title: counted(each.messages, "message") },
        each.actor,
        make("small", {}, duration(each.ms)),
      ),
    ),
  );
  const steps = call.steps
    .map((/** @type {any} */ step) => STEPS[step.kind]?.(step))
    .filter(Boolean);
  return make(
    "li.card",
    {},
    make(
      "p.row",
      {},
      badge(status, reason ?? status),
      make("strong.grow", {}, subject.filter(Boolean).join(" ")),
      member && make("a", { href: memberLink(member), "data-key": `member ${seq}` }, member),
    ),
    make("p.quiet", {}, [...facts, ...steps].filter(Boolean).join(" · ")),
    call.error && make("p.bad", {}, explained(reason, call.error)),
    ...doubts.map((/** @type {string} */ message) => make("p.doubt", {}, message)),
    debug &&
      folded(
        `debug ${seq}`,
        "The page at that time",
        make("p", {}, make("strong", {}, debug.title), ` ${debug.url}`),
        make("pre", {}, debug.body_excerpt),
      ),
    actors.length > 0 && make("ol.path", { "aria-label": "Path through the actors" }, ...actors),
  );
}

byId("call-filters").onchange = () => {
  const chosen = FILTERS.map((name) => [name, byId(`by-${name}`).value]);
  [wanted, turned] = [Object.fromEntries(chosen.filter(([, value]) => value)), []];
  history.replaceState(null, "", "#activity");
  refresh();
};
