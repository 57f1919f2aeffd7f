// The forms that run and rename a member.

import { Refusal, attempt, command } from "./api.js";
import { button, card, fill, folded, make, toast } from "./dom.js";
import { explained } from "./errors.js";
import { answerOf, downloads } from "./records.js";
import { waysToCall } from "./snippets.js";

/** @param {string} label @param {HTMLElement} control */
const labelled = (label, control) => make("label", {}, `${label} `, control);

/** @param {string} name @param {any} schema @param {boolean} isRequired */
function argumentField(name, schema, isRequired) {
  const marks = { name: `arg ${name}`, required: isRequired && "", title: schema.description };
  const options = schema.enum ?? (schema.type === "boolean" && [true, false]);
  if (!options) {
    const type = schema.format === "password" ? "password" : "text";
    return labelled(
      name,
      make("input", { ...marks, type, placeholder: String(schema.default ?? "") }),
    );
  }
  const items = ["", ...options].map((option) => make("option", {}, String(option)));
  return labelled(name, make("select", marks, ...items));
}

/** By a member's id. They outlast its form, which may be drawn anew during a run. */
const running = new Set();
/** @type {Map<string, HTMLElement>} */
const answers = new Map();

/** @param {any} shown What `member_show` gave. @param {() => unknown} refresh */
export function memberTools({ members: [member], input, searches, recipe }, refresh) {
  const { id, name } = member;
  const writes = member.route === "write";
  const answer = answers.get(id) ?? make("div.stack", { tabindex: "-1" });
  answers.set(id, answer);
  const hasArguments = Object.keys(input.properties ?? {}).length > 0;
  const page = hasArguments ? "" : (recipe?.url ?? "");

  /** @param {SubmitEvent} event */
  const run = async (event) => {
    event.preventDefault();
    if (running.has(id)) return;
    const form = new FormData(/** @type {HTMLFormElement} */ (event.target), event.submitter);
    const given = [...form].filter(([, value]) => value);
    const { url, query, most, dry } = Object.fromEntries(given);
    const args = given.flatMap(([key, value]) =>
      key.startsWith("arg ") ? [[key.slice(4), value]] : [],
    );
    const request = {
      target: url && { url },
      query,
      max_results: most && Number(most),
      args: args.length ? Object.fromEntries(args) : undefined,
      explain: true,
      ...(writes && { write: true, dry_run: Boolean(dry) }),
    };
    const sends = !member.read_only && !dry;
    running.add(id);
    fill(answer, make("p.quiet", { role: "status" }, "Running…"));
    if (sends) answer.focus(); // or a second Enter would send it again
    try {
      const result = await command("member_run", { id, request });
      if (result.reason) throw new Refusal({ code: result.reason, message: result.error });
      if (sends) /** @type {HTMLFormElement} */ (event.target).reset();
      const files = make("p.row", {}, ...downloads(name ?? id, result.data.results));
      const remark = make("p", { role: "status" }, "The form was filled in, and nothing was sent.");
      fill(answer, ...(dry ? [remark] : [...answerOf(result, true), files]));
    } catch (error) {
      const { code, message } = /** @type {Refusal} */ (error);
      const text =
        sends && code === "unreachable"
          ? explained("unconfirmed", "It may have been written.")
          : message;
      fill(answer, make("p.bad", { role: "alert" }, text));
    }
    running.delete(id);
    refresh();
  };
  const address = make("input", {
    name: "url",
    type: "url",
    placeholder: recipe?.url ?? "https://",
  });
  const controls = make(
    "fieldset.row",
    { "aria-label": "What to ask" },
    member.kind !== "adapter" && make("label.wide", {}, "Page ", address),
    searches && labelled("Query", make("input", { name: "query" })),
    ...Object.entries(input.properties ?? {}).map(([key, schema]) =>
      argumentField(key, schema, input.required?.includes(key)),
    ),
    member.many &&
      labelled(
        "At most",
        make("input", { name: "most", type: "number", min: "1", placeholder: "one page" }),
      ),
    writes && make("button", { name: "dry", value: "1" }, "Dry run"),
    make("button.primary", {}, writes ? "Send" : "Run"),
  );

  const naming = /** @type {HTMLInputElement} */ (make("input", { value: name ?? "" }));
  const rename = async () => {
    if (await attempt("member_name", { id, name: naming.value.trim() || null })) toast("Renamed.");
    refresh();
  };
  naming.addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing) rename();
  });
  const examples = Object.entries(input.properties ?? {}).map(([key, own]) => [
    key,
    String(own.default ?? "…"),
  ]);
  return [
    card(
      "Run",
      !member.read_only && make("p.doubt", {}, "This member may change something on its site."),
      make("form", { submit: run }, controls),
      answer,
      make("p.row", {}, labelled("Name", naming), button("Rename", rename)),
      !writes &&
        folded(
          "calls",
          "How to call it",
          make("div.stack", {}, ...waysToCall(name ?? id, page, Object.fromEntries(examples))),
        ),
    ),
  ];
}
