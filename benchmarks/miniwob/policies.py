"""A policy for each task. It is given an agent that has looked at the page once."""

import cmath
import re
from datetime import datetime
from statistics import mean

POLICIES = {}
WAYS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


def solves(*names):
    def register(policy):
        POLICIES.update(dict.fromkeys(names or [policy.__name__.replace("_", "-")], policy))

    return register


def iso(text):
    return datetime.strptime(text, "%m/%d/%Y").date().isoformat()


def dark(*colour):
    return max(colour) < 90


def middle(points):
    xs, ys = zip(*points, strict=True)
    return {"x": (min(xs) + max(xs) + 1) / 2, "y": (min(ys) + max(ys) + 1) / 2}


# Clicking


@solves("click-button", "click-link")
async def click_named(a):
    await a.click(a.one(name=a.said('"(.*)"')))


@solves()
async def click_test(a):
    await a.click(a.one("button"))


@solves("click-checkboxes", "click-checkboxes-large", "click-checkboxes-transfer", "click-option")
async def tick(a):
    names = a.said("Select (.*) and click").split(", ")
    for line in (line for line in a.all() if line.name in names):
        await a.check(line.ref)
    await a.submit()


@solves()
async def click_collapsible(a):
    await a.click(a.one("tab"))
    await a.wait(selector="[role=tabpanel]")
    await (await a.look()).submit()


@solves("click-dialog", "click-dialog-2")
async def dialog(a):
    await a.click(a.one("button", a.said('"(.*)"').replace("x", "Close")))


@solves()
async def click_tab(a):
    await a.click(a.one("link", a.said(r"(Tab #\d)")))


@solves("click-tab-2", "click-tab-2-hard")
async def find_in_tabs(a):
    for tab in a.all("link"):
        await a.click(tab.ref)
        if found := (await a.look()).all("clickable", a.said('"(.*)"')):
            await a.click(found[0].ref)
            return


@solves()
async def ascending_numbers(a):
    """The numbers are hidden after the first click."""
    for box in [await a.box(a.one(name=number)) for number in "12345"]:
        await a.click(x=box["x"] + box["width"] / 2, y=box["y"] + box["height"] / 2)


@solves()
async def grid_coordinate(a):
    x, y = map(int, a.said(r"\((-?\d),(-?\d)\)"))
    boxes = [await a.box(line.ref) | {"ref": line.ref} for line in a.all("clickable")]
    dots = sorted(
        (box for box in boxes if box["width"] < 20), key=lambda box: (box["x"], -box["y"])
    )
    await a.click(dots[5 * (x + 2) + y + 2]["ref"])


@solves()
async def navigate_tree(a):
    wanted, opened = a.said('"(.*)"'), set()
    while not (found := [e for e in a.all() if wanted in (e.name, e.text)]):
        toggle = next(
            e.ref
            for e in a.all("clickable", "") + a.all("clickable")
            if e.ref not in opened and ("inferred" in e.states or not e.name)
        )
        opened.add(toggle)
        await a.click(toggle)
        await a.look()
    await a.click(found[-1].ref, x=30, y=6) if found[-1].text else await a.click(found[-1].ref)


@solves()
async def email_inbox_delete(a):
    sender = a.said("by (.*) and")
    at = next(n for n, line in enumerate(a.lines) if line.text == sender)
    await a.click(next(line.ref for line in a.lines[at:] if line.name == "delete"))


@solves()
async def odd_or_even(a):
    for at, line in enumerate(a.lines):
        if line.name == "Odd":
            await a.click(a.lines[at + 2 * (int(a.lines[at + 1].text) % 2 == 0)].ref)
    await a.submit()


# Typing and choosing


@solves("enter-text", "enter-text-dynamic")
async def enter_text(a):
    await a.answer(a.said('"(.*)"'))


@solves()
async def enter_password(a):
    await a.fill_form([{"ref": box.ref, "value": a.said('"(.*)"')} for box in a.all("textbox")])
    await a.submit()


@solves()
async def login_user(a):
    values = a.said('"(.*)" and the password "(.*)"')
    await a.fill_form(
        [{"ref": e.ref, "value": v} for e, v in zip(a.all("textbox"), values, strict=True)]
    )
    await a.click(a.one("button"))


@solves()
async def focus_text_2(a):
    await a.click(a.all("textbox")[int(a.said(r"(\d)")) - 1].ref)


@solves("enter-date", "choose-date")
async def date(a):
    await a.answer(iso(a.said(r"([\d/]{10})")))


@solves()
async def enter_time(a):
    await a.answer(datetime.strptime(a.said(r"(\d+:\d+ .M)"), "%I:%M %p").strftime("%H:%M"))


@solves("choose-list", "click-scroll-list")
async def choose(a):
    names = a.said("Select (.*) from")
    await a.select(a.all()[0].ref, names.split(", ") if a.all("listbox") else names)
    await a.submit()


@solves()
async def copy_paste(a):
    target, source = sorted(a.all("textbox"), key=lambda line: line.text)
    await a.press("Control+a", source.ref)
    await a.press("Control+c")
    await a.press("Control+v", target.ref)
    await a.submit()


@solves()
async def read_table(a):
    rows = dict(text.split(" | ") for text in a.texts() if " | " in text)
    await a.answer(rows[a.said("value of (.*) into")])


@solves()
async def scroll_text(a):
    await a.answer(re.findall(r"\w+", a.all("textbox")[0].text)[-1])


