// Runs in the page's own world, in a tab that may only read. A new window would not be confined,
// so what would open one stays in this tab, or does nothing.

export function keepWindowsShut() {
  /** @param {unknown} element */
  const keep = (element) => {
    if (element instanceof Element && element.getAttribute("target") === "_blank") {
      element.setAttribute("target", "_self");
    }
  };
  if (window.open.name === "shut") return;
  window.open = function shut() {
    return null;
  };
  for (const type of ["click", "submit"]) {
    addEventListener(type, (event) => event.composedPath().forEach(keep), true);
  }
  // Events on an element outside the document never reach the listeners above.
  for (const [prototype, name] of /** @type {[any, string][]} */ ([
    [HTMLElement.prototype, "click"],
    [HTMLFormElement.prototype, "submit"],
    [EventTarget.prototype, "dispatchEvent"],
  ])) {
    const original = prototype[name];
    prototype[name] = function (/** @type {unknown[]} */ ...rest) {
      keep(this);
      return original.apply(this, rest);
    };
  }
}
