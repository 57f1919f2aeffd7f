"""Hand-written members on disk: folders, adapters, and browser-site-scraper's."""
