// What to do about a failure, here. The daemon's own hints are for the command line.

const RETRY = "Try again in a moment.";
const RETEACH = "Open the page in Live, and teach it again.";

/** @type {Record<string, string>} */
const HINTS = {
  unreachable: "This page keeps trying. If you forward a port, check that too.",
  unauthorized: "On that machine, run “tabwright view”, and open its new link here.",
  login_required: "Log in to the site in Live, and try again.",
  blocked: "Look at the page in Live: it may want a person.",
  rate_limited: "The site asks for a pause. Try again later.",
  not_found: "Check the address.",
  network: "Check the address, and that the site is up.",
  timeout: RETRY,
  no_browser: RETRY,
  page_changed: RETRY,
  site_changed: RETEACH,
  no_results: "Look at the page in Live, to see if it has any.",
  needs_model: RETEACH,
  unknown_tab: "Choose another tab.",
  tab_closed: "Choose another tab.",
  tab_crashed: "Reload the page.",
  dialog_open: "Answer the page’s question first.",
  pinned: "Unpin it first.",
  rejected: "Correct the values, and send it again.",
  unconfirmed: "Look at the site before you send it again.",
};

/** @param {string | undefined} code @param {string} message */
export const explained = (code, message) => `${message} ${HINTS[code ?? ""] ?? ""}`.trim();
