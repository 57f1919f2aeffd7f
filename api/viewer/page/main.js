// Redeems the link's one-time code, and shows the view that the address names.

import { showActivity } from "./activity.js";
import { enter } from "./api.js";
import { byId } from "./dom.js";
import { showLive } from "./live.js";
import { showMembers } from "./members.js";

/** @type {Record<string, (subject: string) => unknown>} */
const VIEWS = { live: showLive, members: showMembers, activity: showActivity };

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

addEventListener("hashchange", route);
route();
