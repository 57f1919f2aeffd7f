// Clues to a field that is a list: the page's runs of like items, with the names around them.

/** @import { Clue } from "./types.js" */
import { Page } from "../../dom/page.js";
import { ancestorsOf, kindClasses } from "../../dom/selectors.js";
import { linesOf, oneLine, textBeside } from "../../dom/text.js";
import { commonAncestor } from "../examples/spots.js";
import { elementsOf, furnitureAround, ownNames, sizeOf, visibleTextOf } from "./page_layout.js";

const LONGEST_ITEM = 1000;
const MOST_ITEMS = 80;
const BOXES_NAMED = 4;
const HEADING = "h2, h3, h4, h5, h6, strong, b";

/** @param {Page} page @returns {Clue[]} */
export function listClues(page) {
  return page.cached("lists", 0, () => {
    const content = elementsOf(page).filter((e) => !furnitureAround(page, e).length);
    const items = content.filter(
      (e) => e.matches("li, tr, p") && !e.querySelector("li, tr") && sizeOf(page, e) < LONGEST_ITEM,
    );
    /** @param {Element | null} e */
    const kindOf = (e) => (e ? `${e.localName}.${kindClasses(e)[0] ?? ""}` : "");
    const runs = [...Map.groupBy(items, (e) => e.parentElement).values()].flatMap((run) => [
      ...Map.groupBy(run, (e) => e.localName).values(),
    ]);
    // Runs of one kind that are close together are the groups of one list.
    const grouped = [2, 3].flatMap((level) =>
      [...Map.groupBy(runs, ([first]) => ancestorsOf(first)[level - 1]).values()].flatMap((near) =>
        [
          ...Map.groupBy(near, ([first]) => first.localName + kindOf(first.parentElement)).values(),
        ].filter((same) => same.length > 1),
      ),
    );
    const parts = new Set(grouped.flat());
    const lines = content.filter(
      (e) => e.querySelector(":scope > br ~ br") && sizeOf(page, e) < 3 * LONGEST_ITEM,
    );
    return [
      ...runs.flatMap((run) => clueOf(page, run, { one_of_groups: parts.has(run) })),
      ...grouped.flatMap((same) => clueOf(page, same.flat(), { groups_joined: true })),
      ...lines.flatMap((e) =>
        clueOf(page, [e], { lines: true }, linesOf(e).split("\n").map(oneLine)),
      ),
    ];
  });
}

/** @param {Page} page @param {Element[]} elements @param {Clue["features"]} features @param {string[]} [lines] @returns {Clue[]} */
function clueOf(page, elements, features, lines) {
  const items = (
    lines ?? withoutHeadings(page, elements).map((e) => visibleTextOf(page, e))
  ).filter(Boolean);
  if (items.length < 2 || items.length > MOST_ITEMS) return [];
  const box = elements.reduce(commonAncestor);
  const around = [elements[0], box, ...ancestorsOf(box).slice(0, BOXES_NAMED - 1)];
  const before = textBeside(elements[0], "previous");
  const captions = [
    before,
    before && textBeside(before, "previous"),
    textBeside(box, "previous"),
    textBeside(box.parentElement ?? box, "previous"),
  ];
  const names = [
    ...around.flatMap(ownNames),
    ...captions.map((node) => oneLine(node?.data ?? "")).filter((text) => text && text.length < 40),
  ];
  const linked = elements.filter(
    (e) => sizeOf(page, e.querySelector("a") ?? page.doc.head) > 0.8 * sizeOf(page, e),
  );
  const own = {
    ...features,
    list_items: elements[0].localName === "li",
    items_linked: linked.length / elements.length,
  };
  return [{ source: "list", names: ["", ...names], features: own, text: "", items, element: box }];
}

/** Without the items that head a group of the others. @param {Page} page @param {Element[]} elements */
export function withoutHeadings(page, elements) {
  const plain = elements.filter((e) => {
    const heading = e.matches(HEADING) ? e : e.querySelector(HEADING);
    return !heading || sizeOf(page, heading) < sizeOf(page, e);
  });
  return 2 * plain.length > elements.length ? plain : elements;
}