@solves()
async def find_word(a):
    words, place = re.findall(r"\w+", a.texts()[0]), re.search(r"\d+", a.task)
    await a.answer(words[int(place[0]) - 1 if place else -1])


@solves()
async def text_transform(a):
    await a.answer(a.texts()[0].replace(" ", ""))


@solves()
async def guess_number(a):
    field = a.one("spinbutton")
    for guess in range(10):
        await a.fill(field, str(guess))
        if "START" in (await a.click(a.one("button"), diff=True))["snapshot"]:
            return


@solves("use-autocomplete", "use-autocomplete-nodelay")
async def autocomplete(a):
    start, *end = re.findall('"(.*?)"', a.task)
    await a.type(field := a.one("textbox"), start)
    await a.wait(selector="li")
    names = [line.name or line.text for line in (await a.look()).lines]
    await a.select(
        field,
        next(n for n in names if n.startswith(start) and n != start and n.endswith("".join(end))),
    )
    await a.submit()


@solves()
async def use_spinner(a):
    number = int(a.said(r"(-?\d+)"))
    if number:
        await a.press(
            "ArrowUp" if number > 0 else "ArrowDown", a.one("spinbutton"), repeat=abs(number)
        )
    await a.submit()


@solves("use-slider", "use-slider-2")
async def sliders(a):
    shown = [
        at
        for at, line in enumerate(a.lines)
        if re.fullmatch(r"-?\d+", line.text) and a.lines[at - 1].ref
    ]
    for at, wanted in zip(shown, re.findall(r"-?\d+", a.task), strict=True):
        if gap := int(wanted) - int(a.lines[at].text):
            await a.press(
                "ArrowUp" if gap > 0 else "ArrowDown", a.lines[at - 1].ref, repeat=abs(gap)
            )
    await a.submit()


@solves()
async def form_sequence(a):
    """This slider is dragged. It runs from -10 to 10."""
    wanted, nth = map(int, a.said(r"(-?\d+) with.* (\d)"))
    track, handle = (line.ref for line in a.all("clickable"))
    if gap := wanted - int(a.texts()[0]):
        await a.drag(handle, dx=gap * ((await a.box(track))["width"] - 2) / 20)
    await a.check(a.all("checkbox")[nth - 1].ref)
    await a.submit()


# Dragging


@solves()
async def drag_box(a):
    await a.drag(a.one(name="s"), a.one(name="L"), dx=0)
    await a.submit()


@solves()
async def drag_items(a):
    items, (name, order) = a.all("listitem"), a.said(r"Drag (\w+) (.*)")
    at = [item.text for item in items].index(name)
    places = {"top": 0, "bottom": len(items) - 1, "up": at - 1, "down": at + 1}
    number = re.search(r"\d", order)
    to = int(number[0]) - 1 if number else next(n for word, n in places.items() if word in order)
    await a.drag(items[at].ref, items[to].ref)


@solves()
async def drag_sort_numbers(a):
    for place in range(len(a.all("listitem"))):
        rest = (await a.look()).all("listitem")[place:]
        if (least := min(rest, key=lambda item: int(item.text))) != rest[0]:
            await a.drag(least.ref, rest[0].ref)
    await a.submit()


@solves("drag-circle", "drag-single-shape")
async def drag_shape(a):
    dx, dy = WAYS[a.said("(left|right|up|down)")]
    await a.drag(a.all("clickable")[-1].ref, dx=12 * dx, dy=12 * dy)
    await a.submit()


@solves()
async def resize_textarea(a):
    gap, is_high = 12 * (1 if "larger" in a.task else -1), "height" in a.task
    await a.drag(a.all("draggable")[-1].ref, dx=gap * (not is_high), dy=gap * is_high)
    await a.submit()


@solves()
async def highlight_text(a):
    points = await a.pixels(dark)
    box = await a.box(a.one("button"))
    text = (point for point in points if not 0 <= point[1] - box["y"] + 1 <= box["height"] + 2)
    xs, ys = zip(*text, strict=True)
    await a.drag(x=min(xs), y=min(ys) + 3, dx=156 - min(xs), dy=max(ys) - min(ys) - 4)
    await a.submit()


# By the picture


async def drawing(a):
    points = await a.pixels(lambda *colour: min(colour) < 120, a.one("clickable"))
    bottom = (await a.box(a.one("button")))["y"] - 1
    return [point for point in points if point[1] < bottom]


@solves()
async def count_sides(a):
    """The outline's distance from the middle rises and falls once for each side."""
    points = [complex(*point) for point in await a.pixels(dark, a.one("canvas"))]
    centre = sum(points) / len(points)
    around = [point - centre for point in points]
    radius = mean(map(abs, around))

    def fit(sides):
        return abs(sum((abs(p) - radius) * cmath.exp(1j * sides * cmath.phase(p)) for p in around))

    await a.click(a.one("button", str(max(range(3, 8), key=fit))))


@solves("circle-center", "find-midpoint")
async def centre(a):
    await a.click(**middle(await drawing(a)))
    await a.submit()


@solves()
async def draw_line(a):
    dot = middle(await a.pixels(lambda red, green, blue: min(red, blue) - green > 60))
    dx, dy = (28, 0) if "horizontal" in a.task else (0, 28)
    await a.drag(x=dot["x"] - dx, y=dot["y"] - dy, dx=2 * dx, dy=2 * dy)
    await a.submit()
