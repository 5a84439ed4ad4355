"""The features that the product knows by name. Any other numeric column keeps its own header."""

from segmentation.common import formatting

RECENCY, FREQUENCY, MONETARY = RFM = ("recency_days", "frequency", "monetary")
AVERAGE_ORDER, TENURE = "average_order", "tenure_days"
ORDER_FEATURES = (*RFM, AVERAGE_ORDER, TENURE)
PROFIT = "profit"
MONEY = (MONETARY, PROFIT, AVERAGE_ORDER)

_LABELS = {
    RECENCY: ("Recency", "Days since last order"),
    FREQUENCY: ("Orders", "Orders"),
    MONETARY: ("Spend", "Spend"),
    AVERAGE_ORDER: ("Average order", "Average order"),
    PROFIT: ("Profit", "Profit"),
    TENURE: ("Tenure", "Days since first order"),
}


def label(feature: str) -> str:
    """The feature's short name, as in the picker."""
    return _LABELS[feature][0] if feature in _LABELS else feature.replace("_", " ")


def measure(feature: str) -> str:
    """What the feature's values are, as on an axis."""
    return _LABELS[feature][1] if feature in _LABELS else label(feature)


def amount(feature: str, value: float, currency: str | None) -> str:
    """A value as it stands under its `measure`."""
    if "year" in feature.lower() and 1900 <= value <= 2100:
        return f"{value:.0f}"
    return formatting.money(value, currency) if feature in MONEY else formatting.number(value)
