"""Made-up sites, for what the labelled ones seldom show: tables, missing facts, chance matches."""

from training.generated.detail_pages import detail_site
from training.generated.list_pages import list_site
from training.sites import LabelledSite


def generated_sites(count: int) -> list[LabelledSite]:
    """Always the same ones."""
    return [list_site(seed) if seed % 4 == 3 else detail_site(seed) for seed in range(count)]
