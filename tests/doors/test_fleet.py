"""Workers and batches, as processes around a real NATS server."""

import itertools
import json
import signal
import sqlite3
import time
from collections import Counter
from contextlib import ExitStack, closing

import pytest
import shell
import trio
from browsers import eventually, free_port
from catalogue import as_json, given, matching
from catalogue import page as books_page
from desk import Desk, filing
from fleets import PROGRAM, Fleet
from loopback import Response, Site, product

import tabwright
from tabwright.fleet.streams import token

pytestmark = [
    pytest.mark.headless_shell,
    pytest.mark.skipif(not PROGRAM, reason="nats-server is not installed"),
]

TEACH = ("--example", "name=Item number 0", "--example", "price:=100")
BY_NAME = ("--fields", "name,price")


@pytest.fixture
def fleet(tmp_path, browser):
    with Fleet(tmp_path) as fleet:
        yield fleet.serve()


def item(n):
    return [{"name": f"Item number {n}", "price": 100 + n}]


def stock(site, count, page=product):
    for n in range(count):
        site[f"/item/{n}"] = page(f"Item number {n}", f"${100 + n}.00")
    return [site.url(f"/item/{n}") for n in range(count)]


def redesigned(name, price):
    return f"""<title>{name} | Shop</title><nav><a href="/">Home</a></nav>
    <section><h2 id=what>{name}</h2><div><b class=cost>{price}</b></div></section>"""


def results(outcomes):
    return [o["data"]["results"] if o["data"] else o for o in outcomes]


def members(worker):
    with closing(sqlite3.connect(worker.home / "library.db")) as db:
        return db.execute("SELECT version, origin FROM members").fetchall()


def script(home, name, text, read_only=True):
    (folder := home / "members" / name).mkdir(parents=True)
    (folder / "member.json").write_text(json.dumps({"read_only": read_only}))
    (folder / "script.py").write_text(text)


def test_one_worker_learns_and_one_repairs_for_all(fleet, site):
    urls = stock(site, 60)
    workers = [fleet.start_worker(max_tabs=2) for _ in range(2)]
    fleet.ready()
    # With no examples, both workers meet the unknown page at once.
    outcomes = fleet.batch(urls[:30], *BY_NAME)
    assert [r[0]["name"] for r in results(outcomes)] == [item(n)[0]["name"] for n in range(30)]
    assert Counter(o["served_by"] for o in outcomes) == {"exploration": 1, "member": 29}
    assert sorted(map(members, workers)) == [[(1, "imported")], [(1, "learned")]]

    stock(site, 60, redesigned)
    outcomes = fleet.batch(urls[30:], *BY_NAME, name="later")
    assert [r[0]["name"] for r in results(outcomes)] == [item(n)[0]["name"] for n in range(30, 60)]
    assert all(r[0]["price"] for r in results(outcomes))
    assert Counter(o["served_by"] for o in outcomes) == {"repair": 1, "member": 29}
    (shared,) = fleet.shared()
    assert "number" not in shared.replace('"number"', "").lower()

    status = eventually(
        lambda: (s := fleet.status()) and sum(w["succeeded"] for w in s["workers"]) == 60 and s
    )
    assert status["queues"] == [{"label": "", "waiting": 0, "running": 0, "workers": 2}]
    assert status["per_second"] > 0
    workers[0].terminate()
    assert workers[0].wait(60) == 0
    assert len(fleet.status()["workers"]) == 1


def test_a_killed_worker_server_and_batch_lose_and_double_nothing(fleet, site):
    urls = stock(site, 200)
    asked = site.stall("/item/20")
    first = fleet.start_worker(max_tabs=3)
    batch = fleet.start_batch(urls, *TEACH, "--concurrency", "4")
    assert asked.wait(90)
    batch.kill()
    batch.wait()
    asked = site.stall("/item/100")
    site["/item/20"] = product("Item number 20", "$120.00")
    batch = fleet.start_batch(urls, *TEACH, "--concurrency", "4")
    assert asked.wait(90)
    stock(site, 200)
    first.kill()
    fleet.kill_server()
    eventually(lambda: "is lost" in batch.said())
    fleet.serve()
    fleet.start_worker(max_tabs=3)
    assert batch.wait(120) == 0, batch.said()
    assert results(batch.outcomes()) == [item(n) for n in range(200)]
    assert [o["served_by"] for o in batch.outcomes()].count("exploration") == 1


