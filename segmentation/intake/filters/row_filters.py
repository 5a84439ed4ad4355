"""Filters on the rows of a file or table, in SQL that also runs on PostgreSQL and Spark."""

from segmentation.common.database import literal
from segmentation.intake.cell_sql import Cells
from segmentation.shop import filters
from segmentation.shop.conditions import Column, Condition, Kind, all_of
from segmentation.shop.conditions.condition import MATCHES
from segmentation.shop.conditions.sql import comparison_sql, is_digest, joined_sql
from segmentation.shop.filters import Filters

PREFIX = "filter_"


def headers(where: Filters, kind: Kind | None = None) -> list[str]:
    """The columns that the filters read, or only those that they read as one kind."""
    return list(dict.fromkeys(each.column for each in _stored(where) if kind in (None, _kind(each))))


def columns(where: Filters, cells: Cells, amount: str | None = None) -> dict[str, str]:
    """For each comparison: 1 where a row meets it, 0 where not, and NULL where the order's other rows may say."""
    found = {}
    for comparison, column in _stored(where).items():
        header, kind = comparison.column, _kind(comparison)
        read = cells.day if kind == "date" else cells.text
        value = cells.number(header, "DOUBLE") if kind == "number" else read(header)
        meets = comparison_sql(comparison, Column(value, kind))
        may_be_id = any(str(each).isdigit() or is_digest(each) for each in comparison.values)
        if kind == "text" and comparison.test == "in" and may_be_id:  # which a file may write as 17850.0
            meets += f" OR {comparison_sql(comparison, Column(cells.identifier(header), kind))}"
        # A row with its own amount has its own discount or quantity too, and a blank there is none.
        own = f"WHEN {amount} IS NOT NULL THEN 0" if kind == "number" and amount else ""
        found[column] = f"CASE WHEN {value} IS NOT NULL THEN CASE WHEN {meets} THEN 1 ELSE 0 END {own} END"
    return found


def unwanted(where: Filters, given: dict[str, str] | None = None, *, one_total: bool = False) -> dict[str, str]:
    """For each filter, when it leaves a row out and the reason. It reads `columns`, or else has their SQL `given`.

    `one_total` says that an order's total may stand on one of its lines, which then stays while any line does.
    """
    reasons = filters.reasons(where, customers=False)
    rests = f"SELECT order_id FROM filled WHERE amount IS NULL AND priced AND {kept(where)}"
    unless = f" AND NOT COALESCE(amount >= 0 AND order_id IN ({rests}), FALSE)" if one_total else ""
    return {f"NOT {_meets(term, where, given)}{unless}": literal(reason) for term, reason in reasons.items()}


def kept_first(where: Filters) -> list[str]:
    """Keys that sort the rows which the filters keep before the others."""
    return [f"CASE WHEN {kept(where)} THEN 0 ELSE 1 END"] if _stored(where) else []


def kept(where: Filters) -> str:
    """Whether a row meets every filter on rows."""
    return _meets(all_of(filters.reasons(where, customers=False)), where)


def _meets(term: Condition, where: Filters, given: dict[str, str] | None = None) -> str:
    stored = _stored(where)

    def meets(comparison: Condition) -> str:
        if_blank = comparison.test == "blank" or (comparison.test == "in" and "" in comparison.values)
        return f"COALESCE({given[stored[comparison]] if given else stored[comparison]}, {int(if_blank)}) = 1"

    return joined_sql(term, meets)


def _stored(where: Filters) -> dict[Condition, str]:
    comparisons = dict.fromkeys(all_of(filters.reasons(where, customers=False)).comparisons())
    return {comparison: f"{PREFIX}{i}" for i, comparison in enumerate(comparisons, 1)}


def _kind(comparison: Condition) -> Kind:
    """Once a filter is settled, its values say how to read the column, so a model's SQL needs no look at the table."""
    if comparison.test in ("blank", *MATCHES):
        return "text"
    if not any(isinstance(value, str) for value in comparison.values):
        return "number"
    return "text" if comparison.test == "in" else "date"
