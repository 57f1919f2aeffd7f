"""Members that write: teaching one, sending its form once, and judging the site's answer."""
