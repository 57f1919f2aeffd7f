// Gives an editor text, and asks for its text, as pasting and copying would. The user's clipboard
// is not touched.

import { focused, nextTask } from "../../../extraction/js/dom/tree.js";

/** @param {string} type @param {DataTransfer} clipboardData */
function dispatch(type, clipboardData) {
  const init = { bubbles: true, cancelable: true, composed: true, clipboardData };
  return focused()?.dispatchEvent(new ClipboardEvent(type, init)) === false;
}

/** @param {string} text @returns {Promise<boolean>} whether the page took it */
export async function paste(text) {
  const data = new DataTransfer();
  data.setData("text/plain", text);
  const isTaken = dispatch("paste", data);
  await nextTask();
  return isTaken;
}

/** What is selected. Some editors put it into their hidden field, for the browser to copy. */
export async function copy() {
  await nextTask();
  const [data, field] = [new DataTransfer(), focused()];
  dispatch("copy", data);
  const own = field instanceof HTMLTextAreaElement ? field.value : "";
  return data.types.length ? data.getData("text/plain") : own;
}
