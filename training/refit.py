"""Fits the learner's models on folders of labelled sites, and cross-validates them."""

import argparse
import tempfile
from pathlib import Path

import msgspec

from tabwright.extraction.scores import models
from training import samples
from training.choices import repair_choice, value_choices
from training.collect import Collector, collect
from training.derived import with_derived
from training.designs import DESIGNS
from training.generated import generated_sites
from training.sites import GENERATED, LabelledSite, read_sites
from training.validation import Data, Fits, fit_all, fold_name, report

SCORES = Path(__file__).resolve().parents[1] / "extraction" / "scores.json"
REDESIGNS = ("kept", "gone")


def refit(sites: list[LabelledSite], cache: Path, out: Path) -> dict[str, Fits]:
    """The value and repair models are fitted on what the other three do, so these come first."""
    derived = [
        each
        for site in sites
        for each in with_derived(site)
        if site.kind != GENERATED or each.variant in ("", *REDESIGNS)
    ]
    unchanged = [site for site in derived if site.variant not in REDESIGNS]
    changed = [site for site in derived if site.changed and site.variant in ("", *REDESIGNS)]
    kinds = {site.kind for site in sites} - {GENERATED}
    fits: dict[str, Fits] = {}

    def collected(collector: Collector, some: list[LabelledSite]) -> list:
        found = collect(collector, some, cache)
        return [(site, each) for site, own in zip(some, found, strict=True) for each in own]

    def fit(name: str, data: Data) -> None:
        fits[name] = fit_all(DESIGNS[name], data, kinds)
        print(name, *report(data, fits[name]), sep="\n", flush=True)
        write(out, fits, "all")

    fit("rule", collected(samples.rule_choices, unchanged))
    fit("column", collected(samples.column_choices, unchanged))
    fit("guess", collected(samples.guess_choices, unchanged))
    readings = collected(samples.readings, unchanged)
    fit("value", [(site, choice) for site, each in readings for choice in value_choices(each)])
    # A guess is surer on a site that it was fitted on than on the ones that repair will meet.
    clues = collected(samples.repair_clues, changed)
    fit("repair", [(s, repair_choice(*each, fits["guess"][fold_name(s)])) for s, each in clues])
    return fits


def write(file: Path, fits: dict[str, Fits], left_out: str) -> None:
    """A model that has not been fitted yet stays as it is."""
    models.cache_clear()
    whole = models() | {name: own[left_out] for name, own in fits.items()}
    file.write_bytes(msgspec.json.encode(whole) + b"\n")
    models.cache_clear()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.refit", description=__doc__)
    add = parser.add_argument
    add("folders", nargs="+", type=Path, help="each has <kind>/<site>/case.json and its pages")
    add("--generated", type=int, default=96, metavar="N", help="how many made-up sites to add")
    add("--cache", type=Path, help="keep what the browser collects here, for the next run")
    add("--out", type=Path, default=SCORES, help="by default, the package's own file")
    add("--held-out", type=Path, help="a folder for the models of each fold and kind left out")
    args = parser.parse_args()
    if empty := [str(folder) for folder in args.folders if not any(folder.glob("*/*/case.json"))]:
        parser.error(f"no <kind>/<site>/case.json in {', '.join(empty)}")
    sites = [site for folder in args.folders for site in read_sites(folder)]
    with tempfile.TemporaryDirectory() as scratch:
        cache = args.cache or Path(scratch)
        fits = refit([*sites, *generated_sites(args.generated)], cache, args.out)
    for left_out in fits["rule"] if args.held_out else ():
        args.held_out.mkdir(parents=True, exist_ok=True)
        write(args.held_out / f"{left_out}.json", fits, left_out)


if __name__ == "__main__":
    main()
