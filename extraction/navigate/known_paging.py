"""What a recipe remembers of how its lists continue."""

from msgspec.structs import replace

from tabwright.extraction.check.accounting import continues
from tabwright.messages.recipe import Paging, Recipe
from tabwright.messages.work import Answer


def merged(known: Paging | None, seen: Paging) -> Paging:
    known = known or Paging()
    way, scrolls = seen.way or known.way, seen.scrolls or known.scrolls
    sizes = [size for size in (known.size, seen.size) if size > seen.whole]
    return Paging(
        way,
        scrolls,
        whole=0 if way or scrolls else max(known.whole, seen.whole),
        size=min(sizes, default=0),
        idle=tuple(dict.fromkeys(known.idle + seen.idle)),
    )


def with_unseen_more(recipe: Recipe, cheap: Answer, rendered: Answer) -> Recipe:
    """Remember what the rendered page says of the list's end, if the cheap route cannot see it."""
    count = len(rendered.records)
    if not (cheap.account and rendered.account) or continues(cheap.account, len(cheap.records)):
        return recipe
    account = rendered.account
    if recipe.paging and account.untried in recipe.paging.idle:
        account = replace(account, untried="")
    if continues(account, count) and len(cheap.records) == count:
        return replace(recipe, paging=merged(recipe.paging, Paging(size=count)))
    if account.total == count:
        return replace(recipe, paging=merged(recipe.paging, Paging(whole=count)))
    return recipe
