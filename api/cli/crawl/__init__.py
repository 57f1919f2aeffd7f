"""The command line's `crawl`."""

from tabwright.cli.crawl.command import run_crawl

__all__ = ["run_crawl"]
