"""Picks the main table among those that were opened, joins the others to it, and accounts for each of them."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from segmentation.common.formatting import count, listed, quoted
from segmentation.common.scratch import PrivateFolder
from segmentation.errors import Answer, Doubt, SegmentationError
from segmentation.intake.files.text_table import NESTING, Part, TextTable
from segmentation.intake.files.workbooks import ALL_SHEETS
from segmentation.intake.joins import keys, plan, stacking
from segmentation.intake.joins.joining import Joiner, Outcome
from segmentation.intake.joins.plan import BELOW, Join
from segmentation.intake.joins.tables import Table
from segmentation.shop.receipt import Match
from segmentation.shop.vocabulary import squash

_FEW, _MOST = 0.02, 0.9


def combine(parts: list[Part], paths: tuple[Path, ...], folder: PrivateFolder, sheet: str | None) -> TextTable:
    """The one table that these parts make, with a doubt for whatever was guessed or is left unread."""

    def text_of(some: list[Part]) -> TextTable:
        return TextTable.of(some, paths, folder)

    visible = [part for part in parts if not part.hidden]
    if len(set(map(stacking.columns_of, parts))) == 1 and visible == parts:
        alike, asked = text_of(parts), tuple(_which_sheet(parts, sheet))
        return replace(alike, doubts=asked) if asked else alike  # a copy would draw its profile again
    tables = stacking.stacked(_with_rows(visible, text_of), text_of)
    main = max(tables, key=lambda table: table.promise)
    links = keys.links_among(tables) if len(tables) > 1 else []
    joins = plan.plan(main, links)
    used = [main, *(join.table for join in joins)]
    unused = [table for table in tables if table not in used]
    related = {table for link in links if main in (link.child, link.parent) for table in (link.child, link.parent)}
    if not joins and (strangers := [table for table in unused if table.is_file and table not in related]):
        raise _unrelated(main, strangers[0])
    unused += [Table(text_of([part])) for part in _with_rows([part for part in parts if part.hidden], text_of)]

    doubts = [*_which_sheet(list(main.text.parts), sheet), *(doubt for table in used for doubt in table.text.doubts)]
    text, matches = main.text, []
    if joins or any(header.startswith(NESTING) for header in text.headers):
        joiner = Joiner(main, joins)
        text = joiner.text()
        for join, outcome in joiner.outcomes.items():
            _check_same_orders(join, outcome, main)
        matches = [_match(join, outcome) for join, outcome in joiner.outcomes.items()]
        doubts += [doubt for join, outcome in joiner.outcomes.items() for doubt in _about(join, outcome, main)]
        doubts += _paid_or_ordered(text, joins)
    doubts += _unread(main, unused, related)
    matches += [Match(table.shown, table.rows) for table in unused if table.is_file or (joins and table.first.sheet)]
    return replace(text, doubts=tuple(doubts), matches=tuple(matches))


def _with_rows(parts: list[Part], text_of: Callable[[list[Part]], TextTable]) -> list[Part]:
    """A sheet or a nested list whose cells say nothing, such as N/A, is no table."""
    kept = []
    for part in parts:
        with suppress(SegmentationError):
            if not isinstance(part.rows, str):
                text_of([part])
            kept.append(part)
    return kept or parts[:1] * (not all(part.hidden for part in parts))


def _which_sheet(parts: list[Part], sheet: str | None) -> Iterator[Doubt]:
    titles = list(dict.fromkeys(part.sheet for part in parts if part.sheet))
    books = [part.name for part in parts if part.sheet]
    if sheet is None and len(titles) > 1 and len(set(books)) < len(books):
        text = f"The sheets {listed([quoted(title) for title in titles])} look alike. Which holds the data?"
        labels = {ALL_SHEETS: "All of them together"} | {title: title for title in titles}
        yield Doubt.between(text, "sheet", labels, proposed=ALL_SHEETS)


def _unrelated(main: Table, other: Table) -> SegmentationError:
    own = stacking.columns_of(other.first)
    lacking = [quoted(header) for header in main.headers if squash(header) not in own]
    return SegmentationError(
        f"{other.shown} lacks the column {listed(lacking, most=4)} of {main.shown}, and does not list its "
        "customers, orders or products, once each. Open together only exports of the same kind, or tables that share "
        "their ids."
    )


def _check_same_orders(join: Join, outcome: Outcome, main: Table) -> None:
    """Two whole order files that only overlap are two periods, and a join would drop one of them."""
    both = (main, join.table)
    is_whole = all(each.is_file and each.stands_alone and each.named("customer", "email") for each in both)
    if is_whole and join.kind == "lines" and outcome.matched < _MOST * outcome.rows:
        raise SegmentationError(
            f"{main.shown} and {join.table.shown} both hold orders, with different columns, and "
            f"{count(outcome.rows - outcome.matched, 'row')} of the second would be lost in a join. Export both with "
            "the same columns, or open only one."
        )


def _match(join: Join, outcome: Outcome) -> Match:
    link = join.link
    by = "" if link.is_nesting else link.column
    return Match(link.child.shown, outcome.rows, link.parent.shown, by, outcome.matched, outcome.idle)


def _about(join: Join, outcome: Outcome, main: Table) -> Iterator[Doubt]:
    link, said, key = join.link, [], f"join-{join.kind}"
    if not link.is_sure:
        said.append(f"Only their values say that {quoted(link.column)} means {quoted(link.key)}.")
    brings_money = not main.totals and join.kind in ("lines", "payments", "products", "orders")
    if not link.is_nesting and (brings_money or join.table.is_file):
        lost = outcome.rows - outcome.matched
        if lost > (_FEW if brings_money else 0.5) * outcome.rows:
            said.append(f"The other {count(lost, 'row')} did not{', and their money may be missing' * brings_money}.")
            key += f"-{10 * lost // outcome.rows}"  # a few lost rows that were accepted do not answer for many
        if brings_money and join.kind in BELOW and outcome.idle > _FEW * main.rows:
            said.append(
                f"{join.table.shown} has nothing for {count(outcome.idle, 'order')}, whose money may be missing."
            )
    if join.kind == "orders" and join.table.is_file and join.table.stands_alone and main.stands_alone and outcome.idle:
        said.append("Those are left out. If they are orders too, export both files with the same columns.")
        key += f"-{outcome.idle}-left"
    if outcome.clashes and join.kind in BELOW:
        said.append(f"For {count(outcome.clashes, 'order')} two files have different rows, and all of them count.")
    elif outcome.clashes:
        said.append(
            f"{join.table.shown} has {count(outcome.clashes, 'id')} more than once. What differs is left blank."
        )
    if join.kind == "refunds" and not link.is_nesting:
        said.append("They are taken off the orders as refunds.")
    if said:
        text = " ".join([_match(join, outcome).sentence, *said])
        yield Doubt(key, text, (Answer("Join them this way", proposed=True),))


def _paid_or_ordered(text: TextTable, joins: list[Join]) -> Iterator[Doubt]:
    """With both payments and priced lines, either could be the money."""
    paid = [header for header, roles in text.limits.items() if roles == ("amount",)]
    priced = [join.table for join in joins if join.kind in ("lines", "products") and join.table.money]
    if paid and priced:
        own = tuple(h for h, roles in text.limits.items() if "amount" in roles and h in priced[0].totals[:1])
        answers = (
            Answer("What was paid", {"column:amount": (paid[0],), "confirm": ("payments",)}, proposed=True),
            Answer("What the lines come to", {"column:amount": own, "confirm": ("payments",)}),
        )
        yield Doubt("payments", "There are both payments and priced lines. Which is a customer's spend?", answers)


def _unread(main: Table, unused: list[Table], related: set[Table]) -> Iterator[Doubt]:
    def matters(table: Table) -> bool:
        if table.called == "payments" and table in related:  # the orders have their own totals
            return False
        if table.called == "refunds" and table.first.nested:
            return not main.named("refund")
        is_nested = any(header.startswith(2 * NESTING) for header in table.text.headers)
        few_orders = table.dates and table.money and table.named("customer") and table.called != "customers"
        return table.is_file or bool((table.stands_alone or few_orders) and not is_nested)

    if left := list(filter(matters, unused)):
        like = " It has dates and amounts too." if len(left) == 1 and left[0].dates and left[0].money else ""
        text = f"{main.shown} is read, and {listed([table.shown for table in left], most=6)} is not.{like}"
        sheets = [table.first.sheet for table in left if table.first.sheet and not table.is_file]
        others = (Answer(f"Read only {quoted(sheet)}", {"sheet": sheet}) for sheet in sheets if sheet)
        # Next month the same tables are left unread without a question, and any other is asked about.
        columns = sorted(sorted(map(squash, table.headers)) for table in left)
        key = f"unread-{zlib.crc32(repr(columns).encode()) % 10_000:04d}"
        yield Doubt(key, text, (Answer("Leave it unread", proposed=True), *others))
