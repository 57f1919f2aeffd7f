"""The viewer's files, as the `browser` clip's web page."""

from typing import Any

from tabwright.hub.clips import BROWSER
from tabwright.viewer.assets import find_asset


def web_file(request: dict[str, Any]) -> dict[str, Any]:
    """The error codes are the hub's own, which it turns into HTTP's 404 and 400."""
    if request["clip_name"] != BROWSER or (asset := find_asset(request["path"])) is None:
        return {"error": {"code": "not_found", "message": "There is no such file."}}
    size, offset, length = len(asset.content), request["offset"], request["length"]
    about = {"content_type": asset.content_type, "etag": asset.etag, "total_size": size}
    known = {tag.strip().removeprefix("W/") for tag in request["if_none_match"].split(",")}
    if known & {asset.etag, "*"}:
        return about | {"not_modified": True}
    if not 0 <= offset <= size or length < 0:
        return {"error": {"code": "invalid_argument", "message": f"The file has {size} bytes."}}
    return about | {"content": asset.content[offset : offset + length if length else size]}
