// A synthetic click: no overlay can block it, and it does not permit the page to open a pop-up.

/** @param {Element} element */
export function press(element) {
  keepInTab(element);
  const init = { bubbles: true, cancelable: true, composed: true, view: window };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    element.dispatchEvent(new (/^mouse/.test(type) ? MouseEvent : PointerEvent)(type, init));
  }
}

/** @param {Element} element */
export function keepInTab(element) {
  const opener = element.closest("a[href], form");
  const target = (
    opener?.hasAttribute("target") ? opener : document.querySelector("base")
  )?.getAttribute("target");
  if (target === "_blank") opener?.setAttribute("target", "_self");
}
