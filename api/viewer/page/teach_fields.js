// The teaching panel's list of fields.

/** @import { Field, Lesson } from "./lesson.js" */
import { button, make } from "./dom.js";
import { optionOf } from "./lesson.js";
import { shown } from "./records.js";

/**
 * @typedef {object} Panel
 * @property {Lesson} lesson
 * @property {string} url The page that is shown.
 * @property {Field | undefined} correcting
 * @property {() => void} changed
 * @property {(field: Field) => void} correct
 * @property {(field: Field, element: string) => void} widen
 * @property {(field: Field) => void} markAbsent
 */

/** @param {Panel} panel @param {Field} field @param {number} at */
export function fieldItem(panel, field, at) {
  const { lesson, url, changed } = panel;
  const here = lesson.on(url).flatMap(({ picks }) => picks.get(field) ?? [])[0];
  const option = here && optionOf(field, here);
  /** @param {string} what */
  const marks = (what) => ({
    "aria-label": `${what} of field ${at + 1}`,
    "data-key": `${what} ${at}`,
  });
  const name = make("input.grow", {
    ...marks("Name"),
    value: field.name,
    change({ target }) {
      target.value = field.name = lesson.freeName(target.value.trim() || field.name, field);
      changed();
    },
  });
  const types = lesson
    .typesOf(field)
    .map((type) => make("option", { selected: type === field.type && "" }, type));
  /** @param {{ target: HTMLSelectElement }} event */
  const retype = ({ target }) => {
    const [pick] = lesson.picksOf(field);
    const isSuggested = optionOf(field, pick)?.name === field.name.replace(/_\d+$/, "");
    field.type = target.value;
    if (isSuggested) field.name = lesson.freeName(optionOf(field, pick)?.name ?? field.name, field);
    changed();
  };
  const value =
    option && field.type === "text"
      ? make("input.grow", {
          ...marks("Example"),
          title: "Cut it down, if only a part is wanted",
          value: option.value,
          change({ target }) {
            target.value = option.value = target.value.trim() || option.value;
            changed();
          },
        })
      : make(
          "span.grow.clip.quiet",
          {},
          option ? shown(option.value) : here ? "Not on this page" : "",
        );
  const correct = button("Correct", () => panel.correct(field), String(at));
  correct.ariaPressed = String(panel.correcting === field);
  const canBeAbsent = !lesson.isList && url !== lesson.urls[0];
  return make(
    "li.stack",
    { "aria-label": field.name },
    make(
      "p.row",
      {},
      name,
      make("select", { ...marks("Type"), change: retype }, ...types),
      button("Remove", () => (lesson.remove(field), changed()), String(at)),
    ),
    make(
      "p.row",
      {},
      value,
      here?.element && button("Wider", () => panel.widen(field, here.element), String(at)),
      canBeAbsent && button("Not here", () => panel.markAbsent(field), String(at)),
      correct,
    ),
  );
}
