"""The forecast for every customer of a shop. Nothing is worked out until it is asked for, and nothing twice."""

import threading
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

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
    shop: tuple[Database, Panel] | None = None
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
            habits, panel = known.shop = known.shop or _read(orders, as_of, data)
            progress.step("Learning how customers buy", 0.7)
            model = by if isinstance(by, ForecastModel) else panel.fit(by)
            outlook = Outlook(model, _figures(model, habits, len(data.table)), panel)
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


def _read(orders: Orders, as_of: date, data: Customers) -> tuple[Database, Panel]:
    progress.step("Going through each customer's orders", 0.2)
    rows = orders.between_sql(None, as_of)
    habits = orders.database.arrow(f"FROM ({habits_sql(rows, literal(as_of))}) WHERE purchases > 0")
    if not len(habits):
        check_enough(0, 0)
    every = one_in(len(habits), int((habits["purchases"].to_numpy() > 1).sum()))
    drawn = orders.database.arrow(
        f"SELECT hash(customer) AS customer, day, net, purchase FROM ({rows}) WHERE hash(customer) % {every} = 0"
    )
    ids = pa.array(data.table["customer_id"])
    position = pc.index_in(habits["customer_id"].cast(ids.type), ids)
    database = Database(panel=drawn, habits=habits.drop_columns("customer_id").append_column("position", position))
    first, last = (as_of - timedelta(age.as_py()) for age in (pc.max(habits["known"]), pc.min(habits["silent"])))
    return database, Panel(database, MONETARY in data.features, first, last, every == 1)


def _figures(model: ForecastModel, habits: Database, customers: int) -> pd.DataFrame:
    """Someone with refunds only is expected to do nothing."""
    numbers = [CHANCE, *([EXPECTED_SPEND, SPENT_LAST_YEAR] if model.spending else []), USUAL_GAP]
    found = habits.arrow(
        f"""SELECT position, {", ".join(numbers)}, CAST({OVERDUE} = 'yes' AS TINYINT) AS {OVERDUE}
        FROM ({figures_sql(model, "habits")}) WHERE position NOTNULL"""
    )
    position, columns = found["position"].to_numpy(), {}
    for column in (*numbers, OVERDUE):
        values = found[column].to_numpy()
        columns[column] = np.zeros(customers, values.dtype)
        columns[column][position] = values
    return pd.DataFrame(columns | {OVERDUE: pd.Categorical.from_codes(columns[OVERDUE], ["no", "yes"])}, copy=False)
