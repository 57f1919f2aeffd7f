// Which arguments a page repeats: in a control, as the option that is chosen, or in a heading.

import { Page } from "../dom/page.js";
import { linesOf } from "../dom/text.js";

const CHOSEN =
  "[aria-current]:not([aria-current=false]), [aria-selected=true], [aria-pressed=true], [aria-checked=true], .selected, .active, .current";

/** @param {string} text */
function spaced(text) {
  const words = text.toLowerCase().match(/\p{Script=Han}|[\p{L}\p{M}\d]+/gu);
  return ` ${words?.join(" ") ?? ""} `;
}

/** @param {Page} page @param {Record<string, string[]>} spellings By argument. */
export function statedOn(page, spellings) {
  const held = page.select("select, input:not([type=hidden])").flatMap((copy) => {
    const control = /** @type {HTMLInputElement | HTMLSelectElement} */ (page.live(copy));
    if ("selectedOptions" in control) return [...control.selectedOptions].map((o) => o.label);
    if (!/^(radio|checkbox)$/.test(control.type)) return [control.value];
    return control.checked ? [...(control.labels ?? [])].map((label) => linesOf(label)) : [];
  });
  const shown = page.select(`title, h1, h2, ${CHOSEN}`).map((e) => e.textContent ?? "");
  const texts = [...held, ...shown.filter((text) => text.trim().length < 200)].map(spaced);
  return Object.keys(spellings).filter((name) =>
    spellings[name].some((value) => texts.some((text) => text.includes(spaced(value)))),
  );
}
