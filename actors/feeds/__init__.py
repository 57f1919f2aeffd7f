"""The JSON request behind a page: shared by the explorer, which finds it, and the runner.

`picking` maps a reply to the page's records. `parts` takes a request apart, and `binding` works
out which parts vary and why. `calling` makes the request again, and `kinds` says when its reply is
unlike those that the page has agreed with.
"""
