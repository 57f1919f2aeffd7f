// The controls of a page that an argument could go into.

import { choiceLabel, isShown, plain } from "./choices.js";
import { detailsOf } from "./control_details.js";
import { SEARCH } from "./control_words.js";
import { controlName, identify } from "./controls.js";
import { isDisabled, isSecret } from "../dom/roles.js";
import { ancestorsOf } from "../dom/selectors.js";
import { isVisible, matching } from "../dom/tree.js";

const KEPT = 80;
const FIELD =
  "select, textarea, input:not([type=hidden], [type=radio], [type=file], [type=submit], [type=button], [type=image], [type=reset])";
const CHOICE = "a[href], button, [type=radio], [role=radio], [role=tab]";
const BUTTON = "button:not([type=reset]), [type=submit], [type=button], [role=button]";
const APPLIES = /^(apply|go|show|ok|submit|update|view|anzeigen|appliquer|aplicar|确定|筛选)/i;

/** The button that applies a field's value. @param {Element} field */
function buttonOf(field) {
  const form = field.closest("form");
  for (const box of form ? [form] : ancestorsOf(field).slice(0, 3)) {
    const buttons = [...box.querySelectorAll(BUTTON)].filter(isVisible);
    const found =
      buttons.find((b) => SEARCH.test(controlName(b)) || APPLIES.test(controlName(b))) ??
      buttons.find((b) => form && /** @type {HTMLButtonElement} */ (b).type === "submit");
    if (found) return identify(found);
  }
  return null;
}

/** @param {string[]} values */
export function controlsFor(values) {
  const wanted = new Set(values.map(plain));
  const fields = matching(FIELD).filter((e) => isShown(e) && !isDisabled(e) && !isSecret(e));
  const choices = matching(CHOICE).filter(
    (e) =>
      (wanted.has(plain(choiceLabel(e))) || values.includes(e.getAttribute("value") ?? "\0")) &&
      isShown(e),
  );
  // The boxes that select a table's rows would crowd out the form.
  const forms = fields.filter((e) => !e.matches("td [type=checkbox]"));
  return [...forms.slice(0, KEPT), ...choices.slice(0, KEPT)].map((element) => ({
    control: identify(element),
    details: detailsOf(element),
    button: element.matches(`${FIELD}, [type=radio]`) ? buttonOf(element) : null,
  }));
}
