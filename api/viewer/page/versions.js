// A member's versions: why each was saved, and what it changed in the rules and in the values.

import { command } from "./api.js";
import { badge, folded, make, moment } from "./dom.js";
import { definitions, partsOf, recipeInWords } from "./recipe.js";
import { shown, table } from "./records.js";

const VERSIONS_COMPARED = 20;

/** @type {Record<string, string>} */
export const CAUSES = {
  taught: "Taught from examples",
  guessed: "Worked out from the page, with no examples",
  refined: "Refined by what its runs showed",
  repaired: "Repaired after the site changed",
  imported: "Imported",
};

/**
 * @param {any} member
 * @param {any[]} versions
 * @param {import("./member.js").Action} action
 */
export async function versionList({ id, pinned, version: inUse }, versions, action) {
  const latest = versions.slice(-VERSIONS_COMPARED);
  const wanted = new Set(latest.flatMap(({ version, follows }) => [version, follows ?? version]));
  const loaded = new Map();
  for (const version of wanted) {
    const asked = { id, version, witnesses: true };
    loaded.set(version, await command("member_show", asked).catch(() => null));
  }
  const items = versions.toReversed().map(({ version, created, cause, follows }) => {
    const [now, before] = [loaded.get(version), loaded.get(follows)];
    const label = version < inUse ? `Roll back to ${version}` : `Use ${version}`;
    const head = make(
      "p.row",
      {},
      make("strong", {}, `Version ${version}`),
      make("span.quiet.grow", {}, `${CAUSES[cause] ?? cause} · ${moment(created)}`),
      version === inUse
        ? badge("success", "in use")
        : !pinned && action(label, "member_rollback", { id, version }),
    );
    const changes =
      now?.recipe &&
      before?.recipe &&
      folded(
        `changes ${id} ${version}`,
        `What changed from version ${follows}`,
        ruleChanges(before.recipe, now.recipe),
        ...valueChanges(before, now),
      );
    if (changes && version === inUse) changes.setAttribute("open", "");
    const rules = now?.recipe && version !== inUse && recipeInWords(now.recipe);
    return make(
      "li",
      {},
      head,
      changes,
      rules && folded(`rules ${id} ${version}`, "Its rules", rules),
    );
  });
  return make("ul", {}, ...items);
}

/** @param {any} before @param {any} now */
function ruleChanges(before, now) {
  const [old, fresh] = [before, now].map((recipe) => {
    const parts = partsOf(recipe).map(([name, lines]) => ({
      name,
      lines: lines.map((line) => make("span", {}, ...line)),
    }));
    return Map.groupBy(parts, ({ name }) => name);
  });
  /** @param {typeof old} own @param {typeof old} other @param {string} name */
  const onlyIn = (own, other, name) => {
    const [lines, others] = [own, other].map(
      (side) => side.get(name)?.flatMap((p) => p.lines) ?? [],
    );
    return lines.filter((line) => !others.some((each) => each.textContent === line.textContent));
  };
  /** @type {[string, HTMLElement[]][]} */
  const parts = [...new Set([...fresh.keys(), ...old.keys()])].map((name) => [
    name,
    [
      ...onlyIn(old, fresh, name).map((line) => make("li.bad", {}, "Gone: ", line)),
      ...onlyIn(fresh, old, name).map((line) => make("li.good", {}, "New: ", line)),
    ],
  ]);
  const changed = parts.filter(([, items]) => items.length);
  return changed.length ? definitions(changed) : make("p", {}, "The rules read the same places.");
}

/** What each version last read, on a page that both have read if there is one. @param {any} before @param {any} now */
function valueChanges(before, now) {
  /** @type {(a: any, b: any) => boolean} */
  const isSame = (a, b) =>
    JSON.stringify([a.url, a.query, a.args]) === JSON.stringify([b.url, b.query, b.args]);
  /** @type {any[][]} */
  const pairs = before.witnesses.flatMap((/** @type {any} */ a) =>
    now.witnesses.map((/** @type {any} */ b) => [a, b]),
  );
  const [old, fresh] = pairs.find(([a, b]) => isSame(a, b)) ?? pairs[0] ?? [];
  if (!old) return [make("p.quiet", {}, "No values were kept to compare.")];
  const [a = {}, b = {}] = [old.records[0], fresh.records[0]];
  const rows = [...new Set([...Object.keys(a), ...Object.keys(b)])].map((name) => {
    const [was, is] = [a[name], b[name]].map((value) => shown(value ?? "none").slice(0, 300));
    return [name.replaceAll("\u203a", "."), was, was === is ? is : make("strong.doubt", {}, is)];
  });
  const caption = isSame(old, fresh)
    ? `The first record of ${old.url}`
    : `First records of different pages: ${old.url} and ${fresh.url}`;
  const heads = ["Field", `Version ${before.version}`, `Version ${now.version}`];
  return [make("p.quiet", {}, caption), table(`Values of version ${now.version}`, heads, rows)];
}
