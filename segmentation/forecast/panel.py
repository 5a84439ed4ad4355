"""The purchases of a sample of customers, which can be wound back to any day to fit a forecast and to test it."""

import math
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import pandas as pd

from segmentation.common.database import Database, literal
from segmentation.common.formatting import count
from segmentation.errors import SegmentationError
from segmentation.forecast.formulas import YEAR, figures_sql, habits_sql
from segmentation.forecast.likelihood import fit_buying, fit_spending
from segmentation.forecast.model import ForecastModel, Season
from segmentation.shop.features import EXPECTED_SPEND

_MOST_CUSTOMERS, _MOST_FITTED, _FEWEST_REPEATING = 50_000, 25_000, 1_000
FEWEST_DAYS, FEWEST_REPEAT_BUYERS = 60, 20
TWO_YEARS = 700
"""An export of two years seldom has an order on its very first and last days."""
_LONGEST_SEASON, _FEWEST_IN_SEASON, _STRONGEST_SEASON = 300, 30, 3.0
_ROWS = "SELECT customer, day, net, purchase FROM panel"


def check_enough(days: int, repeat_buyers: int) -> None:
    if days < FEWEST_DAYS:
        raise SegmentationError(
            f"A forecast needs at least {FEWEST_DAYS} days of order history, and this covers {count(days, 'day')}. "
            "Export a longer period."
        )
    if repeat_buyers < FEWEST_REPEAT_BUYERS:
        few = f"only {repeat_buyers}" if repeat_buyers else "none"
        raise SegmentationError(
            f"A forecast needs at least {FEWEST_REPEAT_BUYERS} repeat buyers, and {few} of these customers ordered "
            "on more than one day. Export a longer period."
        )


def one_in(customers: int, repeat_buyers: int) -> int:
    """How thinly a panel may sample the shop."""
    return max(1, min(math.ceil(customers / _MOST_CUSTOMERS), repeat_buyers // _FEWEST_REPEATING))


@dataclass(frozen=True, eq=False)
class Panel:
    database: Database
    """Its table `panel` has the `rows` of the formulas, up to the as-of date."""
    has_money: bool
    first_day: date
    last_day: date
    """Of the whole shop's purchases. After the last, silence may only mean that the export has ended."""
    whole: bool
    """Whether these are all of the shop's customers."""

    @property
    def days(self) -> int:
        return (self.last_day - self.first_day).days + 1

    def allows_for_season(self, horizon: int) -> bool:
        return self.days >= TWO_YEARS and horizon <= _LONGEST_SEASON

    def fit(self, horizon: int, day: date | None = None) -> ForecastModel:
        """The model of a day, by default the last, from the purchases up to it."""
        day = day or self.last_day
        model = self._without_season(horizon, day)
        return replace(model, season=self._season(horizon, day)) if self.allows_for_season(horizon) else model

    def outcomes(self, model: ForecastModel) -> pd.DataFrame:
        """The forecast of the model's day, beside the `later_purchases` and `later_spend` that followed."""
        day = model.fitted_on
        until = literal(day + timedelta(model.horizon))
        later = habits_sql(f"{_ROWS} WHERE day > {literal(day)}", until)
        return self.database.frame(
            f"""SELECT made.* EXCLUDE (customer_id), COALESCE(later.purchases, 0) AS later_purchases,
                COALESCE(later.spent, 0) AS later_spend
            FROM ({figures_sql(model, self._habits(day))}) AS made LEFT JOIN ({later}) AS later USING (customer_id)
            ORDER BY ALL"""
        )

    def _habits(self, day: date) -> str:
        """The name of a table, which is made once for each day."""
        table = f"habits_{day:%Y%m%d}"
        self.database.run(f"CREATE TABLE IF NOT EXISTS {table} AS {habits_sql(_ROWS, literal(day))}")
        return table

    def _without_season(self, horizon: int, day: date) -> ForecastModel:
        # In the order of their values, so that neither ids nor the order of rows change a sum.
        table = self.database.frame(
            f"SELECT purchases, known, silent, spent FROM {self._habits(day)} WHERE purchases > 0 ORDER BY ALL DESC"
        )
        repeated = table[table["purchases"] > 1]
        check_enough((day - self.first_day).days + 1, len(repeated))
        gap = float(((repeated["known"] - repeated["silent"]) / (repeated["purchases"] - 1)).median())
        purchases, known, silent, spent = table.to_numpy(float)[:: math.ceil(len(table) / _MOST_FITTED)].T.copy()
        spending = fit_spending(purchases, spent) if self.has_money else None
        return ForecastModel(horizon, day, fit_buying(purchases - 1, known - silent, known), spending, gap)

    def _season(self, horizon: int, day: date) -> Season | None:
        try:
            then = self.outcomes(self._without_season(horizon, day - timedelta(YEAR)))
        except SegmentationError:  # the shop was still too small
            return None
        if (then["later_purchases"] > 0).sum() < _FEWEST_IN_SEASON:
            return None
        purchases = _ratio(then["later_purchases"], then["expected_purchases"])
        return Season(purchases, _ratio(then["later_spend"], then[EXPECTED_SPEND]) if self.has_money else purchases)


def _ratio(actual: pd.Series, expected: pd.Series) -> float:
    """Drawn towards 1 as far as chance explains it, so that one giant order makes no season."""
    if not expected.sum() > 0:
        return 1.0
    ratio = actual.sum() / expected.sum()
    noise = np.square(actual - ratio * expected).sum() / expected.sum() ** 2
    trusted = max(0.0, 1 - noise / (ratio - 1) ** 2) if ratio != 1 else 0.0
    return round(float(np.clip(1 + (ratio - 1) * trusted, 1 / _STRONGEST_SEASON, _STRONGEST_SEASON)), 4)
