// The teaching panel: from pointed values, by a preview, to a saved member.

/** @import { Field } from "./lesson.js" */
import { Refusal, attempt, command, poll } from "./api.js";
import { byId, counted, fill, make, memberLink, toast } from "./dom.js";
import { Lesson } from "./lesson.js";
import { pointFor, setPointing, valueAt } from "./pointer.js";
import { answerOf } from "./records.js";
import { waysToCall } from "./snippets.js";
import { fieldItem } from "./teach_fields.js";
import { Steps } from "./teach_steps.js";

const SAVE_SECONDS = 240;
const OFF_STEPS = "With recorded steps, point only at the page that they led to.";

/** @type {Record<string, string>} */
const GUIDES = {
  point: "Click each value that you want.",
  browse: "Your clicks go to the page. Open another like it, to check the values there.",
  record: "Your steps are recorded. Search or filter, and then choose Point.",
};

const panel = byId("teach");
let [lesson, steps] = [new Lesson(), new Steps()];
let [tab, url, mode] = ["", "", "point"];
/** @type {Field | undefined} */
let correcting;
/** The latest preview, which is null while one is on its way or after one has failed. @type {any} */
let previewed = null;
let previews = 0;
let isSaving = false;
let stopping = Promise.resolve();

/** @param {string} shown The tab in the picture, or "". */
export function teachOn(shown) {
  tab = shown;
}

const isTeaching = () => !panel.hidden && !byId("teaching").hidden;

/** @param {string} [text] */
function say(text = GUIDES[mode]) {
  byId("teach-says").textContent = text;
}

/** @param {string} wanted */
async function setMode(wanted) {
  const before = mode;
  byId("mode").querySelector(`[value=${(mode = wanted)}]`).checked = true;
  setPointing(!panel.hidden && mode === "point");
  say();
  if (before === "record") await (stopping = steps.stop().catch(() => {}));
  if (mode === "record") {
    [lesson.fields, lesson.examples] = [[], []];
    await steps.start(tab);
    changed();
  }
}

function drawFields() {
  const controls = { lesson, url, correcting, changed, correct, widen, markAbsent };
  fill(byId("fields"), ...lesson.fields.map((field, at) => fieldItem(controls, field, at)));
  byId("save-member").disabled = !previewed || isSaving;
}

async function changed() {
  const own = ++previews;
  [previewed, correcting, byId("save-error").textContent] = [null, undefined, ""];
  drawFields();
  if (!lesson.fields.length) return fill(byId("preview"));
  fill(byId("preview"), make("p.quiet", {}, "Reading the page…"));
  try {
    const result = await command("preview", {
      tab,
      request: { ...lesson.request(), explain: true },
    });
    const { marks: placed } = await command("point", { tab, marks: marks() });
    if (own !== previews) return;
    const isElsewhere =
      lesson.isList && placed.length && placed.every((/** @type {any} */ m) => m.row === null);
    const warning =
      "These rows are not where you pointed. Press Correct, and point at that value in a second row.";
    previewed = result;
    fill(byId("preview"), isElsewhere && make("p.bad", {}, warning), ...answerOf(result));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (own !== previews) return;
    const advice = "Correct or remove a field, or check whether the page has a list.";
    fill(byId("preview"), make("p.bad", {}, `${error.reason} ${advice}`));
  }
  drawFields();
}

function marks() {
  const elements = lesson.on(url).flatMap(({ picks }) => [...picks.values()].map((p) => p.element));
  return elements.filter(Boolean).slice(0, 200);
}

/** @param {any} reply Of `point`. */
function seen(reply) {
  if (reply.url === url) return;
  url = reply.url;
  if (lesson.fields.length) changed();
}

/** @param {any} reply Of `point`. */
async function taken(reply) {
  await stopping;
  if (isSaving || !isTeaching()) return;
  const values = reply.pointed?.values ?? [];
  url = reply.url;
  if (reply.pointed?.is_frame)
    return say("That is a frame. Open its own address, and teach there.");
  if (!values.length) return say("There is no value there.");
  if (isOffSteps()) return say(OFF_STEPS);
  if (correcting && !values.some((/** @type {any} */ { type }) => type === correcting?.type))
    return say(
      `That is no ${correcting.type}. Point at another value, or change the field’s type.`,
    );
  lesson.take(reply, correcting);
  if (!byId("member-name").value) suggestName();
  say(lesson.isList ? "Click more values of that row. Each outlined row is read." : undefined);
  changed();
}

/** @param {Field} field */
async function correct(field) {
  correcting = correcting === field ? undefined : field;
  if (mode !== "point") await setMode("point");
  say(correcting && `Point at the right ${field.name}${lesson.isList ? ", in any row" : ""}.`);
  drawFields();
}

/** @param {Field} field @param {string} element */
async function widen(field, element) {
  const pointed = (await valueAt({ element, move: "wider" }))?.pointed;
  if (!pointed?.values.some((/** @type {any} */ { type }) => type === field.type))
    return say(`Nothing wider is a ${field.type}.`);
  const pick = lesson.picksOf(field).find((each) => each.element === element);
  Object.assign(pick ?? {}, { element: pointed.element, options: pointed.values });
  changed();
}

