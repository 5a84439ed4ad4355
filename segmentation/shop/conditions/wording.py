"""A condition in an analyst's words."""

from collections.abc import Collection, Mapping, Sequence

from segmentation.common import formatting
from segmentation.common.formatting import capitalised
from segmentation.shop import features
from segmentation.shop.conditions.condition import Condition, Value
from segmentation.shop.conditions.sql import as_date, is_digest

_VERBS = {
    "in": ("is", "is not"),
    "<": ("is less than", "is not less than"),
    "<=": ("is at most", "is not at most"),
    ">": ("is more than", "is not more than"),
    ">=": ("is at least", "is not at least"),
    "between": ("is between", "is not between"),
    "contains": ("contains", "does not contain"),
    "starts_with": ("starts with", "does not start with"),
    "ends_with": ("ends with", "does not end with"),
    "blank": ("is blank", "is not blank"),
}
_OF_DATES = {"<": "before", "<=": "on or before", ">": "after", ">=": "on or after"}
_TITLES = {"customer_id": "Customer", "rfm_group": "RFM group", "rfm_score": "RFM score"}
_TITLES |= {f"{part.lower()}_score": f"{part} score" for part in ("R", "F", "M", "FM")}


def title(column: str) -> str:
    """A column's name on screen."""
    words = _TITLES.get(column) or features.label(column)
    return capitalised(words)


def names_of(columns: Collection[str], roles: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The column for each way to name one: as we do, as the screen does, and as the file did."""
    named = {"customer": "customer_id", "recency": features.RECENCY}
    headers = [(group[0], named.get(role, role)) for role, group in roles.items() if len(group) == 1]
    headers += [(finest, "product") for finest in roles.get("product", ())[:1]]
    ways = [(way(column), column) for way in (str, title, features.measure) for column in columns]
    names: dict[str, str] = {}
    for written, column in (*ways, *headers):
        if column in columns:
            names.setdefault(written, column)
    return names


def sentence(condition: Condition, currency: str | None = None, *, headers: bool = False) -> str:
    """`headers` says that the columns are a file's own, whatever their names mean to us.

    >>> from segmentation.shop.conditions import parse
    >>> sentence(parse("recency_days > 90 and Country not in ('France', 'Spain')"))
    'Recency is more than 90 days and Country is not France or Spain'
    """
    if condition.column:
        return _comparison(condition, False, currency, headers)
    if condition.test == "not" and condition.parts[0].column:
        return _comparison(condition.parts[0], True, currency, headers)
    parts = [
        ("({})" if part.test in ("and", "or") else "{}").format(sentence(part, currency, headers=headers))
        for part in condition.parts
    ]
    if condition.test == "not":
        return f"Not {parts[0]}"
    return f" {condition.test} ".join(parts) or ("Everyone" if condition.test == "and" else "Nobody")


def _comparison(comparison: Condition, negated: bool, currency: str | None, headers: bool) -> str:
    column, test = "" if headers else comparison.column, comparison.test
    values = [_value(column, value, currency) for value in comparison.values if not is_digest(value)]
    if hidden := len(comparison.values) - len(values):
        values.append(formatting.count(hidden, "hidden value"))
    said = formatting.listed(values, "and" if test == "between" else "or", most=4)
    if column == "product" and test == "in":
        return f"{'Never bought' if negated else 'Bought'} {said}"
    if column == "ordered_on" and test != "blank":
        when = _OF_DATES.get(test, "between" if test == "between" else "on")
        return f"{'No order' if negated else 'Ordered'} {when} {said}"
    verb = _VERBS[test][negated]
    if test in _OF_DATES and as_date(comparison.values[0]):
        verb = f"is {'not ' * negated}{_OF_DATES[test]}"
    unit = f" day{'s' * (comparison.values != (1,))}" if column.endswith("_days") and values else ""
    return f"{title(column) or comparison.column} {verb} {said}{unit}".strip()


def _value(column: str, value: Value, currency: str | None) -> str:
    if isinstance(value, str):
        return formatting.day(day) if (day := as_date(value)) else value or "blank"
    if column in (*features.MONEY, "profit", "expected_spend") and value == round(value, 2):
        return formatting.money(value, currency, cents=value != round(value))
    # Any other number may be a year or an id, and a threshold is never rounded.
    return f"{value:,}" if column in features.ORDER_FEATURES else str(value)
