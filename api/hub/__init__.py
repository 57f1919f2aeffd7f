"""Hub mode: the daemon as a provider on a Pinix Hub.

The `provider` keeps a `hub_stream` open, over a `channel` that carries the `wire` messages. It
offers `clips`, and answers through `invocation` and with the `web` page's files. `startup` is the
command line's side. Only `channel` and `wire` need the `hub` extra, so the rest can report that it
is missing.
"""
