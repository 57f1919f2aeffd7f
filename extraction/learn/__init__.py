"""Making a recipe of a page: from examples, from field names, or from shown steps."""
