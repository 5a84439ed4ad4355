"""An order file's date, its order id, and the columns that say whether a row is a sale."""

from datetime import date

from segmentation.common.formatting import count, quoted
from segmentation.intake.orders.statuses import status_word
from segmentation.intake.roles import headings
from segmentation.intake.roles.buyer import is_key, is_numbered
from segmentation.intake.roles.finder import Finder, Option
from segmentation.intake.values.dates import day_shaped
from segmentation.shop import statuses as known
from segmentation.shop import vocabulary as words

_MOST_KINDS = 30
_ENDS = {*words.NO_SALE, *words.REFUNDED, *words.REFUND_TYPES}
# From the year 2000 on: a spreadsheet's day numbers, and Unix times in seconds and milliseconds.
_DAY_NUMBERS = ((36_526, 1, 25_569), (946_684_800, 86_400, 0), (946_684_800_000, 86_400_000, 0))


def day_columns(finder: Finder) -> list[str]:
    """The columns that may hold the order's date, all on equally good evidence."""
    if "date" in finder.roles:
        return list(finder.roles["date"])

    def is_shaped(header: str) -> bool:
        return finder.profile[header].mostly(day_shaped)

    if named := finder.named("date", where=is_shaped):
        return named
    dated = [h for h in finder.spare("date", "date") if not headings.fits("order", h, "id", "invoice_id")]
    dated += [h for h in finder.all_named("date", headings.HINT, where=is_shaped) if h not in dated]
    dated = [header for header in dated if not headings.names("recency", header)]
    return (
        [header for header in dated if not headings.fits("other_date", header)]
        or [header for header in dated if headings.tier("other_date", header) == "later"]
        or [header for header in finder.unknown("date", "number") if _counts_days(finder, header)]
    )


def _counts_days(finder: Finder, header: str) -> bool:
    column, today = finder.profile[header], (date.today() - date(1970, 1, 1)).days
    if not 36_526 <= column.typical < 1e13 or column.distinct < 10:
        return False
    low, high = column.numbers.min(), column.numbers.max()
    in_range = any(low >= first and high <= (today + 1 + shift) * day and high - low > 30 * day
                   for first, day, shift in _DAY_NUMBERS)  # fmt: skip
    return in_range and not (column.is_unique and high - low < 1.5 * column.filled)


def find_date(finder: Finder, days: list[str]) -> None:
    if "date" in finder.roles or not days:
        return
    profile, customer = finder.profile, finder.roles.get("customer", ())

    def lateness(header: str) -> tuple[bool, int, date]:
        """A sign-up date stays the same for a customer, and shipping comes after ordering, if at all."""
        tally = profile.tally(customer, (header,)) if customer else None
        is_persons = tally is not None and tally.rows > tally.keys and tally.agreement > 0.95
        return is_persons, -profile[header].filled, profile[header].mean_day

    days = sorted(days, key=lateness) if len(days) > 1 else days
    hinted = all(headings.fits("date", h) and not headings.fits("other_date", h) for h in days)
    if headings.names("date", days[0]) or (hinted and profile[days[0]].kind == "date"):
        finder.choose("date", days)
    finder.propose("date", days)


def find_order_id(finder: Finder) -> None:
    if "order" in finder.roles:
        return
    profile = finder.profile
    ids = finder.all_named("order", "id", "invoice_id")
    usual = 0.8 * max((profile[header].filled for header in ids), default=0)
    ids = finder.named("order", "id", "invoice_id", where=lambda header: profile[header].filled >= usual)
    if len(ids) > 1:  # one of them may number the lines
        finder.take("order", [header for header in ids if _joins_lines(finder, header)])
    finder.take("order", ids or finder.named("order", where=lambda header: _has_digits(finder, header)))
    finder.take("order", [header for header in finder.called("name") if is_numbered(finder, header)])


