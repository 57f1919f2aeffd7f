// Any value as JSON of a bounded size. This one module runs in the page's own world.

/**
 * @param {unknown} value
 * @param {number} limit Roughly the most characters to give.
 * @returns {Promise<string>} the JSON of `{result, truncated}`
 */
export async function serialize(value, limit) {
  let room = limit;
  let truncated = false;
  /** @type {unknown[]} */
  const path = [];
  const full = () => (truncated ||= room <= 0);

  /** @param {string} text */
  const string = (text) => {
    const kept = text.slice(0, Math.max(room, 40));
    truncated ||= kept.length < text.length;
    room -= kept.length + 2;
    return JSON.stringify(kept.toWellFormed());
  };

  /** @param {any} item @returns {string} */
  const write = (item) => {
    room -= 4;
    if (item === undefined || item === null) return "null";
    if (typeof item === "number")
      return Number.isFinite(item) ? String(item) : string(String(item));
    if (typeof item === "boolean") return String(item);
    if (typeof item === "bigint")
      return String(item).length < 1000 ? String(item) : string(String(item));
    if (typeof item !== "object") return string(String(item));
    if (path.includes(item)) return '"[Circular]"';
    if (path.length > 60) return ((truncated = true), '"[Too deep]"');
    path.push(item);
    try {
      return writeObject(item);
    } catch (error) {
      return string(`[Unreadable: ${error}]`);
    } finally {
      path.pop();
    }
  };

  /** @param {any} item */
  const writeObject = (item) => {
    if (item.window === item) return '"[Window]"';
    if (item instanceof Node)
      return string(item instanceof Element ? `<${item.localName}>` : item.nodeName);
    if (item instanceof Error || item instanceof RegExp) return string(String(item));
    if (typeof item.toJSON === "function" && !Array.isArray(item)) return write(item.toJSON());
    const parts = [];
    if (!(item instanceof Map) && typeof item[Symbol.iterator] === "function") {
      for (const inner of item) {
        if (full()) break;
        parts.push(write(inner));
      }
      return `[${parts}]`;
    }
    for (const [key, inner] of item instanceof Map ? item : Object.entries(item)) {
      if (full()) break;
      if (inner !== undefined) parts.push(`${string(String(key))}:${write(inner)}`);
    }
    return `{${parts}}`;
  };

  return `{"result":${write(await value)},"truncated":${truncated}}`;
}
