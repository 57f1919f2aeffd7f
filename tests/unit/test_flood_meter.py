"""A flood is muted, and only a page that goes on after that counts as endless."""

from tabwright.actors.tab.page.flood_meter import BURST, ENDLESS_AFTER, FloodMeter

PAGE_CLOCK = 1_700_000_000_000


def muted_at(now):
    meter = FloodMeter()
    for _ in range(BURST):
        assert not meter.is_flood
        meter.admits(PAGE_CLOCK, 0)
    assert meter.is_flood
    meter.mute(now)
    return meter


def test_messages_that_were_already_on_their_way_are_not_an_endless_loop():
    meter = muted_at(5000)
    for _ in range(2 * ENDLESS_AFTER):
        meter.admits(PAGE_CLOCK + 4999, 60_000)
    assert not meter.is_endless


def test_messages_logged_after_the_mute_are():
    meter = muted_at(5000)
    for _ in range(ENDLESS_AFTER):
        assert not meter.is_endless
        meter.admits(PAGE_CLOCK + 5001, 60_000)
    assert meter.is_endless
