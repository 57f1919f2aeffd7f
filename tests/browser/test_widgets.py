"""Real widget libraries, driven by refs alone. Each verdict comes from the widget's own state."""

import json
import mimetypes
import re

import pytest
from acting import ref, refused, value
from loopback import Response
from npm_packages import MODULES, install

CODE = 'def f(a):\n    if a["x"]:\n        return (1,\n  2)\n' + "".join(
    f"# line {n}\n" for n in range(300)
)
PLACES = ["Aachen", "Paris, France", "Paris, Texas", "Parma", "Zürich"]


class Files(dict):
    """A site's pages, with the libraries under /lib/."""

    def get(self, path, default=None):
        if not (path.startswith("/lib/") and (file := MODULES / path[5:]).is_file()):
            return super().get(path, default)
        return Response(file.read_bytes(), headers={"Content-Type": mimetypes.guess_type(file)[0]})


@pytest.fixture
def widget(site, visit):
    install()
    site.pages = Files()

    async def widget(files, html, script):
        tags = (
            f"<link rel=stylesheet href=/lib/{file}>"
            if file.endswith(".css")
            else f"<script src=/lib/{file}></script>"
            for file in files.split()
        )
        ready = f"<script type=module>{script}; document.body.dataset.ready = 1</script>"
        tab = await visit(f"<!doctype html><meta charset=utf-8>{''.join(tags)}<body>{html}{ready}")
        await tab.wait(selector="[data-ready]", state="attached")
        return tab

    return widget


async def at(tab, text):
    return ref(await tab.snap(interactive=True), text)


IMPORTS = {
    "@codemirror/view": "dist/index.js",
    "@codemirror/state": "dist/index.js",
    "@marijn/find-cluster-break": "src/index.js",
    "crelt": "index.js",
    "style-mod": "src/style-mod.js",
    "w3c-keyname": "index.js",
}
EDITORS = {
    "CodeMirror 5": (
        "codemirror/lib/codemirror.css codemirror/lib/codemirror.js codemirror/addon/edit/closebrackets.js",
        "<textarea id=box>old text</textarea>",
        "const e = CodeMirror.fromTextArea(box, {lineNumbers: true, autoCloseBrackets: true}); window.held = () => e.getValue()",
    ),
    "CodeMirror 6": (
        "",
        f"<script type=importmap>{json.dumps({'imports': {k: f'/lib/{k}/{v}' for k, v in IMPORTS.items()}})}</script><style>.cm-editor {{height: 200px}}</style>",
        """import {EditorView} from '@codemirror/view';
        const e = new EditorView({doc: 'old text', parent: document.body}); window.held = () => e.state.doc.toString()""",
    ),
    "Monaco": (
        "monaco-editor/min/vs/loader.js",
        "<div id=box style='height: 300px'></div>",
        """require.config({paths: {vs: '/lib/monaco-editor/min/vs'}});
        await new Promise(done => require(['vs/editor/editor.main'], done));
        const e = monaco.editor.create(box, {value: 'old text'}); e.render(true); window.held = () => e.getValue()""",
    ),
}


@pytest.mark.parametrize("name", EDITORS)
async def test_a_code_editor(widget, name):
    tab = await widget(*EDITORS[name])
    editor = await at(tab, "old text")
    for text in (CODE, "short", ""):
        await tab.fill(editor, text)
        assert await value(tab, "held()") == text


async def test_an_editor_that_is_slow_to_answer_is_asked_again(widget):
    files, html, script = EDITORS["CodeMirror 5"]
    late = """addEventListener('paste', (event) => {
        event.preventDefault(); event.stopPropagation();
        const text = event.clipboardData.getData('text/plain');
        addEventListener('copy', () => {
            for (const end = Date.now() + 700; Date.now() < end; );
            setTimeout(() => e.somethingSelected() && e.replaceSelection(text));
        }, {once: true, capture: true}) }, true)"""
    tab = await widget(files, html, f"{script}; {late}")
    await tab.fill(await at(tab, "old text"), "new text")
    assert await value(tab, "held()") == "new text"


async def test_a_rich_text_editor(widget):
    tab = await widget(
        "quill/dist/quill.snow.css quill/dist/quill.js",
        "<div id=box><h1>Old</h1><p>and <b>bold</b></p></div>",
        "window.quill = new Quill(box, {theme: 'snow'})",
    )
    await tab.fill(await at(tab, "textbox"), "One <b>\n第二")
    assert await value(tab, "quill.getText()") == "One <b>\n第二\n"


