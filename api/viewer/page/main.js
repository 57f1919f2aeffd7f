// Redeems the link's one-time code, and shows the view that the address names.

import { showActivity } from "./activity.js";
import { command, enter, poll } from "./api.js";
import { byId, counted } from "./dom.js";
import { showLive } from "./live.js";
import { showMembers } from "./members.js";
import { showWatches } from "./watches.js";

/** @type {Record<string, (subject: string) => unknown>} */
const VIEWS = {
  live: showLive,
  members: showMembers,
  activity: showActivity,
  watches: showWatches,
};

let entered = Promise.resolve();

async function route() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (link.has("code")) {
    history.replaceState(null, "", link.has("tab") ? `#live/${link.get("tab")}` : "#live");
    entered = enter(link.get("code") ?? "");
  }
  await entered;
  const [named, subject = ""] = location.hash.slice(1).split("/");
  const shown = Object.hasOwn(VIEWS, named) ? named : "live";
  for (const name of Object.keys(VIEWS)) {
    byId(`${name}-view`).hidden = name !== shown;
    const anchor = /** @type {Element} */ (document.querySelector(`nav a[href="#${name}"]`));
    anchor.ariaCurrent = name === shown ? "page" : null;
    if (name === shown) document.title = `${anchor.textContent} · tabwright`;
  }
  VIEWS[shown](new URLSearchParams(`s=${subject}`).get("s") ?? "");
}

// This also finds out, in any view, that the daemon has gone or come back.
const countFailures = poll(document.body, 2000, async () => {
  await entered;
  const { failures } = await command("activity", { limit: 0 });
  Object.assign(byId("failures"), { textContent: counted(failures, "failure"), hidden: !failures });
});

addEventListener("hashchange", route);
addEventListener("recovered", route);
route().then(countFailures);
