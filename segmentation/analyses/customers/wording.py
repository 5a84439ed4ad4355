"""Why a customer is in their segment, in the analyst's units."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from segmentation.analyses.customers.membership import Placement, is_unusual
from segmentation.common.formatting import count
from segmentation.segments.fitting import Segmentation
from segmentation.segments.scaling import scale
from segmentation.shop import features
from segmentation.shop.features import FREQUENCY, MONETARY, RECENCY, TENURE

_NEAR_BORDER = 0.2


def reason(result: Segmentation, values: Mapping[str, float], placed: Placement) -> str:
    """How well they fit, and the figure that does most to keep them out of the next nearest segment."""
    model = result.model
    own, other = model.names[placed.segment], model.names[placed.runner_up]
    point = scale(model.scales, pd.DataFrame([{feature: values[feature] for feature in model.features}]))[0]
    gaps = np.square(point - model.centres[[placed.segment, placed.runner_up]])
    if is_unusual(result, placed):
        standing = f"Unusual: “{own}” is the nearest segment, but few of its customers are like this one."
        feature, compared = model.features[gaps[0].argmax()], placed.segment
        lead = "What stands out"
    else:
        standing = f"Clearly “{own}”. The next nearest segment is “{other}”."
        if placed.depth < _NEAR_BORDER:
            standing = f"Near the border: a small change would make them “{other}”."
        feature, compared = model.features[(gaps[1] - gaps[0]).argmax()], placed.runner_up
        lead = "What counts most"
    usual = result.profiles[compared].median[feature]
    if np.isnan(usual):
        return standing
    ours, theirs = (
        _figure(feature, values[feature], result.data.currency),
        features.amount(feature, usual, result.data.currency),
    )
    return f"{standing} {lead}: {ours}, against {theirs} for a typical “{model.names[compared]}” customer."


def _figure(feature: str, value: float, currency: str | None) -> str:
    amount = features.amount(feature, value, currency)
    return {
        RECENCY: f"{count(value, 'day')} since their last order",
        TENURE: f"{count(value, 'day')} since their first order",
        FREQUENCY: count(value, "order"),
        MONETARY: f"{amount} spent",
    }.get(feature, f"{features.plain(feature)} of {amount}")
