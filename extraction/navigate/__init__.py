"""Getting to the records: steps, cookie banners, and a list's further pages."""
