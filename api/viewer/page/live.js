// The Live view: the tab strip, the toolbar, the video and what covers it.

import { attempt, command, poll } from "./api.js";
import { byId, fill, make, toast } from "./dom.js";
import { watchForChoices } from "./choices.js";
import { WHEEL, relayInput } from "./input.js";
import { showLogin } from "./login.js";
import { DISCONNECTED, Stream } from "./stream.js";
import { isPointing } from "./pointer.js";
import { teachOn } from "./teach.js";

const POPUP_MS = 5000;

/** @type {Stream | undefined} */
let stream;
/** @type {{ tab: string, title: string, url: string }[]} */
let tabs = [];
let current = "";
/** @type {string[]} The tabs that were shown, the latest first. */
let recent = [];
let hasBegun = false;
let isTyping = false;
let scrolledTo = "";
let popupAt = -Infinity;
/** @type {Promise<string | null> | undefined} The new tab, while it is being opened. */
let opening;

const view = byId("live-view");
const address = byId("address");

/** @param {string} tab */
export async function showLive(tab) {
  if (!hasBegun) {
    [hasBegun, current] = [true, tab];
    await connect();
  } else if (tab && tab !== current) await choose(tab);
}

const refresh = poll(view, 2000, async () => {
  if (!stream) return; // listing tabs would start a browser that has been closed
  const [shown, known] = [current, new Set(tabs.map(({ tab }) => tab))];
  await listTabs();
  draw();
  if (!stream?.isOpen || shown !== current) return;
  const fresh = tabs.filter(({ tab }) => !known.has(tab));
  if (!isListed(current)) await leaveClosedTab();
  else if (fresh.length === 1 && Date.now() - popupAt < POPUP_MS) await choose(fresh[0].tab);
});

async function listTabs() {
  const reply = await command("tab_list");
  tabs = reply.tabs.filter(isNotThisPage);
  return reply;
}

/** @param {string} wanted */
const isListed = (wanted) => tabs.some(({ tab }) => tab === wanted);

/** @param {{ url: string }} tab */
const isNotThisPage = ({ url }) => !url.startsWith(location.origin + location.pathname);

function draw() {
  const items = tabs.map(({ tab, title, url }) => {
    const name = title || url || "New tab";
    const open = {
      title: `${tab}: ${url}`,
      "aria-current": tab === current && "true",
      "data-key": tab,
      click: () => choose(tab),
    };
    const close = {
      "aria-label": `Close ${name}`,
      "data-key": `close ${tab}`,
      click: () => closeTab(tab),
    };
    return make("li", {}, make("button.clip", open, name), make("button.icon", close, "×"));
  });
  fill(byId("tabs"), ...items);
  if (scrolledTo !== current) scrollToCurrent();
  teachOn(stream?.isOpen ? current : "");
  const url = tabs.find(({ tab }) => tab === current)?.url ?? "";
  if (!isTyping && address.value !== url) address.value = url;
}

function scrollToCurrent() {
  const item = byId("tabs").querySelector("li:has([aria-current])");
  if (!item) return;
  item.scrollIntoView({ block: "nearest" });
  scrolledTo = current;
}

/** @param {string} tab */
async function closeTab(tab) {
  if (!stream?.isOpen)
    return toast("The tab was not closed, as the view is disconnected. Connect first.");
  if ((await attempt("close", { tab, ask: true }))?.dialog && tab !== current) await choose(tab);
  await refresh();
}

/** @param {boolean} isLoading */
function showLoading(isLoading) {
  byId("loading").textContent = isLoading ? "Loading…" : "";
}

/** @param {string} reason @param {string} detail @param {boolean} canConnect */
function showOverlay(reason, detail, canConnect) {
  const hadFocus =
    byId("stage").contains(document.activeElement) || document.activeElement === byId("disconnect");
  byId("reason").textContent = reason;
  byId("detail").textContent = detail;
  byId("overlay").hidden = false;
  byId("connect").hidden = !canConnect;
  byId("disconnect").disabled = canConnect;
  byId("stage").inert = true;
  showDialog(null);
  showLogin(null);
  showLoading(false);
  teachOn("");
  if (hadFocus) byId("connect").focus();
}

async function connect() {
  const byKeyboard = document.activeElement === byId("connect");
  showOverlay("Connecting…", "", false);
  const started = (stream = new Stream({
    video: byId("video"),
    isHidden: () => document.hidden || view.hidden,
    opened() {
      byId("overlay").hidden = true;
      byId("stage").inert = false;
      if (byKeyboard && byId("dialog").hidden && byId("login").hidden) byId("stage").focus();
    },
    onNotice,
    ended(reason, detail) {
      stream = undefined;
      showOverlay(reason, detail, true);
    },
  }));
  try {
    if ((await listTabs()).asksConsent && stream === started)
      showOverlay("Connecting…", "Chrome will ask again to allow debugging, for the video.", false);
    if (!isListed(current)) {
      if (current) toast(`The tab ${current} is no longer open.`);
      current = tabs[0]?.tab ?? (await command("tab_new")).tab;
    }
  } catch (error) {
    return started.end(DISCONNECTED, /** @type {Error} */ (error).message);
  }
  if (stream === started) showStreamedTab(await started.start(current));
}

