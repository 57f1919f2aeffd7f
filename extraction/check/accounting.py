"""Decides whether a list is whole, from its count of records and its account."""

from collections.abc import Iterator

from msgspec.structs import replace

from tabwright.messages.account import Account
from tabwright.messages.doubt import Doubt
from tabwright.messages.work import Answer


def accounted(answer: Answer) -> Answer:
    """The answer with `complete`, `total`, and a doubt for what is not explained."""
    answer = _with_inner_lists(answer) if answer.inner_accounts else answer
    account, count = answer.account, len(answer.records)
    if account is None:
        return answer
    total = account.total
    if account.more and not account.first and (total or 0) <= count:
        total = None  # beside a pager, this is one page's count
    is_confirmed = total is not None and count <= total <= count + account.adverts
    doubts = [] if is_confirmed else list(_unexplained(account, count, total))
    suggests_more = continues(account, count) or (total or 0) > count
    lacks_rows = any(doubt.code not in ("other_section", "odd_rows") for doubt in doubts)
    remarks = (f"{account.adverts} adverts were left out.",) if account.adverts else ()
    return replace(
        answer,
        total=total,
        complete=answer.complete and (is_confirmed or not (suggests_more or lacks_rows)),
        doubts=(*answer.doubts, *doubts),
        remarks=(*answer.remarks, *remarks),
        account=None,
    )


def _with_inner_lists(answer: Answer) -> Answer:
    doubts = []
    for inner in answer.inner_accounts:
        account, count = inner.account, inner.count
        found = [] if account.total == count else list(_unexplained(account, count, account.total))
        if account.more and account.total != count:
            found.append(Doubt("cut_off", f"The list goes on past its first {count} records."))
        doubts += [
            Doubt(each.code, f"`{inner.field}`: {each.message}", inner.field, inner.record)
            for each in found
        ]
    return replace(answer, doubts=(*answer.doubts, *doubts), inner_accounts=())


def continues(account: Account, count: int) -> bool:
    """Whether there is a sign of more records after these."""
    left = (account.total or 0) - max(account.first - 1, 0) - count
    return account.more or bool(account.untried) or account.pages_left > 0 or left > 0


def is_settled(account: Account, count: int) -> bool:
    """Whether the page itself shows if there is more. If not, only scrolling can tell."""
    return continues(account, count) or account.total is not None


def _unexplained(account: Account, count: int, total: int | None) -> Iterator[Doubt]:
    if account.skipped:
        message = f"{account.skipped} rows were left out, as they did not look like records."
        yield Doubt("rows_left_out", message)
    if account.hidden:
        yield Doubt("rows_left_out", f"{account.hidden} rows were left out, as they are hidden.")
    if account.unread:
        message = f"{len(account.unread)} more parts look like rows, and could not be read"
        yield Doubt("unread_rows", f"{message}. The first begins {account.unread[0]!r}.")
    if account.repeats:
        message = f"{account.repeats} rows were left out, as an earlier page had equal ones."
        yield Doubt("repeated_rows", f"{message} They may be records of their own.")
    if account.sections:
        headings = ", ".join(repr(heading) for heading in account.sections if heading)
        message = f"The rows are in several sections ({headings}), unlike those that were taught."
        yield Doubt("other_section", f"{message} Some may not belong to the list.")
    if account.odd:
        message = f"{len(account.odd)} rows lead to another kind of page, and may be promotions"
        yield Doubt("odd_rows", f"{message}. The first begins {account.odd[0]!r}.")
    if account.withheld:
        yield Doubt("gated", f"The page says {account.withheld[:120]!r}.")
    elif account.shown > count + account.adverts:
        message = f"The page says that it shows {account.shown} records, and {count} were read."
        yield Doubt("total_differs", message)
    elif total is not None and total < count:
        yield Doubt("total_differs", f"The page counts {total} records, and {count} were read.")
    elif not (account.more or account.untried):
        left = (total or 0) - max(account.first - 1, 0) - count - account.adverts
        if left > 0 and (account.first or not account.is_later):
            message = f"The page counts {total} records, and no way was found past {count}."
            yield Doubt("total_differs", message)
        elif account.pages_left > 0:
            message = f"The list has {account.pages_left} more pages, and no way was found to them."
            yield Doubt("total_differs", message)
