"""The one scheduler for many requests, under `Engine.map` and `tabwright batch`."""