def test_labels_restrictions_large_reports_and_unknown_versions(fleet, site, tmp_path):
    text = "def run(input): return {'status': 'success', 'data': {'results': [{'text': %r * %d}]}}"
    script(tmp_path / "plain", "who", text % ("plain", 1))
    script(tmp_path / "known", "who", text % ("known ", 400_000))
    plain = fleet.start_worker(home=tmp_path / "plain")
    label = "logged in to example.com"
    batch = fleet.start_batch([{"member": "who"}] * 2, "--label", label)
    eventually(lambda: f"No worker with the label {label!r}" in batch.said())
    fleet.ready()
    eventually(
        lambda: (
            {"label": label, "waiting": 2, "running": 0, "workers": 0} in fleet.status()["queues"]
        )
    )
    batch.send_signal(signal.SIGINT)
    assert batch.wait(60) == 130
    assert [queue["label"] for queue in fleet.status()["queues"]] == [""]

    newer = b'{"version": 2, "anything": []}'
    subject = f"tabwright-assignments.{token('')}.another"
    fleet.ask(lambda js: js.publish(subject, newer))
    eventually(lambda: "it has version 2, and this tabwright reads 1" in plain.said())
    fleet.start_worker("--label", label, home=tmp_path / "known")
    inputs = [{"member": "who"}] * 2 + [{"member": "who", "session": {"port": 1}}]
    *served, refused = fleet.batch(inputs, "--label", label)
    assert results(served) == [[{"text": "known " * 400_000}]] * 2
    assert (refused["reason"], "may not set `session`" in refused["error"]) == (
        "invalid_request",
        True,
    )
    assert fleet.ask(lambda js: js.get_msg("tabwright-assignments", subject=subject)).data == newer
    assert fleet.ask(lambda js: js.stream_info("KV_tabwright-members")).state.messages == 0


def test_a_sites_pace_and_pause_hold_for_the_fleet(fleet, site):
    urls, times = stock(site, 14), []
    for _ in range(2):
        fleet.start_worker(site_paces=json.dumps({site.host: 0.25}), max_tabs=2)
    fleet.ready()
    for n in range(13):
        page = site.pages[f"/item/{n}"]
        site[f"/item/{n}"] = lambda _, page=page: times.append(time.monotonic()) or page
    assert results(fleet.batch(urls[:13], *TEACH)) == [item(n) for n in range(13)]
    # The 12 follow the lesson's last request. Slowness cannot fail this, but two paces would.
    taught, *rest = sorted(times)[-13:]
    assert all(at - taught >= 0.24 * n for n, at in enumerate(rest))

    site["/item/13"] = Response("Slow down", 429, {"Retry-After": "600"})
    assert fleet.batch(urls[13:], "--retries", "0", name="refused")[0]["reason"] == "rate_limited"
    site.requests.clear()
    paused = fleet.batch(urls[:10], "--retries", "0", name="paused")
    assert {o["reason"] for o in paused} == {"rate_limited"}
    assert not [request for request in site.requests if request.path.startswith("/item")]


@pytest.mark.parametrize(("read_only", "deaths"), [(True, 3), (False, 1)])
def test_a_request_that_kills_workers_ends_as_a_named_failure(fleet, tmp_path, read_only, deaths):
    home = tmp_path / "own"
    script(home, "fatal", "import os\ndef run(input): os.kill(os.getppid(), 9)", read_only)
    fine = "def run(input): return {'status': 'success', 'data': {'results': [{'n': 1}]}}"
    script(home, "fine", fine)
    batch = fleet.start_batch([{"member": name} for name in ("fine", "fatal", "fine", "fine")])
    for died in itertools.count():
        worker = fleet.start_worker(home=home)
        eventually(lambda w=worker: w.poll() or batch.poll(), 90)
        if batch.poll():
            assert died == deaths
            break
    assert [o["reason"] for o in batch.outcomes()] == [None, "worker_lost", None, None]


