"""The viewer's Members, Activity and Watches."""

import csv
import html
import re

import shell
from anyio import to_thread
from loopback import KETTLE, product
from watching import link, person_at

from tabwright.actors.runtime import journal
from tabwright.messages.activity import Activity

MARKUP = "=1+<img src=x onerror=alert(1)>"


async def test_a_repair_is_shown_and_a_member_is_run(second, send, shop, home, tmp_path):
    member = (await send("call", **shop.request("/item/1", examples=[KETTLE])))["member"]
    await send("member_export", id=member, path=str(tmp_path / "copy"))
    redesigned = "<title>{0} | Shop</title><article><h2 id=what>{0}</h2><b class=cost>{1}</b></article>".format
    shop["/item/1"] = redesigned("Blue kettle", "$24.50")
    shop["/item/2"] = redesigned(html.escape(MARKUP), "$89.00")
    assert (await send("call", **shop.request("/item/1")))["served_by"] == "repair"
    async with person_at(second, await link(), udp=False) as person:
        await person.press_button("Members")
        await person.sees("Repaired after the site changed", "#member")
        await person.sees("has yet to succeed", "#member")
        await person.sees("What changed from version 1")
        changes = await person.eval("$('#member-more details').innerText")
        assert re.search(r"Gone: .*\.price", changes)
        assert re.search(r"New: .*\.cost", changes)
        await person.shows_table(
            "#member-more",
            [
                ["Field", "Version 1", "Version 2"],
                ["name", *["Blue kettle"] * 2],
                ["price", "24.5", "24.5"],
            ],
        )
        await person.press_button("Its rules")
        await person.sees("product-name", "#member-more li:last-child details")

        await person.mouse("$('[name=url]')")
        await person.type(f"{shop.url('/item/2')}\n")
        await person.shows_table("#member-tools", [["name", "price"], [MARKUP, "89"]])
        assert re.match(r"\d+% · .", await person.eval("$('#member-tools td small').innerText"))
        await person.audit()
        await person.eval("URL.createObjectURL = (blob) => (window.file = blob, '#members')")
        await person.eval("HTMLAnchorElement.prototype.click = () => {}")
        await person.press_button("Download CSV")
        rows = list(csv.reader((await person.eval("file.text()")).splitlines()))
        assert rows == [["name", "price"], [f"'{MARKUP}", "89"]]

        await person.mouse("named('Name').control")
        await person.type("items\n")
        await person.sees("items", "#members")
        await person.press_button("Roll back to 1")
        await person.sees("Use 2")
        assert (await send("member_show", id="items"))["members"][0]["version"] == 1

        await send("member_import", path=str(tmp_path / "copy"), id="twin")
        await person.eval("location.hash = 'members/items'")
        await person.press_button("Merge all duplicates")
        await person.eval("location.hash = 'members/twin'")
        await person.sees(f"Merged into {member}")
        await person.press_button("Revive")
        await person.until("!document.body.innerText.includes('Merged into')")
        await person.press_button("Pin")
        await person.sees("Unpin")
        [twin] = (await send("member_show", id="twin"))["members"]
        assert twin["pinned"]
        assert twin["status"] != "dead"

        (folder := home / "members/coded").mkdir(parents=True)
        (folder / "member.json").write_text('{"fields": ["depth", "colour"]}')
        (folder / "script.py").write_text("def run(input):\n    return {}\n")
        await person.eval("location.hash = 'members/coded'")
        await person.sees("Its fields: depth, colour.")
        await person.eval("location.hash = 'members/nobody'")
        await person.sees("There is no such member: nobody", "#member")
        assert await person.eval("$('#member-tools').innerText + $('#member-more').innerText") == ""


async def test_activity_watches_and_crawls(second, send, shop, tmp_path):
    await send("call", **shop.request("/item/1", examples=[KETTLE]))
    shop["/item/3"] = product(
        "Oak shelf", "$5.00", "<a href=/item/1>Kettle</a><a href=/item/9>Gone</a>"
    )
    missing = shop.url(f"/item/{'long' * 60}")
    (urls := tmp_path / "urls.txt").write_text(
        "\n".join([missing, *(shop.url(f"/item/2?n={n}") for n in range(55))])
    )
    await to_thread.run_sync(shell.tabwright, "batch", urls, "--out", tmp_path / "items.jsonl")
    await to_thread.run_sync(
        shell.tabwright, "crawl", shop.url("/item/3"), "--out", tmp_path / "pages"
    )
    await send("watch_add", name="kettle", request=shop.request("/item/1"))
    await send("watch_run", name="kettle")
    async with person_at(second, await link(), udp=False) as person:
        await person.press_button("Activity")
        await person.sees("1–50 of 62.")
        await person.press_button("Older")
        await person.sees("The record ends here.")
        await person.sees("Explored the page", "#calls")
        await person.press_button("3 failures")
        await person.sees("1–3 of 3.")
        await person.eval("$('#by-batch').focus()")
        await person.type("batch")
        await person.sees("1–1 of 1.")
        await person.press_button("The page at that time")
        text = await person.eval("$('#calls').innerText")
        assert all(part in text for part in (missing, "batch items.jsonl", "Check the address."))
        assert re.search("(?s)registry.*runner.*session.*tab", text)
        await person.audit()

        shop["/item/1"] = product(html.escape(MARKUP), "$24.50")
        await person.press_button("Watches")
        await person.press_button("Run now")
        await person.sees("1 changed", "#watches")
        await person.mouse("$('#watches summary')")
        await person.sees(f"name\tBlue kettle\t{MARKUP}", "#watches table")
        await person.sees("2 calls succeeded, 2 failed", "#crawls")
        await person.sees("Failed: 2, for not found", "#crawls")
        await person.audit()
        await person.click_button("Its calls", "#crawls")
        await person.sees("1–4 of 4.")


def test_successes_do_not_push_failures_out_of_the_record():
    record = journal.Journal()
    for seq in range(1, 2502):
        entry = record.begin(seq, None, {})
        record.end(None, entry, {"status": "fail" if seq == 1 else "success"})
    page = record.page(Activity(outcome="failure"))
    assert [call["seq"] for call in page["calls"]] == [1]
    assert (page["successes"], page["forgotten"]) == (2500, {"successes": 500, "failures": 0})
