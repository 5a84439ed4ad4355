"""Finds where one table's unique key covers another's values. Headers only choose among what the values allow."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from segmentation.common.database import literals
from segmentation.intake.files.text_table import NESTING
from segmentation.intake.joins.tables import Table, title_of
from segmentation.intake.roles.headings import names
from segmentation.shop.vocabulary import BLANKS, squash

_BARE = r"id|uid|uuid|pk|key|no|nr|number|nummer|numero|code|ref|name|column\d+"
_ABOUT = {"customer": "customers", "order": "orders", "product": "products", "email": None, "phone": None}
_MOST_KEYS, _TESTED = 4, 500


def key_sql(cell: str, loose: bool) -> str:
    """A loose key survives a spreadsheet: it ignores case, leading zeros and a final .0."""
    if loose:
        cell = rf"""CASE WHEN prefix({cell}, '0') OR prefix({cell}, '''') OR suffix({cell}, '.0')
            THEN regexp_replace(lower({cell}), '^''?0*(\d+)(\.0)?$', '\1') ELSE lower({cell}) END"""
    return f"CASE WHEN lower({cell}) NOT IN ({literals(BLANKS)}) THEN {cell} END"


@dataclass(frozen=True, eq=False)
class Link:
    """Many rows of `child` may have in `column` what one row of `parent` has as its `key`."""

    child: Table
    column: str
    parent: Table
    key: str
    loose: bool
    covered: float
    """The share of the child's filled cells that are keys."""
    has_rival: bool = False

    def role(self, role: str) -> bool:
        return names(role, self.column) or names(role, self.key)

    @property
    def is_nesting(self) -> bool:
        return self.key.startswith(NESTING)

    @cached_property
    def headers_agree(self) -> bool:
        column, key = squash(self.column), squash(self.key)
        if is_bare(self.key):
            thing = squash(title_of(self.parent.first)).removesuffix("s")
            kind = "customers" if self.parent.lists_people else self.parent.called
            roles = [role for role, table in _ABOUT.items() if table and table == kind]
            return column in (thing, thing + key, key + thing) or any(names(role, self.column) for role in roles)
        return column == key or any(names(role, self.column) and names(role, self.key) for role in _ABOUT)

    @cached_property
    def values_tell(self) -> bool:
        """Whether the match can hardly be chance, as that of two runs of small numbers is."""
        key = self.parent[self.key]
        if key.kind != "number":
            return self.child[self.column].distinct > 2
        return bool(np.ptp(key.numbers) > 20 * key.distinct)

    @property
    def is_sure(self) -> bool:
        return self.is_nesting or ((self.headers_agree or self.values_tell) and not self.has_rival)

    @property
    def used(self) -> float:
        """Roughly, the share of the keys that the child has."""
        return min(1, self.covered * self.child[self.column].distinct / self.parent[self.key].distinct)

    @property
    def is_possible(self) -> bool:
        if self.column.startswith(NESTING) or self.is_nesting:
            return self.column == NESTING + self.key
        if self.headers_agree or self.values_tell:
            return self.covered > (0 if self.headers_agree else 0.2)
        # Each table counts its own rows from 1, and an order's id is no customer's.
        own_id = self.child.is_distinct(self.column) and self.child.lists_people != self.parent.lists_people
        about = [{role for role in _ABOUT if names(role, header)} for header in (self.column, self.key)]
        is_other_thing = about[0] and (about[1] or self.parent.called or self.parent.lists_people)
        return self.covered >= 0.9 and self.used >= 0.25 and not ((own_id and is_bare(self.column)) or is_other_thing)

    @property
    def strength(self) -> tuple[float, ...]:
        return self.is_nesting, self.headers_agree, self.values_tell, round(self.covered * self.used, 2), self.covered


def is_bare(header: str) -> bool:
    """Whether a header such as `id` leaves open what it is the id of."""
    return bool(re.fullmatch(_BARE, squash(header)))


def links_among(tables: list[Table]) -> list[Link]:
    """The best link, if any, from each table to each other one. The strongest come first."""
    found = []
    for parent in tables:
        possible = [link for link in _links_to(parent, [t for t in tables if t is not parent]) if link.is_possible]
        for child in tables:
            ranked = sorted((link for link in possible if link.child is child), key=lambda link: link.strength)
            if ranked:
                *others, best = ranked
                rivals = [o for o in others if o.key == best.key and o.strength[:3] == best.strength[:3]]
                found.append(replace(best, has_rival=any(rival.covered > 0.8 * best.covered for rival in rivals)))
    # Small numbers match many a column by chance, which means nothing where a better link says what the key is for.
    named = {(link.parent, link.key) for link in found if link.headers_agree}
    found = [link for link in found if link.is_sure or link.headers_agree or (link.parent, link.key) not in named]
    return sorted(found, key=lambda link: link.strength, reverse=True)


def _links_to(parent: Table, children: list[Table]) -> Iterator[Link]:
    columns = [(child, header) for child in children for header in child.ids]
    drawn = [child[header].spread(_TESTED) for child, header in columns]
    places = [place for place, each in enumerate(drawn) for _ in each]
    cells = pa.table({"place": places, "cell": pa.array([cell for each in drawn for cell in each], pa.string())})
    keys = [header for header in parent.ids if parent.is_distinct(header)]
    keys.sort(key=lambda h: not (h.startswith(NESTING) or is_bare(h) or any(names(role, h) for role in _ABOUT)))
    keys.sort(key=lambda header: not header.startswith(NESTING))
    for key in keys[:_MOST_KEYS] if columns else ():
        database, cell = parent.text.connect([key]), parent.text.cell(key)
        database.register("cells", cells)
        database.run(f"CREATE TABLE keys AS SELECT DISTINCT {cell} AS key FROM text")
        exact, loosely = (f"count(DISTINCT {key_sql('key', loose)})" for loose in (False, True))
        [loose] = database.row(f"SELECT {exact} = {loosely} FROM keys")
        shares = database.rows(
            f"""SELECT place, avg(CAST(COALESCE({key_sql("cell", loose)} IN (SELECT {key_sql("key", loose)} FROM keys),
                FALSE) AS INTEGER)) AS share FROM cells GROUP BY place HAVING share > 0 ORDER BY place"""
        )
        for place, share in shares:
            child, header = columns[place]
            yield Link(child, header, parent, key, loose, share)
