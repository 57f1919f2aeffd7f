"""The web page that shows live tabs, members and activity."""
