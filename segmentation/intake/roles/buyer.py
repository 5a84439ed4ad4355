"""Which column says who the customer is: an id, else an e-mail address, else a name, else a phone number."""

from segmentation.common.formatting import listed, quoted
from segmentation.intake.roles import headings
from segmentation.intake.roles.column_values import Column
from segmentation.intake.roles.finder import Finder
from segmentation.shop.vocabulary import squash

KEYS = ("code", "number", "text", "email", "phone")
"""The kinds of value that can tell people or orders apart."""
_FEWEST_CUSTOMERS = 5
_A_TEAM = 12
_OLDEST = 100
"""An age comes back with each customer as an id does."""


def find_buyer(finder: Finder, days: list[str]) -> None:
    """For an order file. `days` are the columns that may hold its dates."""
    if "customer" in finder.roles:
        return
    if ids := _ids(finder):
        _check_id(finder, ids[0])
    named = ids[:1] or _by_contact(finder)
    if named and not headings.fits("customer", named[0], "unique_id", "id"):
        _check_against_keys(finder, named, days)
    finder.take("customer", named, 2)
    if days and "customer" not in finder.roles:
        own = [header for header in finder.named("own_id", "id") if _spans_days(finder, header, days)]
        finder.take("customer", own)
        finder.propose("customer", _keys(finder, days))


def find_listed_customer(finder: Finder) -> None:
    """For a customer table, where a column that many lack would lose them."""
    if "customer" in finder.roles:
        return
    profile, emails = finder.profile, _emails(finder)
    ids = _ids(finder) or finder.named("customer", "person", where=lambda header: not _has_spaces(finder, header))
    if ids and emails and profile[ids[0]].filled < 0.9 * profile[emails[0]].filled:
        ids = emails
    elif ids:
        _check_id(finder, ids[0])
    finder.take("customer", ids or finder.called("id", "uid", "no", "nr", "key") or finder.named("row_labels"))
    if "customer" in finder.roles:
        return
    named = _by_contact(finder) or list(finder.unknown("customer", "email"))[:1]
    only_a_name = named and not headings.fits("customer", named[0], "name") and profile[named[0]].kind != "email"
    if not (only_a_name and profile.repeats(tuple(named), share=0)):  # two people may share a name
        finder.take("customer", named, 2)


def find_first_column(finder: Finder) -> None:
    """A customer table's first column is its ids, if nothing else is and the values are codes that do not repeat."""
    first = finder.text.headers[0]
    column = finder.profile[first]
    is_code = column.kind in ("code", "text") or (column.is_serial and column.filled >= 20)
    may_be = "customer" not in finder.roles and finder.is_spare(first, "customer") and is_code
    if may_be and not column.numbers_the_rows and not finder.profile.repeats((first,), share=0):
        finder.take("customer", [first])


def is_key(finder: Finder, header: str) -> bool:
    column = finder.profile[header]
    return column.kind in KEYS and (column.kind != "number" or (column.is_whole and not column.is_money))


def is_numbered(finder: Finder, header: str) -> bool:
    """Some shops call an order's number its name, as in #1001."""
    return finder.profile[header].mostly(lambda value: value[0] == "#")


def _ids(finder: Finder) -> list[str]:
    ids = finder.named("customer", "unique_id", "id", "other_id", where=lambda h: finder.profile[h].kind != "flag")
    ids.sort(key=lambda header: (_is_reference(header), -round(finder.profile[header].filled, -1)))
    return ids or finder.named("customer", "name", where=lambda header: not _has_spaces(finder, header))


def _has_spaces(finder: Finder, header: str) -> bool:
    return finder.profile[header].mostly(lambda value: " " in value)


def _is_reference(header: str) -> bool:
    return squash(header).endswith(("ref", "reference"))


def _emails(finder: Finder, *tiers: str) -> list[str]:
    def is_buyers(header: str) -> bool:
        return finder.profile[header].kind == "email" and finder.text.may_be(header, "customer")

    found = finder.named("email", *tiers, where=is_buyers)
    return sorted(found, key=lambda header: (headings.fits("someone_elses", header), -finder.profile[header].filled))


def _check_id(finder: Finder, header: str) -> None:
    """`User ID` may be the cashier's, `Account No` the ledger's, and `Customer Ref` a purchase order's."""
    if not (_is_reference(header) or headings.tier("customer", header) == "other_id"):
        return
    profile = finder.profile
    for other in (_emails(finder, "own") or finder.named("customer", "name") or finder.named("name", "own"))[:1]:
        if not profile.determines(header, other) or (_is_reference(header) and not profile.determines(other, header)):
            _ask_between(finder, [other], [header])


