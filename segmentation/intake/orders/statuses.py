"""Every kind of row is known or asked about: the values of the status, type and direction columns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from segmentation.common.formatting import count, listed, quoted
from segmentation.common.quoting import literal, literals, lowered
from segmentation.errors import Answer, Doubt
from segmentation.intake.cell_sql import Cells, Queries
from segmentation.intake.roles import headings
from segmentation.shop import statuses as known
from segmentation.shop import vocabulary as words
from segmentation.shop.choices import Choices, Roles, has_money, money_header

MAX_STATUSES = 200
_ASKED_ONE_BY_ONE = 6
_UNDER_WAY = 60
"""The most days that an order takes to reach its last status."""
_TREATMENTS = {
    "count": ("Count {}", "kept"),
    "skip": ("Leave out {}", "left out"),
    "refund": ("Take {} off as refunds", "subtracted"),
}


def status_word_sql(text: str) -> str:
    return f"REPLACE(REPLACE(REPLACE(LOWER({text}), 'wc-', ''), '-', ' '), '_', ' ')"


def status_word(text: str) -> str:
    return lowered(text.strip()).replace("wc-", "").replace("-", " ").replace("_", " ")


def kind_headers(roles: Roles) -> list[str]:
    return list(dict.fromkeys([*roles.get("status", ()), *roles.get("type", ())]))


def no_sale_statuses(choices: Choices) -> list[str]:
    never = set(words.NO_SALE) - set(map(status_word, choices.refund_status))
    return sorted({*never, *map(status_word, choices.skip_status)} - set(map(status_word, choices.count_status)))


def refund_sql(choices: Choices, cells: Cells) -> str | None:
    """Whether a row's own amount is money given back."""
    roles, named = choices.columns, tuple(map(status_word, choices.refund_status))
    tests = [any_kind_sql({"type": roles["type"]}, cells, words.REFUND_TYPES)] if "type" in roles else []
    return " OR ".join([*tests, *([any_kind_sql(roles, cells, named)] if named else [])]) or None


def any_kind_sql(roles: Roles, cells: Cells, kinds: tuple[str, ...]) -> str:
    tests = [f"COALESCE({status_word_sql(cells.text(h))}, '') IN ({literals(kinds)})" for h in kind_headers(roles)]
    return " OR ".join(tests) or "FALSE"


def status_sql(choices: Choices, cells: Cells) -> str | None:
    """The status that says there was no sale, '' for any other, and NULL where the row has none."""
    roles, no_sale = choices.columns, no_sale_statuses(choices)
    statuses = [status_word_sql(cells.text(header)) for header in kind_headers(roles)]
    cases = [f"WHEN {status} IN ({literals(no_sale)}) THEN {status}" for status in statuses]
    for mark in roles.get("cancelled", ()):
        value, said = f"LOWER({cells.text(mark)})", headings.tier("flag", mark) or "cancelled"
        undone = (
            f"IN ({literals(words.NO)})"
            if said == "unpaid"
            else f"NOT IN ({literals([*words.BLANKS, *words.NO, '-'])})"
        )
        if said not in map(status_word, choices.count_status):
            cases.append(f"WHEN {value} {undone} THEN {literal(said)}")
    if "payee" in roles and (header := money_header(roles)):  # an account's activity holds the shop's spending too
        signed, refund = cells.number(header, "DOUBLE"), any_kind_sql(roles, cells, words.REFUND_TYPES)
        cases.append(f"WHEN {signed} < 0 AND NOT ({refund}) THEN 'paid out by the shop'")
        cases.append(f"WHEN {signed} > 0 AND ({refund}) THEN 'refunded to the shop'")
    cases += [f"WHEN {status} IS NOT NULL THEN ''" for status in statuses]
    return f"CASE {' '.join(cases)} END" if cases else None


@dataclass(frozen=True)
class Statuses:
    rows: dict[str, int]
    skipped: tuple[str, ...]
    """Those that mean no sale in this file, beyond the ones that always do."""
    unknown: dict[str, set[str]]
    """For each column, the values that neither we nor the analyst have placed."""

    def columns(self, cells: Cells) -> dict[str, str]:
        """What `unknown_statuses` needs in `lines`. A file whose statuses are all known pays nothing for it."""
        return {f"kind_{i}": cells.text(header) for i, header in enumerate(self.unknown)}