def test_a_write_is_not_delivered_again_when_its_worker_is_lost(fleet, site, home):
    async def teach():
        async with tabwright.Engine() as engine:
            await desk.teach_filing(engine)

    desk = Desk(site)
    trio.run(teach)
    worker = fleet.start_worker(home=home)
    desk.after_filing = lambda _: worker.kill()
    batch = fleet.start_batch([filing(title="Door")])
    worker.wait(90)
    fleet.start_worker(home=home)
    batch.wait(120)
    assert ([o["reason"] for o in batch.outcomes()], len(desk.posts)) == (["unconfirmed"], 2)


def test_witnesses_travel_if_a_setting_says_so_and_a_known_member_is_offered(fleet, site, home):
    urls = stock(site, 3)
    shell.reply("call", urls[0], *TEACH)
    fleet.start_worker(home=home, fleet_share_witnesses="true")
    assert [o["served_by"] for o in fleet.batch(urls, *TEACH)] == ["member"] * 3
    assert json.loads(fleet.shared()[0])["witnesses"][0]["records"] == item(0)


def test_lost_assignments_are_sent_again_and_a_lost_store_is_named(fleet, site):
    urls = stock(site, 3)
    batch = fleet.start_batch(urls, *TEACH)
    eventually(lambda: any(queue["waiting"] for queue in fleet.status()["queues"]))
    fleet.ask(lambda js: js.purge_stream("tabwright-assignments"))
    worker = fleet.start_worker()
    assert batch.wait(120) == 0
    fleet.kill_server()
    fleet.serve(store="empty")
    assert worker.wait(60) == 1
    assert "no longer has what the fleet had stored" in worker.said()


@pytest.mark.parametrize("is_gone", [False, True])
def test_a_member_without_values_is_no_more_credulous_than_its_teacher(fleet, site, is_gone):
    def featured(name, price):
        return f"""<title>Shop</title><main><div id=featured>
        <h1 class=title itemprop=name>Item number 0</h1><span class=price>$100.00</span></div>
        <div class=item><h2 class=name>{name}</h2><p class=cost>{price}</p></div></main>"""

    with closing(Site()) as changing:
        urls = [stock(site, 2, featured), stock(changing, 2)]
        teacher = fleet.start_worker()
        taught = [fleet.batch(each, *TEACH, name=f"taught{n}") for n, each in enumerate(urls)]
        teacher.terminate()
        teacher.wait(60)
        stock(
            changing, 2, lambda name, price: product(name, "").replace('<p class="price"></p>', "")
        )
        if is_gone:
            del site.pages["/item/0"]
        fleet.start_worker()
        same, changed = fleet.batch([each[1] for each in urls], *BY_NAME, "--retries", "0")
    assert is_gone or same["data"] == taught[0][1]["data"]
    assert "Item number 0" not in str(same["data"])
    assert changed["reason"] == "site_changed"


def test_a_batch_resumed_on_a_new_store_teaches_again(fleet, site):
    def page(name, price):
        return product(name, "$5.00", f"<p>Members pay <i class=club>{price}</i></p>")

    urls = stock(site, 3, page)
    first = fleet.start_worker()
    fleet.batch(urls[:1], *TEACH)
    for count, home in ((2, None), (3, first.home)):
        fleet.workers[-1].terminate()
        fleet.workers[-1].wait(60)
        fleet.kill_server()
        fleet.serve(store=f"store{count}")
        fleet.start_worker(home=home)
        assert results(fleet.batch(urls[:count], *TEACH)) == [item(n) for n in range(count)]
        assert len(fleet.shared()) == 1


