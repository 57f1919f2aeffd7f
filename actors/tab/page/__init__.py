"""What a tab knows of its page, kept up to date from the page's events."""