def find_unnamed_order_id(finder: Finder) -> None:
    """Once the customer and the date are known, an id shows by keeping to one of each."""
    profile, visit = finder.profile, (*finder.roles.get("customer", ()), *finder.roles.get("date", ()))
    if "order" in finder.roles or len(visit) < 2:
        return

    def may_be(header: str) -> bool:
        return _has_digits(finder, header) and _keeps_to_one_order(finder, header)

    own = finder.all_named("own_id", where=lambda header: _keeps_to_one_order(finder, header))
    finder.take("order", [header for header in own if profile.repeats((header,))])
    visits = profile.tally(visit, ())
    ids = [*finder.all_named("order", headings.HINT), *own]
    ids += [h for h in finder.unknown("order", "code", "number") if profile[h].kind == "code" or profile[h].is_serial]
    ids = [h for h in dict.fromkeys(ids) if profile[h].distinct >= 0.9 * visits.keys and may_be(h)]
    joining = [header for header in ids if profile.repeats((header,))]
    if not joining:
        finder.take("order", [header for header in own if headings.fits("own_id", header, "id")])
        ids = [h for h in ids if not (profile[h].numbers_the_rows and headings.is_row_number(h, finder.text.headers))]
    if "order" in finder.roles or not ids or not (joining or finder.doubts or profile.repeats(visit, share=0)):
        return  # with one row a customer and day, an id is not worth a stop of its own
    by_day = Option({"order": ()}, "There is no order id", "a customer's rows of one day are one order")
    # Where many rows share a customer and a day, a number for each row numbers lines.
    if joining or visits.keys > 0.7 * visits.rows:
        finder.propose("order", sorted(joining, key=lambda header: -profile[header].distinct) or ids, by_day)
    else:
        question = f"{quoted(ids[0])} is different on every row. Is each row an order of its own?"
        finder.ask("order", question, [by_day, finder.option("order", ids[0])])


def find_repeated_totals(finder: Finder) -> None:
    """With no order id, a total that stands on each of an order's lines would be added once for each."""
    roles, profile = finder.roles, finder.profile
    visit, amount = (*roles.get("customer", ()), *roles.get("date", ())), roles.get("amount", ())
    if "order" in roles or len(visit) < 2 or len(amount) != 1 or headings.fits("of_a_line", amount[0]):
        return
    tally = profile.tally(visit, amount)
    is_common = tally.rows - tally.keys >= max(5, 0.15 * tally.rows)  # a few equal rows are an item bought twice
    if is_common and tally.agreement > 0.8 and profile[amount[0]].distinct > 10:
        question = f"A customer's rows of one day mostly have the same {quoted(amount[0])}. Is it the order's total?"
        repeats = count(tally.rows - tally.pairs, "row") if profile.all_rows else "such rows"
        once = Option({"order": (*visit, *amount)}, "Rows that are alike are one order", f"{repeats} not added again")
        finder.ask("order", question, [once, Option({"order": ()}, "Each row has its own amount", f"{repeats} added")])


def _has_digits(finder: Finder, header: str) -> bool:
    column = finder.profile[header]
    return is_key(finder, header) and column.mostly(lambda value: any(map(str.isdigit, value)))


def _joins_lines(finder: Finder, header: str) -> bool:
    return finder.profile.repeats((header,)) and _keeps_to_one_order(finder, header)


def _keeps_to_one_order(finder: Finder, header: str) -> bool:
    others = (*finder.roles.get("date", ()), *finder.roles.get("customer", ()))
    return all(finder.profile.determines(header, other) for other in others)


def find_kinds(finder: Finder, by_values: bool) -> None:
    """The status and type columns. What their values mean is settled, or asked, when the rows are read."""
    profile = finder.profile
    types = {header: set(map(status_word, finder.text.values(header))) for header in finder.all_named("type")}
    finder.take("type", [header for header, values in types.items() if values & set(words.REFUND_TYPES)])
    # A bare `Type` may as well be the product's or the card's.
    ledgers = [
        header
        for header, values in types.items()
        if words.payments_in_ledger(values)
        or values & set(words.NO_SALE)
        or (
            header not in finder.roles.get("type", ())
            and 1 < len(values - {""}) <= _MOST_KINDS
            and (headings.tier("type", header) != "plain" or _tells_of_no_sale(values))
        )
    ]
    statuses = finder.named("status", where=lambda h: not profile[h].is_numeric or 1 < profile[h].distinct <= 12)
    finder.take("status", ledgers + statuses, 3)
    if by_values and "status" not in finder.roles:
        _propose_kinds(finder)


def _tells_of_no_sale(values: set[str]) -> bool:
    return bool(values & _ENDS) or known.are_directions(values) or any(map(known.is_no_sale, values))


def _propose_kinds(finder: Finder) -> None:
    for header in [*finder.all_named("status", headings.HINT), *finder.unknown("status", "text")]:
        values = set(map(status_word, finder.profile[header].words))
        sounds_so = any(map(known.sounds_undone, values)) and any(map(known.is_sale, values))
        if len(values) <= _MOST_KINDS and (sounds_so or _tells_of_no_sale(values)):
            role = "type" if values & set(words.REFUND_TYPES) and "type" not in finder.roles else "status"
            finder.propose(role, [header], Option({role: ()}, "It says nothing about the sale", "every row counts"))
            return