def test_a_resumed_batch_takes_back_the_calls_of_a_killed_one(fleet, tmp_path):
    marks = tmp_path / "marks"
    text = f"""def run(input):
        with open({str(marks)!r}, "a") as file: file.write("x")
        return {{"status": "success", "data": {{"results": [{{"n": 1}}]}}}}"""
    script(tmp_path / "own", "post", text, read_only=False)
    killed = fleet.start_batch([{"member": "post"}] * 2)
    eventually(lambda: any(queue["waiting"] == 2 for queue in fleet.status()["queues"]))
    killed.kill()
    killed.wait()
    batch = fleet.start_batch([{"member": "post"}] * 2)
    eventually(
        lambda: fleet.ask(lambda js: js.stream_info("tabwright-assignments")).state.last_seq == 4
    )
    fleet.start_worker(home=tmp_path / "own", max_tabs=1)
    assert (batch.wait(90), marks.read_text()) == (0, "xx")


def test_two_batches_at_once_share_one_exploration(fleet, site):
    urls, numbers = stock(site, 200), (range(100), [0, *range(100, 200)])
    fleet.start_worker(), fleet.start_worker()
    fleet.ready()
    batches = [
        fleet.start_batch([urls[n] for n in own], *TEACH, name=f"batch{at}")
        for at, own in enumerate(numbers)
    ]
    for batch, own in zip(batches, numbers, strict=True):
        assert batch.wait(180) == 0, batch.said()
        assert results(batch.outcomes()) == [item(n) for n in own]
    served = Counter(outcome["served_by"] for batch in batches for outcome in batch.outcomes())
    assert served["exploration"] == 1


def test_a_search_and_its_json_route_serve_on_another_worker(fleet, site):
    form = "<form action=/books><input type=search name=q><button>Search</button></form>"
    ask = "if (location.search) get('/api' + location.search).then((reply) => draw(reply.items))"
    site["/books"] = books_page(before=form, script=ask)
    site["/api"] = lambda request: as_json({"items": matching(given(request, "q"))})
    queries = ["amber", "frozen", "island", "zzz"]
    first, *rest = [{"target": {"url": site.url("/books")}, "query": q} for q in queries]
    teacher = fleet.start_worker()
    fleet.batch([first | {"examples": matching("amber")[:2]}], name="teaching")
    teacher.terminate()
    teacher.wait()
    fleet.start_worker()
    outcomes = fleet.batch(rest)
    assert results(outcomes) == [matching(query) for query in queries[1:]]
    assert {outcome["served_by"] for outcome in outcomes} == {"member"}
    assert json.loads(fleet.shared()[0])["recipe"]["route"] == "json"


def test_a_cluster_outlasts_a_restart_of_each_server(tmp_path, browser, site):
    routes = [f"nats://127.0.0.1:{free_port()}" for _ in range(3)]
    with ExitStack() as stack:
        servers = [stack.enter_context(Fleet(tmp_path)) for _ in routes]

        def serve(n):
            place = ("--cluster", routes[n], "--routes", ",".join(routes), "--cluster_name", "all")
            servers[n].serve("--name", f"server{n}", *place, store=f"store{n}")

        serve(0)
        fleet, urls = servers[0], stock(site, 600)
        fleet.url = ",".join(server.url for server in servers)
        early = fleet.start_worker()  # one server of three cannot elect a leader
        eventually(lambda: "not ready" in early.said() or early.poll() is not None, 90)
        serve(1), serve(2)
        fleet.start_worker()
        fleet.ready()
        batch = fleet.start_batch(urls, *TEACH)
        for n, server in enumerate(servers):
            eventually(lambda n=n: batch.count() > 150 * n or batch.poll() is not None, 180)
            server.kill_server()
            time.sleep(5)
            serve(n)
        assert batch.wait(180) == 0, batch.said()
        assert results(batch.outcomes()) == [item(n) for n in range(600)]
