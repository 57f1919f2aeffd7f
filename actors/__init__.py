"""The engine's actors, one package each. Private: nothing here is public API.

`system` wires them together. Two packages are libraries and not actors: `runtime` is the core
that all of them stand on, and `reading` turns a page and a recipe into checked records.
`js/` holds the code that runs inside pages.
"""
