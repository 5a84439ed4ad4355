"""The forecast for every customer of a shop. Nothing is worked out until it is asked for, and nothing twice."""

import threading
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from segmentation.common import progress
from segmentation.common.database import Database, literal
from segmentation.errors import SegmentationError
from segmentation.forecast.formulas import SPENT_LAST_YEAR, USUAL_GAP, figures_sql, habits_sql
from segmentation.forecast.model import ForecastModel, check_horizon
from segmentation.forecast.panel import Panel, check_enough, one_in
from segmentation.shop.customers import Customers
from segmentation.shop.features import CHANCE, EXPECTED_SPEND, MONETARY, OVERDUE, RECENCY, TENURE
from segmentation.shop.orders import Orders

_MOST_KEPT = 3


@dataclass(frozen=True, eq=False)
class Outlook:
    model: ForecastModel
    table: pd.DataFrame
    """A row for each of the customers' table: the figures, `spent_last_year` and `usual_gap`."""
    panel: Panel

    @property
    def figures(self) -> pd.DataFrame:
        """The columns that go on a list."""
        return self.table[[column for column in (CHANCE, EXPECTED_SPEND, OVERDUE) if column in self.table]]


@dataclass(eq=False)
class _Known:
    """What has been worked out for one table of customers."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    shop: tuple[str, Panel] | None = None
    """The table of everyone's habits, and the panel."""
    outlooks: dict[int | ForecastModel, Outlook] = field(default_factory=dict)


_known: WeakKeyDictionary[Customers, _Known] = WeakKeyDictionary()


def features_of(data: Customers) -> tuple[str, ...]:
    """The forecast's features that these customers can have, at a glance."""
    if not data.orders:
        return ()
    known, silent = data.table[TENURE], data.table[RECENCY]
    try:
        check_enough(int(np.nan_to_num(known.max() - silent.min())) + 1, int((known > silent).sum()))
    except SegmentationError:
        return ()
    return (CHANCE, EXPECTED_SPEND) if MONETARY in data.features else (CHANCE,)


def outlook_of(data: Customers, by: int | ForecastModel) -> Outlook:
    """`by` is a saved forecast, or the horizon of a new one, which learns from all the orders that count."""
    orders, as_of = data.history("A forecast")
    if not isinstance(by, ForecastModel):
        check_horizon(by)
    known = _known.setdefault(data, _Known())
    with known.lock:
        if by not in known.outlooks:
            habits, panel = known.shop = known.shop or _read(orders, as_of, data, known)
            progress.step("Learning how customers buy", 0.7)
            model = by if isinstance(by, ForecastModel) else panel.fit(by)
            outlook = Outlook(model, _figures(model, orders.database, habits, len(data.table)), panel)
            known.outlooks = dict([*known.outlooks.items(), (by, outlook), (model, outlook)][-2 * _MOST_KEPT :])
        return known.outlooks[by]


def with_features(data: Customers, by: int | ForecastModel) -> tuple[Customers, ForecastModel]:
    """The customers with the forecast's features among their own, and the model that gave them."""
    outlook = outlook_of(data, by)
    added = outlook.figures.drop(columns=OVERDUE).set_axis(data.table.index)
    features = (*data.features, *(feature for feature in added if feature not in data.features))
    more = replace(data, table=data.table.assign(**added), features=features)
    _known[more] = _known[data]
    return more, outlook.model


def _read(orders: Orders, as_of: date, data: Customers, owner: _Known) -> tuple[str, Panel]:
    progress.step("Going through each customer's orders", 0.2)
    everyone = habits_sql(data.numbered.between_sql(None, as_of), literal(as_of))
    habits = orders.database.table_for(owner, f"FROM ({everyone}) WHERE purchases > 0")
    buyers, repeating, known, silent = orders.database.row(
        f"SELECT count(*), count(*) FILTER (purchases > 1), max(known), min(silent) FROM {habits}"
    )
    if not buyers:
        check_enough(0, 0)
    every = one_in(buyers, repeating)
    drawn = orders.database.arrow(
        f"""SELECT dense_rank() OVER (ORDER BY customer) AS customer, day, net, purchase
        FROM ({orders.between_sql(None, as_of)}) WHERE hash(customer) % {every} = 0"""
    )
    first, last = as_of - timedelta(known), as_of - timedelta(silent)
    return habits, Panel(Database(panel=drawn), MONETARY in data.features, first, last, every == 1)


def _figures(model: ForecastModel, database: Database, habits: str, customers: int) -> pd.DataFrame:
    """Someone with refunds only is expected to do nothing."""
    numbers = [CHANCE, *([EXPECTED_SPEND, SPENT_LAST_YEAR] if model.spending else []), USUAL_GAP]
    found = database.arrow(
        f"""SELECT customer_id, {", ".join(numbers)}, CAST({OVERDUE} = 'yes' AS TINYINT) AS {OVERDUE}
        FROM ({figures_sql(model, habits)}) WHERE customer_id < {customers}"""
    )
    position, columns = found["customer_id"].to_numpy(), {}
    for column in (*numbers, OVERDUE):
        values = found[column].to_numpy()
        columns[column] = np.zeros(customers, values.dtype)
        columns[column][position] = values
    return pd.DataFrame(columns | {OVERDUE: pd.Categorical.from_codes(columns[OVERDUE], ["no", "yes"])}, copy=False)
