// How to call a member from each door.

import { button, make, toast } from "./dom.js";

/** @param {string} word */
const forShell = (word) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;

/** @param {string} name @param {string} url @param {Record<string, string>} args */
export function waysToCall(name, url, args) {
  const flags = Object.entries(args).flatMap(([key, value]) => ["--arg", `${key}=${value}`]);
  const words = ["tabwright", "call", ...(url ? [url] : []), "--member", name, ...flags];
  // These are all strings, which JSON and Python write alike.
  const request = { member: name, ...(url && { target: { url } }), ...(flags.length && { args }) };
  const body = JSON.stringify({ ...(url && { url }), ...args });
  const server = { command: "tabwright", args: ["mcp", "--members", name] };
  const ways = {
    "Command line": words.map(forShell).join(" "),
    Python: `async with tabwright.Engine() as engine:\n    result = await engine.call(${JSON.stringify(request)})`,
    HTTP: `tabwright serve --members ${forShell(name)} --token-file token
curl -H "Authorization: Bearer $(cat token)" --json ${forShell(body)} http://127.0.0.1:19825/members/${encodeURIComponent(name)}`,
    MCP: JSON.stringify({ mcpServers: { tabwright: server } }),
  };
  return Object.entries(ways).map(([door, text]) => {
    const copy = () =>
      navigator.clipboard.writeText(text).then(
        () => toast("Copied."),
        () => toast("It could not be copied. Select it instead."),
      );
    const head = make("p.row", {}, make("strong.grow", {}, door), button("Copy", copy, door));
    return make("div", {}, head, make("pre", {}, text));
  });
}
