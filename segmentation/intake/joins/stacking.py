"""Files or sheets of one kind, such as a file a month, even where a column was added or renamed along the way."""

from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from segmentation.common.formatting import listed, quoted
from segmentation.errors import Answer, Doubt
from segmentation.intake.files.text_table import Part, TextTable
from segmentation.intake.joins.tables import Table, called
from segmentation.intake.roles.headings import names
from segmentation.shop.choices import ROLES
from segmentation.shop.vocabulary import squash

_SAME_SHARE = 0.75


def columns_of(part: Part) -> frozenset[str]:
    return frozenset(map(squash, part.headers))


def stacked(parts: list[Part], text_of: Callable[[list[Part]], TextTable]) -> list[Table]:
    """A table for each kind of part. Its `text` has a doubt if a column was taken for a renamed one."""
    groups: dict[tuple[object, ...], list[Part]] = {}
    for part in parts:
        # Payments and refunds of orders have the same columns, and only their names tell them apart.
        apart = called(part) == "refunds" and not any(names("customer", header) for header in part.headers)
        groups.setdefault((columns_of(part), apart, (part.nested or "").partition(".")[2]), []).append(part)
    tables: list[Table] = []
    for group in groups.values():
        new = Table(text_of(group))
        for place, table in enumerate(tables):
            if (renamed := _continues(table, new)) is not None:
                text = text_of([*table.text.parts, *(_with_headers(part, renamed) for part in group)])
                doubts = (*table.text.doubts, *_doubts(table, new, renamed))
                tables[place] = Table(replace(text, doubts=doubts[:1]))
                break
        else:
            tables.append(new)
    return tables


def _continues(table: Table, new: Table) -> dict[str, str] | None:
    """If `new` has more rows of the same kind, the header that `table` has for each of its renamed ones."""
    kinds = {table.called, new.called} - {None}
    if len(kinds) > 1 or (table.first.nested is not None and new.first.name == table.first.name):
        return None
    theirs = {squash(header): header for header in table.headers}
    shared = {h: theirs[squash(h)] for h in new.headers if squash(h) in theirs}
    if any(h.startswith("Column ") and not _alike(table, old, new, h) for h, old in shared.items()):
        return None
    renamed: dict[str, str] = {}
    for by_place in (False, True):
        if by_place and _has_essentials(table, new, shared | renamed):
            break
        for place, header in enumerate(new.headers):
            free = [old for old in table.headers if old not in (shared | renamed).values()]
            near = table.headers[place : place + 1] if by_place else [o for o in free if _same_role(o, header)]
            fitting = [old for old in near if old in free and _alike(table, old, new, header)]
            if header not in shared | renamed and len(fitting) == 1:
                renamed[header] = fitting[0]
    if table.stands_alone and len(new.headers) == len(table.headers) <= 2 * len(shared):
        renamed |= _only_candidates(table, new, shared | renamed)
    renamed = {h: old for h, old in renamed.items() if not (_price_and_total(h, old) or _price_and_total(old, h))}
    if _has_essentials(table, new, shared):
        return renamed
    same = shared | renamed
    nearly_all = len(same) >= _SAME_SHARE * max(len(table.headers), len(new.headers))
    if not (_has_essentials(table, new, same) or (nearly_all and 2 * len(shared) >= len(same))):
        return None
    # Other rows about the same orders or customers are no continuation, but a later export repeats most of them.
    keys = [h for h in same if h in new.ids and new[h].is_unique and table.is_distinct(same[h])]
    if not keys or len(set(new[keys[0]].sample) & set(table[same[keys[0]]].sample)) <= 0.8 * len(new[keys[0]].sample):
        return renamed
    if not (nearly_all and _has_essentials(table, new, same)):
        return None
    has_no_new_order = pc.all(pc.is_in(_ids(new, keys[0]), _ids(table, same[keys[0]]))).as_py()
    return None if has_no_new_order else renamed


def _only_candidates(table: Table, new: Table, same: dict[str, str]) -> dict[str, str]:
    """For each column that the figures need and `new` lacks, its one spare column of that kind, wherever it stands."""
    found: dict[str, str] = {}
    for old in (*table.dates[:1], *table.money[:1], *table.named("customer")[:1], *table.named("order")[:1]):
        spare = [h for h in new.headers if h not in same | found and new[h].kind == table[old].kind]
        if old not in (same | found).values() and len(spare) == 1:
            found[spare[0]] = old
    return found


def _ids(table: Table, header: str) -> pa.ChunkedArray:
    return table.text.connect([header]).arrow(f"SELECT {table.text.cell(header)} FROM text").column(0)


def _has_essentials(table: Table, new: Table, same: dict[str, str]) -> bool:
    """Whether both are order files, and agree on the columns for when, how much and who."""
    who = set(new.named("customer", "email", "name") or new.ids)
    needs = (set(new.dates), set(new.money[:1]), who)
    return table.stands_alone and new.stands_alone and all(need & same.keys() for need in needs)


def _same_role(one: str, other: str) -> bool:
    return any(names(role, one) and names(role, other) for role in ROLES)


def _price_and_total(one: str, other: str) -> bool:
    return names("price", one) and names("amount", other) and not _same_role(one, other)


def _alike(table: Table, old: str, new: Table, header: str) -> bool:
    return table[old].kind == new[header].kind or "empty" in (table[old].kind, new[header].kind)


def _with_headers(part: Part, renamed: dict[str, str]) -> Part:
    spelt = {squash(header): old for header, old in renamed.items()}
    headers, numeric = (tuple(spelt.get(squash(h), h) for h in each) for each in (part.headers, part.numeric))
    return replace(part, headers=headers, numeric=numeric)


def _doubts(table: Table, new: Table, renamed: dict[str, str]) -> list[Doubt]:
    unsure = [h for h, old in renamed.items() if h in (*new.money, *new.dates, *new.ids) or not _same_role(old, h)]
    if not unsure:
        return []
    pairs = listed([f"{quoted(header)} in place of {quoted(renamed[header])}" for header in unsure])
    text = f"{new.shown} looks like more rows of {table.shown}, with {pairs}. If that is not so, open them apart."
    return [Doubt("renamed-columns", text, (Answer("The columns were only renamed", proposed=True),))]
