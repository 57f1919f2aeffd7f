"""Many requests at once: what `Engine.map` and `tabwright batch` have in common."""