/** @param {Field} field */
function markAbsent(field) {
  if (isOffSteps()) return say(OFF_STEPS);
  lesson.markAbsent(field, url, previewed?.data.results[0] ?? {});
  changed();
}

async function suggestName() {
  const { hostname, pathname } = new URL(url);
  const words = pathname
    .toLowerCase()
    .split("/")
    .filter((part) => /^[a-z][a-z_-]{2,30}$/.test(part));
  const base =
    (lesson.isList ? words.at(-1) : words.at(-2) && `${words.at(-2)}-page`) ??
    hostname.replace(/\W+/g, "-");
  const { members = [] } = await command("member_list").catch(() => ({}));
  const used = new Set(members.flatMap((/** @type {any} */ member) => [member.id, member.name]));
  let name = base;
  for (let n = 2; used.has(name); n++) name = `${base}-${n}`;
  byId("member-name").value ||= name;
}

async function learned() {
  const { target, example_pages: pages, ...rest } = lesson.request();
  const request = { ...rest, timeout: SAVE_SECONDS };
  if (!steps.events.length) return command("call", { ...request, target, example_pages: pages });
  const learn = { ...request, examples: pages[0].examples, args: steps.args };
  return command("trace", { tab: steps.tab, action: "stop", learn, timeout: SAVE_SECONDS + 10 });
}

/**
 * A member that was there already may give these examples. Others may call it by its name.
 * @param {string} wanted @returns {Promise<[string, any]>} The name that it has, and its answer.
 */
async function saved(wanted) {
  /** @type {{ members: any[] }} */
  const { members } = await command("member_list");
  if (members.some(({ id, name }) => wanted === id || wanted === name))
    throw new Refusal({ message: `Another member is called ${wanted}.` });
  const result = await learned();
  if (result.reason) throw new Refusal({ code: result.reason, message: result.error });
  const kept = members.find(({ id }) => id === result.member)?.name;
  if (kept) toast(`The member ${kept} is for these pages and fields, and keeps its name.`);
  else if (await attempt("member_name", { id: result.member, name: wanted }))
    return [wanted, result];
  return [kept ?? result.member, result];
}

/** @param {Event} event */
async function save(event) {
  event.preventDefault();
  if (!previewed || isSaving) return;
  if (steps.events.length && lesson.urls.length > 1) return say(OFF_STEPS);
  const name = byId("member-name").value.trim();
  setSaving(true);
  say("Learning it in a fresh tab, and testing it…");
  try {
    showSaved(...(await saved(name)));
  } catch (error) {
    byId("save-error").textContent = `It was not saved. ${/** @type {Error} */ (error).message}`;
  }
  setSaving(false);
  say();
}

/** What is being saved must stay what is shown. @param {boolean} isOn */
function setSaving(isOn) {
  isSaving = isOn;
  for (const id of ["shape", "mode", "steps", "fields", "start-over"]) byId(id).inert = isOn;
  drawFields();
}

const isOffSteps = () => steps.events.length > 0 && (tab !== steps.tab || url !== steps.url);

/** @param {string} name @param {any} result */
function showSaved(name, result) {
  const title = make(
    "h2",
    { tabindex: "-1" },
    "Saved as ",
    make("a", { href: memberLink(result.member) }, name),
  );
  const count = counted(result.data.results.length, "record");
  const doubts = result.doubts.map((/** @type {any} */ { message }) =>
    make("p.doubt", {}, message),
  );
  const page = steps.events.length ? "" : lesson.urls[0];
  byId("saved").replaceChildren(
    title,
    make("p", {}, `In a fresh tab, it read ${count}. Call it from anywhere:`),
    ...doubts,
    ...waysToCall(name, page, steps.args),
  );
  byId("teaching").hidden = true;
  title.focus();
}

async function startOver() {
  byId("teaching").hidden = false;
  byId("saved").replaceChildren();
  byId("member-name").value = "";
  await setMode("point");
  [lesson, steps] = [Object.assign(new Lesson(), { isList: lesson.isList }), new Steps()];
  steps.draw();
  changed();
}

pointFor({
  tab: () => (isTeaching() ? tab : ""),
  marks,
  hasRows: () => Boolean(previewed),
  seen,
  taken,
});
poll(panel, 500, async () => mode === "record" && steps.tab && steps.refresh());
byId("teach-toggle").onclick = () => {
  if (panel.hidden && !tab) return toast("Connect first.");
  byId("teach-toggle").ariaExpanded = String(panel.hidden);
  panel.hidden = !panel.hidden;
  drawFields();
  setMode("point");
};
byId("mode").onchange = (/** @type {any} */ { target }) => setMode(target.value);
byId("shape").onchange = (/** @type {any} */ { target }) => {
  lesson.reshape(target.value === "list");
  changed();
};
byId("save").onsubmit = save;
byId("start-over").onclick = startOver;
