"""Folders as browser-site-scraper leaves them, and what tests of the library share."""

import json
from datetime import UTC, datetime, timedelta

from loopback import own

WORKS = "def run(input): return {'status': 'success', 'data': {'results': [{'by': %r}]}}"
NEEDS_ITS_TOOL = "from scraper_session import Browser\ndef run(input): return Browser().scrape()"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def legacy_folder(root, members):
    """Each member has its score's keys, and perhaps a `pattern`, `keywords` and a `script`."""
    index, scores = [], {}
    for name, given in members.items():
        scores[name] = score = dict(given)
        match = {
            "domain_pattern": score.pop("pattern", f"*.{name}.example*"),
            "keyword": score.pop("keywords", [name]),
        }
        index.append({"member_id": name, "description": f"About {name}", "match": match})
        if script := score.pop("script", WORKS % name):
            write(root / "members" / name / "script.py", script)
    write(root / "_index.json", {"members": index})
    write(root / "registry.json", {"members": scores})
    return root


def contents(root):
    return {p.relative_to(root): p.read_bytes() for p in root.rglob("*") if p.is_file()}


async def library(engine):
    return {member["id"]: member for member in own(await engine.command("member_list"))}


async def patrol(engine, **flags):
    found = (await engine.command("patrol", **flags))["findings"]
    return sorted((finding["kind"], finding["member_id"]) for finding in found)
