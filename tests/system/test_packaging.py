"""The package as users install it."""

import os
import shutil
import subprocess
import sys

import pytest
from paths import ROOT

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_package_runs_the_demo_outside_the_checkout(tmp_path, source):
    copy, target = tmp_path / "copy", tmp_path / "installed"
    made = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__", "node_modules")
    shutil.copytree(ROOT, copy, ignore=made)
    if source == "wheel":
        run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, copy)
        (what,) = tmp_path.glob("*.whl")
    else:
        git = [
            "git",
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.org",
            "-c",
            "commit.gpgsign=false",
        ]
        for step in (["init"], ["add", "."], ["commit", "-m", "copy"]):
            run(*git, *step, cwd=copy)
        what = f"git+{copy.as_uri()}"
    run(*PIP, "install", *OFFLINE, "--target", target, what)
    shutil.rmtree(copy, ignore_errors=True)

    assert {p.name.partition("-")[0] for p in target.iterdir()} <= {"tabwright", "bin"}
    assert (target / "tabwright" / "py.typed").exists()
    for folder in ("api", "actors", "cdp", "core", "extraction", "members", "messages"):
        for file in (ROOT / folder).rglob("*.*"):
            path = file.relative_to(ROOT / "api" if folder == "api" else ROOT)
            if file.suffix != ".pyc" and file.name != "tsconfig.json":
                assert (target / "tabwright" / path).exists(), "pyproject.toml leaves it out"
    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(target)}}
    assert str(target) in run(
        sys.executable, "-c", "import tabwright; print(tabwright.__file__)", **there
    )
    story = run(sys.executable, "-m", "tabwright", "demo", **there)
    assert "name='Oak dining table'  price=1249.99" in story
    assert " ms " in story