def _by_contact(finder: Finder) -> list[str]:
    profile = finder.profile

    def named(topic: str) -> list[str]:
        return finder.named(topic, where=lambda header: finder.text.may_be(header, "customer"))[:1]

    emails, names = _emails(finder), finder.named("customer", "name")
    if emails and not (names and profile[emails[0]].filled < 0.8 * profile[names[0]].filled):
        return emails[:1]
    if names := names or finder.named("customer", "person", where=lambda header: not _has_spaces(finder, header)):
        return names[:1]
    first, last = named("first_name"), named("last_name")
    name = [header for header in named("name") if not (finder.is_numeric(header) or is_numbered(finder, header))]
    # Beside a first name, `Name` is the last name; beside a last name, `Nombre` is the first.
    parts = first + last if first and last else first + name + last
    if name and last and squash(last[0]).startswith("contact") and headings.fits("name", name[0], "own"):
        parts = name  # a firm, and the person to write to
    return parts if name or len(parts) == 2 else (finder.named("customer") or named("phone"))[:1]


def _check_against_keys(finder: Finder, named: list[str], days: list[str]) -> None:
    """A column with an unknown header may tell namesakes apart, or show that the named one holds the staff."""
    profile, own = finder.profile, finder.profile[named[0]]
    if "customer" in finder.roles or not days:
        return
    known_as = profile.tally(tuple(named), ()).keys
    is_vague = headings.tier("customer", named[0]) in ("other_id", "person", "account")
    is_vague = is_vague or headings.tier("name", named[0]) == "plain"
    for key in [key for key in _keys(finder, days, named) if profile[key].distinct > known_as][:1]:
        fuller = own.filled < 0.5 * profile[key].filled
        if profile.determines(key, *named) or (is_vague and (known_as <= _A_TEAM or fuller)):
            _ask_between(finder, [key], named)


def _ask_between(finder: Finder, *rivals: list[str]) -> None:
    shown = listed([" + ".join(map(quoted, headers)) for headers in rivals])
    question = f"{shown} could each be the customer. Which one should be used?"
    finder.ask("customer", question, [finder.option("customer", *headers) for headers in rivals])


def _spans_days(finder: Finder, header: str, days: list[str]) -> bool:
    return not all(finder.profile.determines(header, day) for day in days) and finder.profile.repeats((header,))


def _may_be_people(column: Column) -> bool:
    """A few values on many rows are towns or grades, and small numbers that start at zero are counts."""
    fewest = _A_TEAM if column.filled > 150 and column.kind in ("text", "number") else _FEWEST_CUSTOMERS
    is_count = column.kind == "number" and column.is_count and column.zeros > 0 and column.distinct < 25
    return column.distinct >= min(fewest, column.filled / 2) and not is_count


def _keys(finder: Finder, days: list[str], besides: list[str] | None = None) -> list[str]:
    """The columns whose values come back on other days, as customers do. The likeliest are first."""
    profile = finder.profile
    hinted = finder.all_named("customer", headings.HINT)
    keys = [h for h in [*hinted, *finder.unknown("customer", *KEYS)] if h not in (besides or ()) and is_key(finder, h)]
    keys = [header for header in keys if header in hinted or _may_be_people(profile[header])]
    keys = sorted(dict.fromkeys(keys), key=lambda header: (header not in hinted, -profile[header].distinct))[:12]
    returning = [h for h in keys if _spans_days(finder, h, days) or h in hinted or profile[h].kind == "email"]
    orders = finder.named("order") or [h for h in keys if h not in returning and not profile[h].is_unique]
    money = [header for header in finder.spare("price", "number") if profile[header].is_money][:4]

    def likelihood(header: str) -> tuple[bool | int, ...]:
        column = profile[header]
        # A product comes back too, but it has one price, and changes within an order.
        has_one_price = column.distinct < column.filled and any(
            profile[price].distinct > 3 and profile.determines(header, price) for price in money
        )
        return (
            all(profile.determines(order, header) for order in orders[:1]),
            header in hinted or column.kind in ("email", "phone"),
            not has_one_price,
            column.kind != "number"
            or column.is_serial
            or (not column.is_count and 3 * column.distinct < 2 * column.filled),
            column.kind != "number" or column.typical > _OLDEST or column.numbers.min() < 10,
            column.distinct,
            column.kind != "text",
        )

    return sorted(returning, key=likelihood, reverse=True)