def judge_statuses(
    database: Queries, cells: Cells, choices: Choices, vendor_of: Callable[[set[str]], Any], among: str = "TRUE"
) -> Statuses:
    """Place the values `among` the rows of `cells`. `vendor_of` gives the vendor that a set of statuses points to."""
    roles, rows = choices.columns, dict[str, int]()
    signed = money_header(roles)
    found = {
        header: database.rows(
            f"""SELECT LOWER({cells.text(header)}), COUNT(*), MIN({cells.number(signed, "DOUBLE") if signed else 0}) < 0
            FROM cells WHERE {cells.text(header)} IS NOT NULL AND {among}
            GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {MAX_STATUSES}"""
        )
        for header in kind_headers(roles)
    }
    held_by = {header: {status_word(value) for value, *_ in values} for header, values in found.items()}
    refunds = {word for header in roles.get("type", ()) for word in held_by[header] if word in words.REFUND_TYPES}
    refunds |= set(map(status_word, choices.refund_status))
    prefixed = refund_rows = False
    for status, held, negative in (each for column in found.values() for each in column):
        word = status_word(status)
        rows[word] = rows.get(word, 0) + held
        prefixed = prefixed or status.startswith("wc-")
        refund_rows = refund_rows or (word in words.REFUNDED and bool(negative))
    vendor = vendor_of({*rows, *(["wc-"] if prefixed else [])})
    sales = {*getattr(vendor, "sale", ()), *(("credit", "debit", *words.REFUND_TYPES) if "payee" in roles else ())}
    skipped = {status for status in rows if known.is_no_sale(status)} - {*words.NO_SALE, *sales, *refunds}
    skipped |= {*(vendor.no_sale if vendor else ()), *words.payments_in_ledger(rows.keys())}
    # A refunded order is left out only where nothing else takes its money back.
    if rows and "refund" not in roles and not refunds and not refund_rows:
        skipped |= {"refunded", *(rows.keys() & set(words.REFUNDED))} - sales
    if not has_money(roles):
        skipped |= rows.keys() & {*words.REFUNDED, *words.REFUND_TYPES, *refunds}
    skipped |= set(map(status_word, choices.skip_status))
    placed = {*skipped, *sales, *refunds, *words.NO_SALE, *words.REFUNDED, *words.BLANKS}
    placed |= set(map(status_word, choices.count_status))
    unknown = {}
    for header, own in held_by.items():
        if open_ := {word for word in own - placed if known.are_directions(own) or not known.is_sale(word)}:
            unknown[header] = open_
    return Statuses(rows, tuple(sorted(skipped)), unknown)


def unknown_statuses(database: Queries, statuses: Statuses, choices: Choices) -> Iterator[Doubt]:
    """A doubt for each unknown value among the rows that would count, with its rows and money."""
    for i, (header, unknown) in enumerate(statuses.unknown.items()):
        found = database.rows(
            f"""SELECT {status_word_sql(f"kind_{i}")}, MIN(kind_{i}), COUNT(*), COALESCE(SUM(net), 0),
                MAX(amount) < 0, COUNT(buyer), MIN(day), MAX(day) FROM marked
            LEFT JOIN (SELECT DISTINCT customer AS buyer FROM marked WHERE amount > 0) AS buyers ON customer = buyer
            WHERE reason IS NULL AND kind_{i} IS NOT NULL GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT {MAX_STATUSES}"""
        )
        if len(found) < 2 and not any(known.sounds_undone(word) for word, *_ in found):
            continue  # one kind of row is the sales
        commonest = next((word for word, _, _, _, negative, *_ in found if not negative), None)
        failed = [] if _is_type(header, choices) else _unnamed_failures(statuses, found)
        kinds = []
        for word, written, rows, net, negative, of_buyers, *_ in (each for each in found if each[0] in unknown):
            # Money that goes to people who never bought is the shop's own spending, and no refund.
            to_buyers = 2 * of_buyers > rows
            if negative:
                likely = "count" if to_buyers else "skip"
            elif known.are_directions({word for word, *_ in found}):
                likely = "count" if word == commonest else "skip"
            elif _is_type(header, choices) and known.sounds_given_back(word) and has_money(choices.columns):
                likely = "refund"
            else:
                likely = "skip" if known.sounds_undone(word) or word in failed else "count"
            kinds.append(_Kind(written, rows, float(net), likely))
        groups = [[kind] for kind in kinds[:_ASKED_ONE_BY_ONE]]
        groups += [[kind for kind in kinds[_ASKED_ONE_BY_ONE:] if kind.likely == each] for each in _TREATMENTS]
        yield from (_doubt(header, group, choices) for group in groups if group)


def _unnamed_failures(statuses: Statuses, found: list[tuple[Any, ...]]) -> list[str]:
    """Where no word says which orders fell through, they have the rare statuses that old orders still have.

    An order that is only on its way is a recent one, and moves on to the usual status.
    """
    if any(word in (*statuses.skipped, *words.NO_SALE) or known.sounds_undone(word) for word in statuses.rows):
        return []
    most, last = found[0][2], max(each[-1] for each in found)
    return [word for word, _, rows, *_, first, _ in found if 4 * rows < most and (last - first).days > _UNDER_WAY]


def _is_type(header: str, choices: Choices) -> bool:
    """A status tells what became of a sale. A type tells whether the row is one."""
    return header in choices.columns.get("type", ()) or headings.names("type", header)


@dataclass(frozen=True)
class _Kind:
    written: str
    rows: int
    net: float
    likely: str


def _doubt(header: str, kinds: list[_Kind], choices: Choices) -> Doubt:
    values, rows, net = tuple(k.written for k in kinds), sum(k.rows for k in kinds), sum(k.net for k in kinds)
    shown, effect = listed([quoted(value) for value in values], "or"), choices.effect(rows, net)
    may_be_refunds = net > 0 and (kinds[0].likely != "count" or _is_type(header, choices))
    return Doubt(
        f"status:{status_word(values[0])}",
        f"{quoted(header)} says {shown} on {count(rows, 'row')}. Are those {'refunds' if net < 0 else 'sales'}?",
        tuple(
            Answer(label.format(shown), {f"{how}_status": values}, f"{effect} {fate}", proposed=how == kinds[0].likely)
            for how, (label, fate) in _TREATMENTS.items()
            if how != "refund" or may_be_refunds or how == kinds[0].likely
        ),
    )
