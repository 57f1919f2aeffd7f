"""Applying a recipe's rules to a page: each rule reads, and the rules vote."""
