"""Which of a table's columns plays which role, from their types and the values at the top of each."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from segmentation.common.database import literals
from segmentation.common.formatting import quoted
from segmentation.common.scratch import PrivateFolder
from segmentation.errors import SegmentationError, Unmapped
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.filters import filter_reading, row_filters
from segmentation.intake.roles import assigning
from segmentation.intake.roles.profile import Profile
from segmentation.shop.choices import SUMMED_ROLES, Choices
from segmentation.shop.conditions import Condition
from segmentation.warehouse.cells import Kind, text_sql
from segmentation.warehouse.dialects import table_sql
from segmentation.warehouse.engine import Engine
from segmentation.warehouse.table_profile import NUMBERS, TableProfile

_MOST_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class Look(TextTable):
    """A warehouse table, in the shape in which intake looks at a file."""

    engine: Engine
    table: str
    kinds: dict[str, Kind]

    @cached_property
    def profile(self) -> Profile:
        return TableProfile(self.engine, self.table, self.kinds)

    def values(self, header: str, most: int = 500) -> dict[str, int]:
        counted = f"SELECT COALESCE(LOWER({text_sql(header)}), ''), COUNT(*) FROM {self.table} GROUP BY 1"
        return dict(self.engine.rows(f"{counted} ORDER BY 2 DESC, 1 LIMIT {most}"))

    def cells_like(self, comparison: Condition) -> pd.Series:
        """A column's different cells: those that a comparison names first, then the commonest, to find a slip in."""
        cell = text_sql(comparison.column)
        named = literals(str(value).strip().lower() for value in comparison.values)
        first = f"CASE WHEN LOWER(cell) IN ({named}) THEN 0 ELSE 1 END"
        cells = f"SELECT cell FROM (SELECT {cell} AS cell FROM {self.table}) AS cells WHERE cell IS NOT NULL"
        found = self.engine.rows(f"{cells} GROUP BY cell ORDER BY {first}, COUNT(*) DESC LIMIT {_MOST_CELLS}")
        return pd.Series([row[0] for row in found], dtype="str")

    def holds_days(self, header: str) -> bool:
        """Engines guess at any other spelling of a date, and take 03/04 for March."""
        values = self.sample[header]
        written = bool(values) and all(re.match(r"\d{4}-\d\d-\d\d", value) for value in values)
        return self.kinds[header] == "date" or (self.kinds[header] == "text" and written)


def look_at(engine: Engine, table: str, choices: Choices) -> tuple[Look, Choices]:
    """The table, and the choices with every role filled in."""
    kinds = engine.kinds(table)
    look = Look((), (), tuple(kinds), PrivateFolder(), engine, table_sql(table), kinds)
    if not any(look.sample.values()):
        raise SegmentationError(f"The table {quoted(table)} has no rows that this user can see. Check its name.")
    try:
        roles, doubts = assigning.find_roles(look, choices.columns)
        assigning.check_roles(look, roles)
        where = filter_reading.settled(choices.where, look, roles)
    except SegmentationError as error:
        raise type(error)(re.sub("^The file ", "The table ", str(error))) from None
    for role, headers in roles.items():
        for header in headers:
            _check_type(look, role, header)
    for header in row_filters.headers(where, "date"):
        if not look.holds_days(header):
            raise SegmentationError(f"The column {quoted(header)} is not stored as dates. Read a view that casts it.")
    object.__setattr__(look, "doubts", tuple(doubts))  # a copy would draw its profile again
    return look, replace(choices.with_found(roles), where=where)


def _check_type(look: Look, role: str, header: str) -> None:
    numeric, dated = role in (*SUMMED_ROLES, "unconverted", "recency"), role in ("date", "recency")
    fits = (numeric and look.kinds[header] in NUMBERS) or (dated and look.holds_days(header))
    if (numeric or dated) and not fits:
        wanted = " or ".join(["numbers"] * numeric + ["dates"] * dated)
        raise Unmapped(
            f"The column {quoted(header)} is not stored as {wanted}. Read a view that casts it, "
            f"or give the role “{role}” to another column."
        )
