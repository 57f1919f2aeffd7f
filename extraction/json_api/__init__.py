"""The JSON request behind a page, which a recipe calls its `feed`."""
