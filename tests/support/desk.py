"""A ticket desk on loopback: a list with filters, and a form that files a ticket."""

import secrets
from html import escape
from urllib.parse import parse_qsl, urlsplit

from loopback import Response, records, redirect

TEAMS = {"11": "Billing", "12": "Field work", "13": "Security"}
STATES = ("open", "closed")
WORDS = ("printer", "badge", "invoice", "router", "ladder")
FIRST = {"title": "Lift is stuck", "body": "Since Monday morning", "team": "Billing"}


def given(request):
    text = request.body.decode() if request.command == "POST" else urlsplit(request.path).query
    return dict(parse_qsl(text, keep_blank_values=True))


def layout(title, main):
    return f"""<!doctype html><title>{escape(title)} | Desk</title>
    <nav><a href="/tickets">Tickets</a> <a href="/tickets/new">New</a></nav><main>{main}</main>"""


def options(choices, chosen):
    return "".join(
        f"<option value='{value}'{' selected' * (value == chosen)}>{label}"
        for value, label in choices.items()
    )


class Desk:
    def __init__(self, site):
        self.site, self.teams, self.tokens = site, dict(TEAMS), set()
        self.tickets = [
            {
                "title": f"The {WORDS[n % 5]} in room {100 + n}",
                "body": "",
                "team": list(TEAMS.values())[n % 3],
                "state": STATES[n % 2],
            }
            for n in range(30)
        ]
        self.ignored, self.extra, self.after_filing = set(), "", None
        site["/tickets"], site["/tickets/new"] = self.listing, self.form
        for number in range(1, 200):
            site[f"/tickets/{number}"] = lambda _, number=number: self.ticket(number)

    @property
    def filed(self):
        return self.tickets[30:]

    @property
    def posts(self):
        return [request for request in self.site.requests if request.command == "POST"]

    def found(self, *fields, word="", **wanted):
        return [
            {name: ticket[name] for name in fields}
            for ticket in self.tickets
            if word in ticket["title"] and all(ticket[k] == v for k, v in wanted.items() if v)
        ]

    def listing(self, request):
        asked = given(request)
        used = {key: value for key, value in asked.items() if key not in self.ignored}
        team, state = self.teams.get(used.get("t")), used.get("state")
        found = self.found("title", "team", word=used.get("w", ""), team=team, state=state)
        rows = "".join(
            f"<li><h3>{escape(t['title'])}</h3><span class=team>{t['team']}</span></li>"
            for t in found
        )
        return layout(
            "Tickets",
            f"""<h1>Tickets</h1><form>
            <label>Word <input name=w value="{escape(asked.get("w", ""))}"></label>
            <label>Team <select name=t>{options({"": "Any"} | self.teams, asked.get("t"))}</select></label>
            <label>State <select name=state>{options({"": "Any"} | {s: s.title() for s in STATES}, asked.get("state"))}</select></label>
            <button>Show</button></form><ul class=tickets>{rows}</ul>{"" if rows else "<p>No results.</p>"}""",
        )

    def ticket(self, number):
        if number > len(self.tickets):
            return None
        own = self.tickets[number - 1]
        return layout(
            own["title"],
            f"<h1>{escape(own['title'])}</h1><p class=team>{own['team']}</p><div class=body>{escape(own['body'])}</div>",
        )

    def form(self, request):
        sent, error = given(request) if request.command == "POST" else {}, ""
        if sent:
            if sent["token"] not in self.tokens:
                return Response("Stale token", 403)
            if not sent["title"].strip():
                error = "<ul class=errorlist><li>A ticket needs a title.</li></ul>"
            else:
                body, team = sent["body"].replace("\r\n", "\n"), self.teams[sent["team"]]
                self.tickets.append(
                    {"title": sent["title"], "body": body, "team": team, "state": "open"}
                )
                usual = redirect(f"/tickets/{len(self.tickets)}")
                return (self.after_filing and self.after_filing(request)) or usual
        self.tokens.add(token := secrets.token_hex())
        return layout(
            "New ticket",
            f"""<h1>New ticket</h1>{error}<form method=post><input type=hidden name=token value={token}>
            <label>Title <input name=title value="{escape(sent.get("title", ""))}"></label>
            <label>Body <textarea name=body>{escape(sent.get("body", ""))}</textarea></label>
            <label>Team <select name=team>{options(self.teams, sent.get("team"))}</select></label>
            {self.extra}<button>File it</button></form>""",
        )

    async def teach_filing(self, engine, **rest):
        tab = await engine.open(self.site.url("/tickets/new"))
        await tab.trace("start")
        await tab.fill(selector="[name=title]", text=FIRST["title"])
        await tab.fill(selector="[name=body]", text=FIRST["body"])
        await tab.select(selector="[name=team]", value=FIRST["team"])
        await tab.click(selector="button")
        reply = await tab.trace(
            "stop", learn={"name": "file", "write": True, "args": FIRST, **rest}
        )
        await tab.close()
        return reply

    async def teach_finding(self, engine, *fields, path="/tickets"):
        found = self.found(*fields, team="Billing", state="open")
        args = {"team": "Billing", "state": "Open"}
        request = self.site.request(path, name="find", args=args, examples=found[:2])
        assert records(await engine.call(request)) == found


def filing(**args):
    return {"member": "file", "write": True, "args": {"body": "", "team": "Security"} | args}
