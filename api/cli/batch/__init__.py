"""`tabwright batch`: a file of inputs, to a file of outcomes."""

from tabwright.cli.batch.command import run_batch

__all__ = ["run_batch"]
