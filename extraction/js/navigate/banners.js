// Gets a cookie banner out of the way, giving as little consent as it can.

import { controlName } from "./controls.js";
import { childrenOf, isVisible, selfAndAncestors, matching } from "../dom/tree.js";
import { press } from "./press.js";
import { ACCEPT, CONSENT, DECLINE, DISMISS } from "./control_words.js";
import { namesOf } from "../dom/furniture.js";
import { isElement } from "../dom/text.js";

const LONGEST_BANNER = 4000;
const NEARLY_EMPTY = 1000;

/** The buttons of banners that were hidden without an answer. @type {Element[]} */
const unanswered = [];

/** Declines or hides every cookie banner, and returns whether there was one. */
export function clear() {
  const buttons = matching(
    "button, a, [role=button], input[type=button], input[type=submit]",
  ).filter(
    (e) =>
      (e.textContent ?? "").length < 200 &&
      !/^[^#j]/.test(e.getAttribute("href") ?? "") &&
      answerOf(e),
  );
  const frames = matching("iframe").filter((e) =>
    CONSENT.test(`${namesOf(e)} ${e.getAttribute("title")}`),
  );
  const banners = Map.groupBy([...buttons, ...frames].filter(isVisible), bannerAround);
  banners.delete(undefined);
  for (const [banner, controls] of banners) {
    const [decline, dismiss, accept] = [DECLINE, DISMISS, ACCEPT].map((answer) =>
      controls.find((control) => answerOf(control) === answer),
    );
    if (decline ?? dismiss) press(/** @type {Element} */ (decline ?? dismiss));
    else if (accept) unanswered.push(accept);
    hide(/** @type {HTMLElement} */ (banner));
  }
  return banners.size > 0;
}

/** Accepts the banners that had no other choice, if the page is nearly empty without consent. */
export function accept() {
  if (document.body?.innerText.length > NEARLY_EMPTY) return false;
  const buttons = unanswered.splice(0).filter((button) => button.isConnected);
  buttons.forEach(press);
  return buttons.length > 0;
}

/** @param {Element} control */
function answerOf(control) {
  const name = controlName(control);
  return name.length < 45
    ? [DECLINE, DISMISS, ACCEPT].find((answer) => answer.test(name))
    : undefined;
}

/** The outermost overlay that holds the control and mentions cookies. @param {Element} control */
function bannerAround(control) {
  const layers = selfAndAncestors(control).filter(
    (e) =>
      !e.matches("html, body") &&
      (e.matches("dialog, [role$=dialog]") || /fixed|sticky/.test(getComputedStyle(e).position)),
  );
  return layers.toArray().findLast((layer) => {
    const text = displayedText(layer);
    const named = `${namesOf(layer)} ${namesOf(control)} ${control.getAttribute("title")}`;
    // An application may be one fixed layer, and a shop may sell cookies.
    return (
      text.length < LONGEST_BANNER &&
      !layer.querySelector("main, table") &&
      CONSENT.test(text + named)
    );
  });
}

/** @param {Node} node @returns {string} */
function displayedText(node) {
  if (!isElement(node)) return node.nodeValue?.trim() ?? "";
  return node.matches("script, style") || getComputedStyle(node).display === "none"
    ? ""
    : [...childrenOf(node)].map(displayedText).join(" ");
}

/** Hides a banner and its backdrop, and unlocks the page behind. @param {HTMLElement} banner */
function hide(banner) {
  if (banner instanceof HTMLDialogElement) banner.close();
  const backdrops = document
    .elementsFromPoint(innerWidth / 2, innerHeight / 2)
    .filter(
      (e) =>
        getComputedStyle(e).position === "fixed" &&
        !displayedText(e).trim() &&
        !e.querySelector("iframe, input"),
    );
  for (const layer of [banner, ...backdrops]) {
    /** @type {HTMLElement} */ (layer).style.setProperty("display", "none", "important");
  }
  for (const element of matching("body > [inert]")) element.removeAttribute("inert");
  if (getComputedStyle(document.body).position === "fixed") {
    document.body.style.setProperty("position", "static", "important");
  }
}
