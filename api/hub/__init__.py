"""Hub mode: the daemon as a provider on a Pinix Hub.

The `provider` keeps a `conversation` going, over a `channel` that carries the `wire` messages. It
offers `clips`, and answers by `invoking` commands and with the `web` page's files. `joining` is the
command line's side. Only `channel` and `wire` need the extra, so the rest can say that it is
missing.
"""
