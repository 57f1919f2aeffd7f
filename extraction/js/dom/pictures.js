// The address of a picture that is loaded only when it comes into view.

import { Page } from "./page.js";

const DEFERRED = /^data-(?:lazy-?|original-?|actual)?(?:src|srcset|original|url|lazy|echo)$/;
const PLACEHOLDER =
  /^data:|^$|blank|spacer|placeholder|pixel|loading|loader|lazy|transparent|\b(?:1x1|grey|gray|empty)\b/i;

/** Its `src`, unless that only stands in for an address in another attribute. @param {Page} page @param {Element} picture */
export function pictureAddress(page, picture) {
  const src = picture.getAttribute("src")?.trim() ?? "";
  const deferred = deferredAddress(picture);
  if (!deferred) return src.startsWith("data:") && src.length < 400 ? "" : src;
  const isShared = page.cached("shared picture", src, () =>
    page
      .select("img")
      .some((e) => e.getAttribute("src") === src && deferredAddress(e) !== deferred),
  );
  return isShared || PLACEHOLDER.test(src) ? deferred : src;
}

/** @param {Element} picture */
function deferredAddress(picture) {
  const names = picture.getAttributeNames().filter((name) => DEFERRED.test(name));
  const name = names.find((each) => !each.endsWith("srcset")) ?? names[0];
  return name ? (picture.getAttribute(name)?.trim().split(/,?\s/)[0] ?? "") : "";
}