@pytest.mark.parametrize(
    "options", ["{}", "{allowInput: true}", "{altInput: true, defaultDate: '2025-12-24'}"]
)
async def test_flatpickr(widget, options):
    tab = await widget(
        "flatpickr/dist/flatpickr.css flatpickr/dist/flatpickr.js",
        "<input id=day placeholder=Day><p style='margin-top: 400px'><input placeholder=Note>",
        f"window.picker = flatpickr(day, {options}); picker.jumpToDate('2025-11-01')",
    )
    await tab.fill(await at(tab, '"Day"'), "2026-03-01")
    assert "reverted" not in await tab.fill(await at(tab, '"Note"'), "x")
    assert await value(tab, "picker.selectedDates.map(d => d.toDateString())") == [
        "Sun Mar 01 2026"
    ]


async def test_a_date_that_the_picker_takes_back_is_a_failure(widget):
    tab = await widget(
        "flatpickr/dist/flatpickr.css flatpickr/dist/flatpickr.js",
        "<input id=day placeholder=Day><p style='margin-top: 400px'><input id=fixed placeholder=Fixed>",
        "const limit = {maxDate: '2026-01-15', defaultDate: '2026-01-10'}; flatpickr(day, {allowInput: true, ...limit}); flatpickr(fixed, limit)",
    )
    for name in ('"Day"', '"Fixed"'):
        assert (await refused(tab.fill(await at(tab, name), "2026-01-20"))).code == "not_applied"


async def test_masks(widget):
    tab = await widget(
        "imask/dist/imask.js",
        "<input id=phone placeholder=Phone value=5550001111><input id=sum placeholder=Sum>",
        """window.masks = [IMask(phone, {mask: '+1 (000) 000-0000'}),
        IMask(sum, {mask: Number, radix: '.', thousandsSeparator: ',', padFractionalZeros: true})]""",
    )
    await tab.fill_form(
        [
            {"ref": await at(tab, "Phone"), "value": "4155550123"},
            {"ref": await at(tab, "Sum"), "value": 1234.5},
        ]
    )
    assert await value(tab, "masks.map(m => m.unmaskedValue)") == ["4155550123", "1234.5"]
    assert (await refused(tab.fill(await at(tab, "Phone"), "call me"))).code == "not_applied"


async def test_a_combobox(widget):
    options = "".join(f"<option value={n}>{place}" for n, place in enumerate(PLACES))
    tab = await widget(
        "tom-select/dist/css/tom-select.css tom-select/dist/js/tom-select.complete.js",
        f"<select id=one aria-label=One>{options}</select><p style='height: 200px'></p><select id=many aria-label=Many multiple>{options}</select>",
        "window.lists = [new TomSelect(one), new TomSelect(many)]",
    )
    one, many = map(
        int,
        re.findall(
            r"combobox .*\[(?:collapsed|expanded)\].*ref=(\d+)", (await tab.snap())["snapshot"]
        ),
    )
    assert (await tab.select(one, "zürich"))["selected"] == ["Zürich"]
    assert "Paris, Texas" in (await refused(tab.select(one, "Paris"))).message
    await tab.select(many, ["Parma", "Paris, Texas"])
    assert await value(tab, "lists.map(list => list.getValue())") == ["4", ["3", "2"]]


async def test_a_closed_list_that_draws_its_choice_as_an_option(widget):
    tab = await widget(
        "choices.js/public/assets/styles/choices.css choices.js/public/assets/scripts/choices.js",
        "<select id=wood><option>Oak<option>Elm<option>Yew</select>",
        "new Choices(wood)",
    )
    await tab.select(await at(tab, "[collapsed]"), "Yew")
    assert await value(tab, "wood.value") == "Yew"


@pytest.mark.parametrize("search", ["true", "false"])
async def test_virtualised_options(widget, search):
    tab = await widget(
        "virtual-select-plugin/dist/virtual-select.min.css virtual-select-plugin/dist/virtual-select.min.js",
        "<div id=box></div>",
        f"VirtualSelect.init({{ele: '#box', search: {search}, options: Array.from({{length: 300}}, (_, n) => ({{label: `Room ${{n}}`, value: `r${{n}}`}}))}})",
    )
    await tab.select(await at(tab, "combobox"), "Room 120")
    assert await value(tab, "box.value") == "r120"