/** @param {string} tab */
async function choose(tab) {
  if (stream?.id)
    return showStreamedTab(await attempt("stream.switch", { tab, stream: stream.id }));
  if (stream) return;
  current = tab;
  await connect();
}

/** @param {any} reply */
function showStreamedTab(reply) {
  if (!reply) return;
  [current, popupAt] = [reply.tab, -Infinity];
  recent = [current, ...recent.filter((tab) => tab !== current && isListed(tab))];
  if (!view.hidden) history.replaceState(null, "", `#live/${current}`);
  showDialog(reply.dialog);
  showLogin(reply);
  showLoading(false);
  draw();
  refresh();
}

async function leaveClosedTab() {
  toast("That tab has been closed.");
  const next = recent.find(isListed) ?? tabs[0]?.tab ?? (await attempt("tab_new"))?.tab;
  if (next) await choose(next);
}

/**
 * If it was only the connection that closed, the tab is still listed, and is shown anew.
 * @param {string} tab
 */
async function reattach(tab) {
  await refresh();
  const lost = stream;
  if (tab !== current || !lost?.id) return;
  await command("stream.switch", { tab, stream: lost.id }).then(showStreamedTab, () => {
    if (tab === current) lost.end(DISCONNECTED, "The browser has been closed.");
  });
}

async function onMove() {
  refresh();
  const reply = await command("wait", { tab: current }).catch(() => null);
  if (reply?.tab === current) showLogin(reply);
}

/** @param {any} notice */
function onNotice(notice) {
  if (notice.type === "dialog") showDialog(notice.dialog);
  else if (notice.type === "page_crashed") toast("The page has crashed. Reload it.");
  else if (notice.type === "page_closed") reattach(current);
  else if (notice.type === "loading") showLoading(notice.loading);
  else if (notice.type === "moved") onMove();
  else if (notice.type === "popup") {
    // A popup comes to the front only for a person who has taken over, as in their own browser.
    if (document.activeElement === byId("keys")) popupAt = Date.now();
    refresh();
  }
}

/** @param {{ type: string, message: string, defaultPrompt?: string } | null | undefined} dialog */
function showDialog(dialog) {
  const hadFocus = byId("dialog").contains(document.activeElement);
  byId("dialog").hidden = !dialog;
  if (!dialog) return hadFocus && byId("stage").focus();
  byId("dialog-message").textContent =
    dialog.type === "beforeunload" ? "Leave this page? Changes may not be saved." : dialog.message;
  byId("dismiss").hidden = dialog.type === "alert";
  Object.assign(byId("dialog-text"), {
    hidden: dialog.type !== "prompt",
    value: dialog.defaultPrompt ?? "",
  });
  // Focus no button, or the person's next key would press it before they had read the dialog.
  byId(dialog.type === "prompt" ? "dialog-text" : "dialog").focus();
}

/** @param {string} method @param {object} [params] */
const onTab = (method, params) => attempt(method, { tab: current, ...params }).then(refresh);

for (const method of ["back", "forward", "reload"]) byId(method).onclick = () => onTab(method);
for (const action of ["accept", "dismiss"]) {
  byId(action).onclick = () => onTab("dialog", { action, text: byId("dialog-text").value });
}
byId("dialog").tabIndex = -1;
byId("dialog").onkeydown = (/** @type {KeyboardEvent} */ event) => {
  if (event.isComposing) return;
  if (event.key === "Escape") byId("dismiss").click();
  else if (event.key === "Enter" && event.target === byId("dialog-text")) byId("accept").click();
};
byId("connect").onclick = connect;
byId("disconnect").onclick = () => stream?.end(DISCONNECTED);
byId("new-tab").onclick = () => {
  // Focus at once: the person may start typing an address before the tab has opened.
  address.focus();
  [address.value, isTyping] = ["", true];
  opening = attempt("tab_new").then((reply) => reply && choose(reply.tab).then(() => reply.tab));
  opening.then(() => (opening = undefined));
};
address.onmousedown = (/** @type {MouseEvent} */ event) => {
  if (document.activeElement === address) return;
  event.preventDefault();
  address.focus();
  address.select();
};
address.oninput = () => (isTyping = true);
address.onblur = () => (isTyping = false);
address.onkeydown = async (/** @type {KeyboardEvent} */ event) => {
  if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
  const url = address.value.trim();
  isTyping = false;
  byId("stage").focus();
  if (event.key === "Escape" || !url) return draw();
  const tab = await (opening ?? current);
  if (tab) onTab("open", { tab, url });
};
// The strip's size also changes when this view is shown again.
new ResizeObserver(scrollToCurrent).observe(byId("tabs"));
addEventListener("pagehide", () => stream?.end(DISCONNECTED));
addEventListener("lost", () => {
  stream?.end(DISCONNECTED);
  [tabs, hasBegun, address.value] = [[], false, ""];
  fill(byId("tabs"));
});

/** @type {import("./input.js").Send} */
const send = (opcode, body) => stream?.send(opcode, body);
relayInput(byId("stage"), byId("video"), byId("keys"), (opcode, body) => {
  if (isPointing() && opcode !== WHEEL) return;
  send(opcode, body);
  watchForChoices(opcode, body, current, send);
});
