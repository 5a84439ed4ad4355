"""The same forecast, made one horizon earlier from the orders up to then, beside what followed."""

import math
import threading
from dataclasses import dataclass
from datetime import date, timedelta
from weakref import WeakKeyDictionary

import numpy as np

from segmentation.analyses.ranking import gini, gini_by_luck, rfm_score, running
from segmentation.common.formatting import count
from segmentation.errors import SegmentationError
from segmentation.forecast.likelihood import Values
from segmentation.forecast.panel import FEWEST_DAYS, Panel
from segmentation.shop.features import CHANCE, EXPECTED_SPEND, FREQUENCY, MONETARY, OVERDUE, RECENCY

_FEWEST_BUYERS = 10
_TENTHS = np.linspace(0, 1, 11)


@dataclass(frozen=True)
class Trial:
    """Figures are of spend, or of buyers where the orders have no amounts."""

    cutoff: date
    horizon: int
    customers: int
    sampled: bool
    with_season: bool
    forecast: float
    actual: float
    forecast_by_tenth: tuple[float, ...]
    """For one customer of each tenth, the most promising first."""
    actual_by_tenth: tuple[float, ...]
    top_tenth: float
    """Their share of what followed."""
    rfm_top_tenth: float
    gini: float
    rfm_score_gini: float
    by_luck: float
    """A Gini that a random order could reach, or that is too small to be of use."""
    forecast_buyers: float
    actual_buyers: int
    overdue_came_back: float | None
    """None where too few were overdue to tell."""
    others_came_back: float | None

    @property
    def error(self) -> float:
        return self.forecast / self.actual - 1

    @property
    def has_signal(self) -> bool:
        return self.gini >= self.by_luck


_tried: WeakKeyDictionary[Panel, tuple[threading.Lock, dict[int, Trial | str]]] = WeakKeyDictionary()


def trial(panel: Panel, horizon: int) -> Trial | str:
    """The test, or a sentence on what is missing for one."""
    lock, known = _tried.setdefault(panel, (threading.Lock(), {}))
    with lock:
        if horizon not in known:
            known[horizon] = _try(panel, horizon)
        return known[horizon]


def _try(panel: Panel, horizon: int) -> Trial | str:
    if panel.days < horizon + FEWEST_DAYS:
        return (
            f"A test of {horizon} days needs {horizon + FEWEST_DAYS} days of history, and this covers {panel.days:,}. "
            "Pick a shorter horizon, or export a longer period."
        )
    try:
        model = panel.fit(horizon, panel.last_day - timedelta(horizon))
    except SegmentationError:
        return f"{horizon} days before the end there were too few repeat buyers for a test. Export a longer period."
    table = panel.outcomes(model)
    bought = (table["later_purchases"] > 0).to_numpy()
    forecast = table[EXPECTED_SPEND if panel.has_money else CHANCE].to_numpy()
    actual = table["later_spend"].to_numpy() if panel.has_money else bought.astype(float)
    if (buyers := int(np.count_nonzero(actual))) < _FEWEST_BUYERS:
        return f"Only {count(buyers, 'earlier customer')} bought in the last {horizon} days, too few for a test."
    figures = table.rename(columns={"silent": RECENCY, "purchases": FREQUENCY, "spent": MONETARY})
    score = rfm_score(figures).astype(float)
    ours, usual = running(forecast, actual), running(score, actual)
    late = (table[OVERDUE] == "yes").to_numpy()
    others = (table["purchases"] > 1).to_numpy() & ~late & (table["silent"] <= 365).to_numpy()
    telling = min(late.sum(), others.sum()) >= _FEWEST_BUYERS
    return Trial(
        model.fitted_on,
        horizon,
        len(table),
        not panel.whole,
        model.season is not None,
        float(forecast.sum()),
        float(actual.sum()),
        _by_tenth(running(forecast, forecast), len(table)),
        _by_tenth(ours, len(table)),
        float(np.interp(0.1, *ours) / actual.sum()),
        float(np.interp(0.1, *usual) / actual.sum()),
        gini(*ours),
        gini(*usual),
        gini_by_luck(actual),
        math.fsum(table[CHANCE]),
        int(bought.sum()),
        float(bought[late].mean()) if telling else None,
        float(bought[others].mean()) if telling else None,
    )


def _by_tenth(curve: tuple[Values, Values], customers: int) -> tuple[float, ...]:
    return tuple((np.diff(np.interp(_TENTHS, *curve)) * 10 / customers).tolist())
