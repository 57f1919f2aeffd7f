// The Live view: the tab strip, the toolbar, the video and what covers it.

import { attempt, command, poll } from "./api.js";
import { byId, fill, make, toast } from "./dom.js";
import { relayInput } from "./input.js";
import { DISCONNECTED, Stream } from "./stream.js";

/** @type {Stream | undefined} */
let stream;
/** @type {{ tab: string, title: string, url: string }[]} */
let tabs = [];
let current = "";
let hasBegun = false;
let isTyping = false;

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
  const shown = current;
  tabs = (await command("tab_list")).tabs.filter(isNotThisPage).sort(asFirstSeen());
  draw();
  if (stream?.isOpen && shown === current && !tabs.some(({ tab }) => tab === current))
    await leaveClosedTab();
});

/** @param {{ url: string }} tab */
const isNotThisPage = ({ url }) => !url.startsWith(location.origin + location.pathname);

/** The browser lists its tabs in an order that changes. */
function asFirstSeen() {
  const order = new Map(tabs.map(({ tab }, at) => [tab, at]));
  /** @type {(a: { tab: string }, b: { tab: string }) => number} */
  return (a, b) => (order.get(a.tab) ?? order.size) - (order.get(b.tab) ?? order.size);
}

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
      click: () => attempt("close", { tab }).then(refresh),
    };
    return make("li", {}, make("button.clip", open, name), make("button.icon", close, "×"));
  });
  fill(byId("tabs"), ...items);
  const url = tabs.find(({ tab }) => tab === current)?.url ?? "";
  if (!isTyping && address.value !== url) address.value = url;
}

/** @param {string} reason @param {string} detail @param {boolean} canConnect */
function cover(reason, detail, canConnect) {
  const hadFocus =
    byId("stage").contains(document.activeElement) || document.activeElement === byId("disconnect");
  byId("reason").textContent = reason;
  byId("detail").textContent = detail;
  byId("overlay").hidden = false;
  byId("connect").hidden = !canConnect;
  byId("disconnect").disabled = canConnect;
  byId("stage").inert = true;
  showDialog(null);
  if (hadFocus) byId("connect").focus();
}

async function connect() {
  const byKeyboard = document.activeElement === byId("connect");
  cover("Connecting…", "", false);
  const started = (stream = new Stream({
    video: byId("video"),
    isHidden: () => document.hidden || view.hidden,
    opened() {
      byId("overlay").hidden = true;
      byId("stage").inert = false;
      if (byKeyboard) byId("stage").focus();
    },
    heard,
    ended(reason, detail) {
      stream = undefined;
      cover(reason, detail, true);
    },
  }));
  try {
    tabs = (await command("tab_list")).tabs.filter(isNotThisPage).sort(asFirstSeen());
    if (!tabs.some(({ tab }) => tab === current)) {
      if (current) toast(`The tab ${current} is no longer open.`);
      current = tabs[0]?.tab ?? (await command("tab_new")).tab;
    }
  } catch (error) {
    return started.end(DISCONNECTED, /** @type {Error} */ (error).message);
  }
  if (stream === started) arrive(await started.start(current));
}

/** @param {string} tab */
async function choose(tab) {
  if (stream?.id) return arrive(await attempt("stream.switch", { tab, stream: stream.id }));
  if (stream) return;
  current = tab;
  await connect();
}

/** @param {any} reply */
function arrive(reply) {
  if (!reply) return;
  current = reply.tab;
  if (!view.hidden) history.replaceState(null, "", `#live/${current}`);
  showDialog(reply.dialog);
  draw();
  refresh();
}

async function leaveClosedTab() {
  toast("That tab has been closed.");
  const next = tabs[0]?.tab ?? (await attempt("tab_new"))?.tab;
  if (next) await choose(next);
}

/** @param {any} news */
function heard(news) {
  if (news.type === "dialog") showDialog(news.dialog);
  else if (news.type === "page_crashed") toast("The page has crashed. Reload it.");
  else if (news.type === "page_closed") {
    // If it was only the connection, the tab is still listed, and is shown anew.
    const tab = current;
    refresh().then(() => void (tab === current && stream && choose(tab)));
  } else if (news.type === "moved") refresh();
}

/** @param {{ type: string, message: string, defaultPrompt?: string } | null | undefined} dialog */
function showDialog(dialog) {
  const hadFocus = byId("dialog").contains(document.activeElement);
  byId("dialog").hidden = !dialog;
  if (!dialog) return hadFocus && byId("stage").focus();
  byId("dialog-message").textContent =
    dialog.message || (dialog.type === "beforeunload" ? "Leave this page?" : "");
  byId("dismiss").hidden = dialog.type === "alert";
  Object.assign(byId("dialog-text"), {
    hidden: dialog.type !== "prompt",
    value: dialog.defaultPrompt ?? "",
  });
  // Not on a button, which the person's next key would press unread.
  byId(dialog.type === "prompt" ? "dialog-text" : "dialog").focus();
}

/** @param {string} method @param {object} [params] */
const onTab = (method, params) => attempt(method, { tab: current, ...params }).then(refresh);

for (const method of ["back", "forward", "reload"]) byId(method).onclick = () => onTab(method);
for (const action of ["accept", "dismiss"]) {
  byId(action).onclick = () => onTab("dialog", { action, text: byId("dialog-text").value });
}
byId("dialog").tabIndex = -1;
byId("connect").onclick = connect;
byId("disconnect").onclick = () => stream?.end(DISCONNECTED);
byId("new-tab").onclick = async () => {
  const reply = await attempt("tab_new");
  if (reply) await choose(reply.tab).then(refresh);
  address.select();
};
address.oninput = () => (isTyping = true);
address.onblur = () => (isTyping = false);
address.onkeydown = (/** @type {KeyboardEvent} */ event) => {
  if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
  if (event.key === "Enter") onTab("open", { url: address.value.trim() });
  else draw();
  byId("stage").focus();
};
addEventListener("pagehide", () => stream?.end(DISCONNECTED));
relayInput(byId("stage"), byId("video"), byId("keys"), (opcode, body) =>
  stream?.send(opcode, body),
);
