"""The script that fits the learner's models."""

import json
import subprocess
import sys

import msgspec
import pytest
from paths import ROOT

from tabwright.extraction.scores import Model, models

pytestmark = pytest.mark.headless_shell


def refit(*arguments):
    command = [sys.executable, "-m", "training.refit", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def write_site(folder, names):
    folder.mkdir(parents=True)
    for n, name in enumerate(names):
        page = f"<h1>{name}</h1><p>Height: {n + 20} m</p><footer>{names[0]}</footer>"
        (folder / f"{n}.html").write_text(page)
    labels = [[{"name": [name], "height": [f"{n + 20} m"]}] for n, name in enumerate(names)]
    (folder / "case.json").write_text(json.dumps({"many": False, "pages": labels}))


def test_every_model_is_fitted_and_cross_validated(tmp_path):
    write_site(tmp_path / "sites/trees/arboretum", ["Silver Birch", "Scots Pine", "Wych Elm"])
    write_site(tmp_path / "sites/towers/skyline", ["North Light", "Old Keep", "Clock House"])
    out, held_out = tmp_path / "scores.json", tmp_path / "held-out"
    done = refit(tmp_path / "sites", "--generated", 4, "--out", out, "--held-out", held_out)
    assert done.returncode == 0, done.stderr
    fitted = msgspec.json.decode(out.read_bytes(), type=dict[str, Model])
    assert all(fitted[name] != model for name, model in models().items())
    assert fitted["rule"].probability({"in_headline": 1}) > fitted["rule"].probability({})
    assert "Birch" not in out.read_text()
    assert "towers" in done.stdout
    assert (held_out / "without-trees.json").read_bytes() != (held_out / "all.json").read_bytes()


def test_a_folder_without_sites_is_refused(tmp_path):
    done = refit(tmp_path, "--out", tmp_path / "scores.json")
    assert (done.returncode, "case.json" in done.stderr) == (2, True)
