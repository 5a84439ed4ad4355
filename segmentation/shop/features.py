"""The features that the product knows by name. Any other numeric column keeps its own header."""

from collections.abc import Callable

from segmentation.common import formatting

RECENCY, FREQUENCY, MONETARY = RFM = ("recency_days", "frequency", "monetary")
AVERAGE_ORDER, TENURE = "average_order", "tenure_days"
ORDER_FEATURES = (*RFM, AVERAGE_ORDER, TENURE)
PROFIT = "profit"
CHANCE, EXPECTED_SPEND = FORECAST_FEATURES = ("chance_to_order", "expected_spend")
OVERDUE = "overdue"
MONEY = (MONETARY, PROFIT, AVERAGE_ORDER, EXPECTED_SPEND)

_LABELS = {
    RECENCY: ("Recency", "Days since last order"),
    FREQUENCY: ("Orders", "Orders"),
    MONETARY: ("Spend", "Spend"),
    AVERAGE_ORDER: ("Average order", "Average order"),
    PROFIT: ("Profit", "Profit"),
    CHANCE: ("Chance to order", "Chance to order"),
    EXPECTED_SPEND: ("Expected spend", "Expected spend"),
    TENURE: ("Tenure", "Days since first order"),
}


def label(feature: str) -> str:
    """The feature's short name, as in the picker."""
    return _LABELS[feature][0] if feature in _LABELS else feature.replace("_", " ")


def measure(feature: str) -> str:
    """What the feature's values are, as on an axis."""
    return _LABELS[feature][1] if feature in _LABELS else label(feature)


def plain(feature: str, title: Callable[[str], str] = label) -> str:
    """A feature's name inside a sentence: without its unit, and in lower case unless it is an acronym.

    >>> plain("Annual_Income (k$)"), plain("NPS score")
    ('annual income', 'NPS score')
    """
    written = title(feature)
    words = (written.partition("(")[0] or written).split()
    return " ".join(word if word.isupper() and len(word) <= 4 else word.lower() for word in words)[:40]


def amount(feature: str, value: float, currency: str | None) -> str:
    """A value as it stands under its `measure`."""
    if "year" in feature.lower() and 1900 <= value <= 2100:
        return f"{value:.0f}"
    if feature == CHANCE and 0 <= value <= 1:
        return formatting.percent(value)
    return formatting.money(value, currency) if feature in MONEY else formatting.number(value)
