"""Each folder in cases/ is a test of extraction. README.md says how to add one."""

import subprocess
import sys
from pathlib import Path

import pytest
import trio
from cdp_page import pages_of
from paths import SUPPORT
from saved_pages import learn, read_case, replay, serve

pytestmark = pytest.mark.headless_shell


CASES = sorted(path for path in Path(__file__).with_name("cases").iterdir() if path.is_dir())


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
async def test_what_one_page_teaches_reads_the_others(shared_browser, site, folder):
    case = read_case(folder)
    serve(folder, site)
    with trio.fail_after(120):
        async with pages_of(shared_browser) as open_page:
            recipe = await learn(open_page, case.teach, site.url(f"/{case.teach.page}"))
            outcomes = {
                page: await replay(open_page, recipe, site.origin, page, expected.max_results)
                for page, expected in case.expect.items()
            }
    assert outcomes == {page: expected.outcome for page, expected in case.expect.items()}
    assert case.route in (None, recipe.route)


def test_the_harness_loads_no_actor():
    code = "import sys, cdp_page, saved_pages; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=SUPPORT, text=True).split()
    assert "tabwright.extraction.replay" in loaded
    assert [name for name in loaded if name.startswith("tabwright.actors")] == []
