// The Members view: the list, one member, and the patrol's findings.

import { attempt, command, poll } from "./api.js";
import { STATES, badge, byId, fill, make, memberLink, toast } from "./dom.js";
import { memberDetails, memberHead } from "./member.js";
import { memberTools } from "./member_tools.js";

const MOST_LISTED = 300;

/** @type {any[]} */
let members = [];
let chosen = "";
/** What each part of the sheet was drawn from. Drawing the forms again would empty them. */
const drawn = { tools: "", details: "" };

/** @param {string} id */
export function showMembers(id) {
  chosen = id || chosen;
  refresh();
  patrol();
}

const refresh = poll(byId("members-view"), 3000, async () => {
  members = (await command("member_list")).members;
  const rank = (/** @type {any} */ m) => +(m.status === "dead") + 2 * +(m.origin === "bundled");
  members.sort((a, b) => rank(a) - rank(b) || a.id.localeCompare(b.id));
  const named = members.find((m) => m.id === chosen) ?? members.find((m) => m.name === chosen);
  const id = (chosen ? named : members[0])?.id;
  chosen = id ?? chosen;
  drawList();
  const shown = id && (await command("member_show", { id }));
  if (id && id !== chosen) return;
  const missing = chosen ? `There is no such member: ${chosen}` : "There are no members yet.";
  fill(byId("member"), ...(shown ? memberHead(shown, action) : [make("h1", {}, missing)]));
  const tools = JSON.stringify(shown && [id, shown.members[0].name, shown.input]) ?? "";
  if (tools !== drawn.tools)
    byId("member-tools").replaceChildren(...(shown ? memberTools(shown, refresh) : []));
  const details = JSON.stringify(shown) ?? "";
  if (details !== drawn.details)
    fill(byId("member-more"), ...(shown ? await memberDetails(shown, action) : []));
  Object.assign(drawn, { tools, details });
});

const patrol = poll(byId("members-view"), 60_000, async () => {
  const { findings } = await command("patrol");
  const isDuplicate = (/** @type {any} */ finding) => finding.kind === "duplicate_domain_pattern";
  const merge = action("Merge all duplicates", "patrol", { mergeDuplicates: true });
  const title = make(
    "div.row",
    {},
    make("h2.grow", {}, "Patrol findings"),
    findings.some(isDuplicate) && merge,
  );
  const list = make("ul", {}, ...findings.slice(0, MOST_LISTED).map(findingItem));
  const none = make("p.quiet", {}, "The patrol has found nothing wrong in the library.");
  fill(byId("findings"), findings.length ? make("div.card", {}, title, list) : none);
});

/** @param {any} finding */
function findingItem({ kind, member_id: id, detail }) {
  const member = members.find((other) => other.id === id);
  const canRollBack = member?.version > 1 && !member.pinned;
  return make(
    "li.row",
    {},
    badge("probation", kind.replace("_domain_pattern", "")),
    make(
      "p.grow",
      {},
      make("a", { href: memberLink(id), "data-key": `${kind} ${id}` }, id),
      `: ${detail}`,
    ),
    kind === "drift" && canRollBack && action("Roll back", "member_rollback", { id }),
    kind === "dead_expired" && action("Revive", "member_revive", { id }),
  );
}

/** @param {string} label @param {string} method @param {object} params */
function action(label, method, params) {
  const click = async () => {
    if (await attempt(method, params)) toast(`${label}: done.`);
    await refresh();
    await patrol();
  };
  return make("button", { click, "data-key": method + JSON.stringify(params) }, label);
}

function drawList() {
  const wanted = byId("filter").value.trim().toLowerCase();
  const fitting = members.filter((m) =>
    [m.id, m.name, m.pattern, m.status, m.fields].join(" ").toLowerCase().includes(wanted),
  );
  const items = fitting
    .slice(0, MOST_LISTED)
    .map(({ id, name, status, pattern, kind, version }) => {
      const title = make(
        "span.row",
        {},
        make("strong.grow.clip", {}, name ?? id),
        version > 1 && make("small.quiet", {}, `version ${version}`),
        badge(status),
      );
      const marks = {
        href: memberLink(id),
        "aria-current": id === chosen && "true",
        "data-key": id,
      };
      return make("li", {}, make("a", marks, title, make("p.quiet.clip", {}, pattern || kind)));
    });
  const left = fitting.length - items.length;
  const remark = left ? `${left} more: filter to see them.` : items.length ? "" : "None fits.";
  fill(byId("members"), ...items, remark && make("li", {}, make("p.quiet", {}, remark)));
}

byId("filter").oninput = drawList;
byId("states").append(
  ...Object.entries(STATES).map(([state, meaning]) => make("p", {}, badge(state), ` ${meaning}`)),
);
