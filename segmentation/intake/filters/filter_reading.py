"""Filters as they were typed, held against a table: which column each means, and whether its values are there."""

import math
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from segmentation.common.formatting import listed, quoted
from segmentation.errors import SegmentationError
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.filters.digests import reveal
from segmentation.intake.values import dates, numbers
from segmentation.shop import features
from segmentation.shop.choices import TABLE_ROLES, Roles, has_money
from segmentation.shop.conditions import Condition, Kind, Value, any_of, compare, spelling
from segmentation.shop.conditions.condition import MATCHES
from segmentation.shop.conditions.sql import as_date
from segmentation.shop.conditions.wording import title
from segmentation.shop.filters import FIGURES, Filters, figures_sql, is_on_customers
from segmentation.shop.order_dates import FIRST_ORDER, LAST_ORDER

_IDS = ("customer", "order", "zip", "phone")
_FOUND_LATER = ("segment", "unusual", "rfm_group", "rfm_score", "chance_to_order", "expected_spend", "overdue")


def figures_of(text: TextTable, roles: Roles) -> dict[str, str]:
    """The part of `FIGURES` that a table has."""
    has = {feature for feature, role in zip(features.RFM, TABLE_ROLES, strict=True) if roles.get(role)}
    if any(text.mostly(header, dates.day_shaped) for header in roles.get("recency", ())):
        has.add(LAST_ORDER)
    if roles.get("date"):
        has = {*features.ORDER_FEATURES, FIRST_ORDER, LAST_ORDER} - (set() if has_money(roles) else {*features.MONEY})
        has |= {features.PROFIT} if roles.get("profit") or roles.get("cost") else set()
    return {column: figure for column, figure in FIGURES.items() if figure in has}


def names_in(text: TextTable, roles: Roles) -> dict[str, str]:
    """The column for each way to name one. A header goes before a figure, and a figure before a role."""
    ways = [(header, header) for header in text.headers]
    for column, figure in figures_of(text, roles).items():
        ways += [(way, column) for way in (figure, column, title(figure), features.measure(figure))]
    ways += [({"customer": "customer_id"}.get(role, role), group[0]) for role, group in roles.items() if group]
    names: dict[str, str] = {}
    for written, column in ways:
        names.setdefault(written, column)
    return names


def kind_of(text: TextTable, header: str, roles: Roles) -> Kind:
    if any(header in roles.get(role, ()) for role in _IDS):
        return "text"
    if header in roles.get("date", ()):
        return "date"
    if text.mostly(header, numbers.is_number, 0.98):
        return "number"
    return "date" if text.mostly(header, dates.day_shaped, 0.9) else "text"


def settled(where: Filters, text: TextTable, roles: Roles) -> Filters:
    """The filters, with the table's own headers, and with values whose type says how a column is to be read."""
    names = names_in(text, roles)

    def settle(comparison: Condition) -> Condition:
        if not (column := spelling.find_column(comparison.column, names)):
            if comparison.column.lower() in _FOUND_LATER:
                raise SegmentationError(
                    f"A filter comes before the segments and the forecast, so it cannot ask for "
                    f"{quoted(comparison.column)}. Use the condition on the Customers tab, or in an audience."
                )
            raise spelling.no_such_column(comparison.column, names)
        comparison = replace(comparison, column=column)
        return comparison if column in FIGURES else _typed(comparison, text, kind_of(text, column, roles))

    found = tuple(dict.fromkeys(term.map(settle) for term in where))
    for term in filter(is_on_customers, found):
        if headers := [quoted(column) for column in term.columns if column not in FIGURES]:
            raise SegmentationError(
                f"One filter cannot be about both the rows of the file, with {listed(headers)}, and a customer's "
                "figures. Join the two by and, not by or."
            )
        figures_sql(term, "")  # refuses a value of the wrong kind
    return found


def _typed(comparison: Condition, text: TextTable, kind: Kind) -> Condition:
    header, test, values = comparison.column, comparison.test, comparison.values
    days = [day for value in values if (day := as_date(value))]
    on_days = kind == "date" and len(days) == len(values)
    if test == "in" and on_days:
        return any_of(compare(header, "between", day, day) for day in days)
    if test in ("in", "blank", *MATCHES):
        # Whole numbers are as likely to be codes, and are compared as they are written.
        amounts = kind == "number" and not text.mostly(header, str.isdigit, 0.99)
        if test == "in" and amounts and not any(isinstance(value, str) for value in values):
            return comparison
        return replace(comparison, values=tuple(unicodedata.normalize("NFC", str(value)) for value in values))
    if on_days or not text.sample[header]:
        return comparison
    if kind != "date" and text.mostly(header, numbers.is_number):
        return replace(comparison, values=tuple(_number(header, value) for value in values))
    if kind == "date":
        raise SegmentationError(f"Compare {quoted(header)} with a date in single quotes, such as '2025-03-31'.")
    raise SegmentationError(
        f"{quoted(header)} holds text, so nothing in it is more or less than {quoted(str(values[0]))}. "
        "Use =, in or contains."
    )


def _number(header: str, value: Value) -> Value:
    with suppress(ValueError):
        if math.isfinite(float(value)):
            return float(value) if isinstance(value, str) else value
    raise SegmentationError(f"Compare {quoted(header)} with a number, such as 100, not with {quoted(str(value))}.")


def value_notes(where: Filters, cells_of: Callable[[Condition], pd.Series], saved: Filters = ()) -> list[str]:
    """Notes on values that are in no row. A near miss stops the work, unless it is a `saved` model's."""

    def values_of(comparison: Condition) -> pd.Series | None:
        if comparison.column in FIGURES:
            return None
        cells = cells_of(comparison).dropna().astype("str")
        if isinstance(comparison.values[0], str):
            return pd.concat([cells, cells[cells.str.contains(r"\d[.,]0+$")].str.replace(r"[.,]0+$", "", regex=True)])
        read = {numbers.to_float(cell, mark) for cell in cells for mark in ("point", "comma")}
        return pd.Series([str(value) for value in comparison.values if value in read], dtype="str")

    trusted = {value for term in saved for each in term.comparisons() for value in each.values}
    notes = []
    for term in where:
        notes += (absent := spelling.check_values(term, values_of, trusted))
        if absent and term.test == "in" and len(term.values) == 1:
            raise SegmentationError(f"{absent[0]} The filter would leave nothing: check its value.")
    return notes


def for_file(where: Filters, text: TextTable, roles: Roles, saved: Filters = ()) -> tuple[Filters, list[str]]:
    """The filters as they apply to a file, with real values in place of digests, and notes on them."""
    where = tuple(term.map(lambda each: reveal(each, text)) for term in settled(where, text, roles))
    return where, value_notes(where, lambda each: cells_in(text, each), saved)


def cells_in(text: TextTable, comparison: Condition) -> pd.Series:
    """The different cells that a file has in a comparison's column."""
    header = comparison.column
    return text.connect([header]).frame(f"SELECT DISTINCT {text.cell(header)} AS cell FROM text")["cell"]
