// Whether an address is another page of the same list, or of the same kind.

const PAGE_WORD =
  "pages?|paged|pg|pn|p|seite|pagina|strona|offset|start|from|skip|cursor|after|before";
const PAGE_PARAMETER = new RegExp(
  `^_?(?:${PAGE_WORD}|next|o|first|since|max_?id)$|page|offset|cursor|^continu`,
  "i",
);
const PAGE_ENDING = new RegExp(String.raw`[/_,-](?:${PAGE_WORD})[/_=:-]?\d+$`, "i");
const CURSOR_ENDING = /\/(?:cursor|after|before)\/[^/]+$/i;
const NUMBER_ENDING = /(?:[/_-]|(?<=\p{L}))\d{1,4}$/u;

/** @param {URL} url */
function pathOf({ pathname, hash }) {
  const route = /^#!?\//.test(hash) ? hash.slice(1).split("?")[0] : "";
  return (pathname + route).replace(/\.\w{2,5}$|\/$/, "");
}

/** @param {string} path @param {RegExp} ending */
function pathWithout(path, ending) {
  return path.replace(ending, "").replace(/\/(?:index|default)$/i, "");
}

/**
 * Whether `to` is another page of the list at `from`: the paths differ only in a number, or `to`
 * has a paging parameter. A manual's or a calendar's "next" link fails this test.
 * @param {string} from
 * @param {string} to
 */
export function isSameList(from, to) {
  const [here, there] = [new URL(from), new URL(to)];
  if (here.host !== there.host || here.href === there.href) return false;
  const [old, path] = [pathOf(here), pathOf(there)];
  if (pathWithout(old, /$/) === pathWithout(path, /$/)) return true;
  if (CURSOR_ENDING.test(path))
    return pathWithout(old, CURSOR_ENDING) === pathWithout(path, CURSOR_ENDING);
  if (PAGE_ENDING.test(path)) {
    const [ours, theirs] = [pathWithout(old, PAGE_ENDING), pathWithout(path, PAGE_ENDING)];
    return ours === theirs || !ours;
  }
  if (NUMBER_ENDING.test(path)) {
    const [number, before] = [path, old].map((p) => Number(/\d+$/.exec(p)?.[0]));
    const stems = [
      pathWithout(old, /$/),
      ...(number === before + 1 ? [pathWithout(old, NUMBER_ENDING)] : []),
    ];
    if (stems.includes(pathWithout(path, NUMBER_ENDING))) return true;
  }
  return [...there.searchParams].some(
    ([name, value]) => PAGE_PARAMETER.test(name) && here.searchParams.get(name) !== value,
  );
}

/** The page number that an address has. @param {string} url */
export function pageNumberOf(url) {
  const found =
    /[?&/_-](?:page[_-]?(?:no|num|number)?|paged|pg|p|seite|pagina)[=/-](\d{1,5})(?![\w-])/i.exec(
      url,
    );
  return found ? Number(found[1]) : undefined;
}

/** What the addresses of one kind of page share. @param {string} address */
export function addressForm(address) {
  const { host, pathname, searchParams } = new URL(address);
  const parts = pathname.split("/").filter(Boolean);
  const first = parts.length > 1 || searchParams.size ? (parts[0] ?? "") : /[\d-]/.test(pathname);
  return `${host} ${String(first).replace(/\d+/g, "")} ${parts.length} ${[...searchParams.keys()][0]}`;
}
