"""Getting to a page's records, and on through a list: shared by the runner and the explorer.

`arriving` loads a page and takes a recipe's `steps`. `checks` judges what it shows. `walking`
follows its paging, and `haul` keeps each row once.
"""
