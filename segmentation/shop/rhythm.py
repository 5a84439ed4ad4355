"""When a repeat buyer has been silent for much longer than they usually are."""

from typing import Any

USUAL_GAPS, FEWEST_DAYS = 3, 14


def past_due(silent: Any, span: Any, purchases: Any, shop_gap: float) -> Any:
    """On numbers, arrays or sqlglot's columns. `span` is the days from the first purchase to the last.

    The usual gap is `(span + shop_gap) / purchases`: the shop's own counts as one more, which steadies a short record.

    >>> past_due(91, 60, 3, 30), past_due(90, 60, 3, 30)
    (True, False)
    """
    return (silent * purchases > (span + shop_gap) * USUAL_GAPS) & (silent > FEWEST_DAYS)
