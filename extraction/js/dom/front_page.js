// The page that is kept loaded for a site's adapters.

import { isScripted } from "./scripts.js";

let front = { url: "", readyAt: 0 };

export function hasScripts() {
  return isScripted(document);
}

export function markFrontPage() {
  front = { url: location.href, readyAt: Date.now() };
  return null;
}

/** In seconds. Null if an adapter has moved on from it, as by the application's router. */
export function ageOfFrontPage() {
  return front.url === location.href ? (Date.now() - front.readyAt) / 1000 : null;
}
