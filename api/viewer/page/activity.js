// The Activity view: calls as they happen, each with its path through the actors.

import { command, poll } from "./api.js";
import { badge, byId, duration, fill, make } from "./dom.js";

const MOST_SHOWN = 200;

/** @type {Record<string, (detail: any) => string>} */
const STEPS = {
  browser_connected: () => "Connected to the browser",
  exploring: () => "Explored the page",
  model_step: ({ tool }) => `The model called ${tool}`,
  self_test: ({ route }) => `Tested the ${route} route`,
  repairing: ({ member }) => `Repair of ${member}`,
  member_saved: ({ version }) => `Saved version ${version}`,
  member_status: ({ status }) => `The member is now ${status}`,
  site_paused: ({ seconds }) => `Paused the site for ${seconds} s`,
};

/** @typedef {{ item: HTMLElement, asked: any, steps: string[], actors: string[], pages?: number, end?: any }} Call */

/** @type {Map<string, Call>} */
const calls = new Map();
let cursor = 0;

export const showActivity = poll(byId("activity-view"), 700, async () => {
  const reply = await command("events", { since: cursor });
  cursor = reply.cursor;
  for (const call of new Set(reply.events.map(applyEvent)))
    if (call) draw(/** @type {Call} */ (call));
  for (const [id, { item }] of [...calls].slice(0, -MOST_SHOWN)) {
    item.remove();
    calls.delete(id);
  }
});

/** @param {any} event @returns {Call | undefined} The call that it changed. */
function applyEvent({ kind, actor, call: id, detail }) {
  if (kind === "dropped") {
    for (const call of calls.values())
      if (!call.end) draw(Object.assign(call, { end: { status: "unknown" } }));
  } else if (kind === "call_started") {
    const item = make("li.card");
    byId("calls").prepend(item);
    calls.set(id, { item, asked: detail, steps: [], actors: [] });
  }
  const call = calls.get(id);
  if (!call) return;
  const role = actor.split("/")[0];
  if (!call.actors.includes(role)) call.actors.push(role);
  if (kind === "call_finished") call.end = detail;
  else if (kind === "paging") call.pages = detail.pages;
  else if (STEPS[kind]) call.steps.push(STEPS[kind](detail));
  return call;
}

/** @param {Call} call */
function draw({ item, asked, steps, actors, pages, end }) {
  const subject = [asked.url ?? asked.member ?? "A request", asked.query && `“${asked.query}”`]
    .filter(Boolean)
    .join(" ");
  const count = end?.records == null ? "" : `${end.records} record${end.records === 1 ? "" : "s"}`;
  const member =
    end?.member && make("a", { href: `#members/${encodeURIComponent(end.member)}` }, end.member);
  const head = make(
    "p.row",
    {},
    badge(end?.status ?? "running", end?.reason ?? end?.status ?? "running"),
    make("strong.grow.clip", { title: subject }, subject),
    member,
    make("span.quiet", {}, [count, end?.ms >= 0 && duration(end.ms)].filter(Boolean).join(" in ")),
  );
  const pathItems = (end?.path ?? actors.map((actor) => ({ actor }))).map(
    (/** @type {any} */ { actor, messages, ms }) => {
      const title = messages > 0 && `${messages} messages`;
      return make(
        "li",
        {},
        make("span", { title }, actor, ms >= 0 && make("small", {}, duration(ms))),
      );
    },
  );
  const stepsText = [...steps, ...(pages ? [`Read ${pages} pages`] : [])].join(" · ");
  fill(
    item,
    head,
    make("ol.path", { "aria-label": "Path through the actors" }, ...pathItems),
    stepsText && make("p.quiet", {}, stepsText),
    end?.error && make("p.bad", {}, end.error),
  );
}
