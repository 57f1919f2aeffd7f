// The form for a site that asks for a password by HTTP. The browser's own is not in the video.

import { attempt } from "./api.js";
import { byId } from "./dom.js";

let asking = "";

/** @param {{ tab: string, login?: { url: string } } | null} reply Of any command on the tab. */
export function showLogin(reply) {
  const key = reply?.login ? `${reply.tab} ${reply.login.url}` : "";
  if (key === asking) return;
  asking = key;
  byId("login").hidden = !key;
  byId("login-form").reset();
  if (!reply?.login) return;
  const { tab, login } = reply;
  byId("login-message").textContent = `${new URL(login.url).origin} asks for a password.`;
  byId("login-form").onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    const [username, password] = [byId("username").value, byId("password").value];
    byId("password").value = "";
    if (await attempt("login", { tab, username, password })) showLogin(null);
  };
  byId("username").focus();
}

byId("login-cancel").onclick = () => showLogin(null);
