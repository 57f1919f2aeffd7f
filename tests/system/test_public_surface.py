"""Nothing that a user can rely on goes, and nothing is added to it by accident."""

import pytest
import surface


@pytest.fixture(scope="module")
def current():
    return surface.current()


def test_nothing_that_was_public_has_gone(current):
    if gone := sorted(surface.listed() - current):
        pytest.fail("\n  ".join(["Users rely on these, so put them back:", *gone]), pytrace=False)


def test_all_that_is_public_is_listed(current):
    if new := sorted(current - surface.listed()):
        advice = f"These are new. If they are meant to stay for good, run `{surface.ADD}`:"
        pytest.fail("\n  ".join([advice, *new]), pytrace=False)


def test_adding_to_the_listing_removes_no_line(tmp_path, monkeypatch):
    monkeypatch.setattr(surface, "LISTING", tmp_path / "surface.txt")
    surface.LISTING.write_text("cli gone\ncli kept\n")
    assert surface.add_to_listing({"cli kept", "cli added"}) == ["cli added"]
    assert surface.LISTING.read_text() == "cli added\ncli gone\ncli kept\n"
