"""Fetches a collection of site adapters with git, only when asked."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import anyio
from anyio import to_thread

from tabwright.core.errors import CommandError
from tabwright.core.masking import mask_urls
from tabwright.messages.commands import DEFAULT_COLLECTION
from tabwright.messages.tab_commands import Reply


async def update_collection(home: Path, url: str | None) -> Reply:
    folder = home / "bb-sites"
    if await anyio.Path(folder).exists():
        origin = await _git("--git-dir", str(folder / ".git"), "remote", "get-url", "origin")
        if url not in (None, origin):
            raise CommandError(
                "update_failed",
                f"{folder} holds another collection, {mask_urls(origin)}.",
                "Move that folder away first. It is not replaced, as it may have your changes.",
            )
        await _git("-C", str(folder), "pull", "--ff-only")
    else:
        origin = url or DEFAULT_COLLECTION
        # Beside its place and then renamed, so that half a clone is never read.
        try:
            scratch = Path(tempfile.mkdtemp(dir=home, prefix=".cloning-"))
        except OSError as error:
            hint = "Check its permissions and the disk's free space."
            raise CommandError("storage", f"{home} cannot be written: {error}", hint) from None
        try:
            await _git("clone", "--depth", "1", "--", origin, str(scratch / "clone"))
            await anyio.Path(scratch / "clone").rename(folder)
        finally:
            with anyio.CancelScope(shield=True):
                await to_thread.run_sync(shutil.rmtree, scratch, True)
    commit = await _git("-C", str(folder), "rev-parse", "--short", "HEAD")
    return {"path": str(folder), "url": mask_urls(origin), "commit": commit}


async def _git(*arguments: str) -> str:
    # Nobody is there to answer a prompt, and `ext::` URLs would run a program.
    quiet = {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}
    try:
        done = await anyio.run_process(
            ["git", *arguments], stdin=subprocess.DEVNULL, check=False, env=os.environ | quiet
        )
    except (OSError, ValueError) as error:
        hint = "Install git." if isinstance(error, OSError) else "Check the URL."
        raise CommandError("update_failed", f"git cannot be run: {error}", hint) from None
    if done.returncode:
        said = mask_urls(done.stderr.decode(errors="replace").strip()[-500:])
        raise CommandError("update_failed", f"git failed: {said}", "Check the URL and the network.")
    return done.stdout.decode(errors="replace").strip()
