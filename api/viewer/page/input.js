// Sends the person's mouse, wheel, keys, pastes and input method to the page.

export const [MOUSE, WHEEL, KEY, TEXT, COMPOSING] = [0x01, 0x02, 0x03, 0x04, 0x05];
const BUTTONS = ["left", "middle", "right"];
const DOUBLE_MS = 500;
const LINE_PIXELS = 40;
/** In characters. Even escaped, that is within a data channel's 64 KiB. */
const TEXT_PIECE = 8000;

/** @param {MouseEvent | KeyboardEvent} event */
const modifiersOf = (event) =>
  +event.altKey + 2 * +event.ctrlKey + 4 * +event.metaKey + 8 * +event.shiftKey;

/** @typedef {(opcode: number, body: object) => void} Send */

/**
 * @param {HTMLElement} stage
 * @param {HTMLVideoElement} video
 * @param {HTMLTextAreaElement} keys A hidden field, as only a text field gets IME input and pastes.
 * @param {Send} send
 */
export function relayInput(stage, video, keys, send) {
  relayPointer(stage, video, keys, send);
  relayKeys(stage, keys, send);
  relayText(keys, send);
}

/**
 * The picture's size. While the stream moves to WebRTC there is no picture, and the last one counts.
 * @param {HTMLVideoElement} video
 */
export const sizeOf = (video) => [
  video.videoWidth || video.width,
  video.videoHeight || video.height,
];

/**
 * Where in the picture, from 0 to 1. The picture is centred, and may not fill its element.
 * @param {HTMLVideoElement} video
 * @param {MouseEvent} event
 */
export function placeOf(video, event) {
  const box = video.getBoundingClientRect();
  const size = sizeOf(video);
  const scale = Math.min(box.width / size[0], box.height / size[1]);
  const x = 0.5 + (event.clientX - box.x - box.width / 2) / (size[0] * scale);
  const y = 0.5 + (event.clientY - box.y - box.height / 2) / (size[1] * scale);
  const within = (/** @type {number} */ value) => Math.min(1, Math.max(0, value));
  return {
    isOn: x === within(x) && y === within(y),
    x: within(x),
    y: within(y),
    modifiers: modifiersOf(event),
  };
}

/** @param {HTMLElement} stage @param {HTMLVideoElement} video @param {HTMLElement} keys @param {Send} send */
function relayPointer(stage, video, keys, send) {
  let heldButton = "none";
  /** @param {"move" | "down" | "up"} type @param {MouseEvent} event */
  const relay = (type, event) => {
    const { isOn, ...place } = placeOf(video, event);
    if (heldButton === "none" && (!isOn || type === "up")) return; // but a drag goes on outside it
    const button = type === "move" ? heldButton : (BUTTONS[event.button] ?? "none");
    if (type === "up" && !event.buttons) heldButton = "none";
    else if (heldButton === "none") heldButton = button;
    send(MOUSE, {
      type,
      ...place,
      button,
      buttons: event.buttons,
      count: Math.min(event.detail, 3),
    });
  };
  stage.addEventListener("mousedown", (event) => {
    event.preventDefault();
    // An input method shows its candidates beside the field.
    const box = stage.getBoundingClientRect();
    Object.assign(keys.style, {
      left: `${event.clientX - box.x}px`,
      top: `${event.clientY - box.y}px`,
    });
    keys.focus({ preventScroll: true });
    relay("down", event);
  });
  addEventListener("mouseup", (event) => relay("up", event));
  addEventListener("mousemove", (event) => {
    if (heldButton !== "none" || event.target === video) relay("move", event);
  });
  stage.addEventListener("contextmenu", (event) => event.preventDefault());
  stage.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const { isOn, ...place } = placeOf(video, event);
      const unit = [1, LINE_PIXELS, sizeOf(video)[1]][event.deltaMode];
      if (isOn) send(WHEEL, { ...place, dx: event.deltaX * unit, dy: event.deltaY * unit });
    },
    { passive: false },
  );
}

/** @param {HTMLElement} stage @param {HTMLElement} keys @param {Send} send */
function relayKeys(stage, keys, send) {
  /** @type {Map<string, object>} */
  const down = new Map();
  let escapedAt = -Infinity;
  stage.addEventListener("keydown", (event) => {
    if (event.target !== stage || event.key !== "Enter") return;
    event.preventDefault();
    keys.focus({ preventScroll: true });
  });
  keys.addEventListener("keydown", (event) => {
    const isShortcut = (event.ctrlKey && !event.getModifierState("AltGraph")) || event.metaKey;
    const isPaste =
      (isShortcut && event.keyCode === 86) || (event.shiftKey && event.key === "Insert");
    // These arrive as text, by the events below.
    if (isPaste || event.isComposing || event.keyCode === 229 || event.key === "Dead") return;
    event.preventDefault();
    if (event.key === "Escape" && event.timeStamp - escapedAt < DOUBLE_MS) return stage.focus();
    escapedAt = event.key === "Escape" ? event.timeStamp : -Infinity;
    const printed = event.key === "Enter" ? "\r" : [...event.key].length === 1 ? event.key : "";
    const text = isShortcut ? "" : printed;
    // With AltGr, or a Mac's Option, the modifiers have chosen the character, and are used up.
    const isChosen = text && event.altKey && (event.ctrlKey || !/^[a-z0-9\r ]$/i.test(text));
    const key = { key: event.key, code: event.code, number: event.keyCode };
    down.set(event.code, key);
    send(KEY, { type: "down", ...key, text, modifiers: isChosen ? 0 : modifiersOf(event) });
  });
  keys.addEventListener("keyup", (event) => {
    const key = down.get(event.code);
    if (down.delete(event.code)) send(KEY, { type: "up", ...key, modifiers: modifiersOf(event) });
  });
  keys.addEventListener("blur", () => {
    for (const key of down.values()) send(KEY, { type: "up", ...key });
    down.clear();
  });
}

/** @param {HTMLTextAreaElement} keys @param {Send} send */
function relayText(keys, send) {
  /** @param {string} text */
  const commit = (text) => {
    const characters = [...text.toWellFormed()];
    for (let at = 0; at < characters.length; at += TEXT_PIECE) {
      send(TEXT, { text: characters.slice(at, at + TEXT_PIECE).join("") });
    }
    keys.value = "";
  };
  keys.addEventListener("paste", (event) => {
    event.preventDefault();
    commit(event.clipboardData?.getData("text/plain") ?? "");
  });
  keys.addEventListener("compositionupdate", ({ data }) => send(COMPOSING, { text: data }));
  keys.addEventListener("compositionend", ({ data }) =>
    data ? commit(data) : send(COMPOSING, { text: "" }),
  );
  keys.addEventListener("input", (event) => {
    if (!(/** @type {InputEvent} */ (event).isComposing)) commit(keys.value);
  });
}
