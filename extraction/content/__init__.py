"""A page's content as Markdown or text."""