async def test_jquery_ui(widget):
    tab = await widget(
        "jquery-ui/dist/themes/base/jquery-ui.css jquery/dist/jquery.js jquery-ui/dist/jquery-ui.js",
        "<input id=city placeholder=City><p><input id=day placeholder=Day readonly value=11/05/2025><ul id=list><li>Ant<li>Bee<li>Cat</ul>",
        f"$(city).autocomplete({{source: {json.dumps(PLACES)}, select: (_, ui) => {{window.chosen = ui.item.value}}}}); $(day).datepicker(); $(list).sortable()",
    )
    await tab.drag(await at(tab, "Ant"), await at(tab, "Cat"))
    await tab.select(await at(tab, "City"), "Paris, Texas")
    await tab.fill(await at(tab, "Day"), "2025-09-30")
    state = "[chosen, $(day).datepicker('getDate').toDateString(), list.innerText.split('\\n')]"
    assert await value(tab, state) == ["Paris, Texas", "Tue Sep 30 2025", ["Bee", "Cat", "Ant"]]


async def test_a_data_grid(widget):
    tab = await widget(
        "tabulator-tables/dist/css/tabulator.css tabulator-tables/dist/js/tabulator.js",
        "<div id=box></div>",
        """window.grid = new Tabulator(box, {data: [{name: 'Oak', age: 90, ok: true}, {name: 'Elm', age: 40, ok: false}],
        columns: [{title: 'Name', field: 'name', editor: 'input'}, {title: 'Age', field: 'age'}, {title: 'Sound', field: 'ok', formatter: 'tickCross'}]});
        await new Promise(done => grid.on('tableBuilt', done))""",
    )
    changed = (await tab.click(await at(tab, "Age"), diff=True))["snapshot"]
    assert re.search(r"\+ columnheader.*\[sorted=ascending\]", changed), changed
    assert (await tab.snap())["snapshot"].count("[checked]") == 1
    await tab.click(await at(tab, "Elm"))
    await tab.fill(await at(tab, "textbox"), "Yew", submit=True)
    assert await value(tab, "grid.getData('active').map(row => row.name)") == ["Yew", "Oak"]


@pytest.mark.parametrize("by_script", ["false", "true"])
async def test_sortable_lists(widget, by_script):
    items = "".join(
        f"<div class=card data-id={n} style='padding: 12px'><b>{n}</b></div>"
        for n in ("Ant", "Bee", "Cat", "Doe")
    )
    tab = await widget(
        "sortablejs/Sortable.js",
        f"<div id=list>{items}</div>",
        f"window.sorted = new Sortable(list, {{forceFallback: {by_script}}})",
    )
    await tab.drag(await at(tab, "Ant"), await at(tab, "Cat"))
    await tab.drag(await at(tab, "Doe"), await at(tab, "Bee"))
    assert await value(tab, "sorted.toArray()") == ["Doe", "Bee", "Cat", "Ant"]


async def test_a_slider(widget):
    tab = await widget(
        "nouislider/dist/nouislider.css nouislider/dist/nouislider.js",
        "<div id=box style='width: 402px; margin: 40px'></div>",
        "noUiSlider.create(box, {start: 20, step: 5, range: {min: 0, max: 200}})",
    )
    await tab.drag(slider := await at(tab, "[range=0..200]"), dx=100)
    assert await value(tab, "box.noUiSlider.get(true)") == 70
    await tab.fill(slider, "35")
    assert await value(tab, "box.noUiSlider.get(true)") == 35
    assert (await refused(tab.fill(slider, "37"))).code == "not_applied"


async def test_web_components(widget):
    tab = await widget(
        "@shoelace-style/shoelace/cdn/themes/light.css",
        """<sl-input id=who label=Who></sl-input><sl-checkbox id=agree>Agree</sl-checkbox><sl-switch id=loud>Loud</sl-switch>
        <sl-radio-group id=cut label=Size><sl-radio value=s>Small</sl-radio><sl-radio value=l>Large</sl-radio></sl-radio-group>
        <sl-select id=wood label=Wood><sl-option value=o>Oak</sl-option><sl-option value=e>Elm</sl-option></sl-select>
        <sl-button onclick="window.sent = [who.value, agree.checked, loud.checked, cut.value, wood.value]">Send</sl-button>""",
        """for (const name of 'input checkbox switch radio radio-group select option button'.split(' '))
          await import(`/lib/@shoelace-style/shoelace/cdn/components/${name}/${name}.js`);
        await wood.updateComplete""",
    )
    fields = {
        'textbox "Who"': "Ada",
        "Agree": True,
        "Loud": True,
        "radiogroup": "Large",
        "combobox": "Elm",
    }
    await tab.fill_form(
        [{"ref": await at(tab, name), "value": own} for name, own in fields.items()]
    )
    await tab.click(await at(tab, "Send"))
    assert await value(tab, "sent") == ["Ada", True, True, "l", "e"]
