"""What a page shows around a list, from which follows whether the list is whole."""

from tabwright.messages.base import Value


class Account(Value, frozen=True):
    total: int | None = None
    """How many records the page says that there are."""
    first: int = 0
    """The rank that it states for its first record."""
    shown: int = 0
    """How many records it says that it has itself."""
    pages_left: int = 0
    is_later: bool = False
    """Its address is that of a page after the first."""
    withheld: str = ""
    """Its words, if it says that it keeps some records back."""
    unread: tuple[str, ...] = ()
    """The start of each text that looks like a row, and that no rule reads."""
    odd: tuple[str, ...] = ()
    """The same of each row that was read, and has another class and kind of link than the rest."""
    sections: tuple[str, ...] = ()
    """The headings that the rows are under, if the taught page had them all under one."""
    adverts: int = 0
    hidden: int = 0
    """Like `adverts`, a count of rows that were left out."""

    # The rest is not what `js/check/accounting.js` reads, but what a run finds out.
    skipped: int = 0
    """Rows on which too few rules agreed."""
    repeats: int = 0
    """Rows that were left out for being equal to an earlier page's, with no link to tell by."""
    more: bool = False
    """A pager or scrolling would bring more, and was not followed to its end."""
    untried: str = ""
    """The label of a control that may bring more."""


class InnerAccount(Value, frozen=True):
    """Of a list in a record."""

    record: int
    field: str
    count: int
    account: Account
