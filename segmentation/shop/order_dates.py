"""The days of each customer's first and last order, which follow from their figures."""

import numpy as np
import pandas as pd
import pyarrow as pa

from segmentation.shop.customers import Customers
from segmentation.shop.features import RECENCY, TENURE

FIRST_ORDER, LAST_ORDER = "first_order", "last_order"


def order_dates(data: Customers) -> dict[str, pd.Series]:
    """Those of the two columns that the data can give, with a row for each of `data.table`."""
    if not data.as_of:
        return {}
    ages = {FIRST_ORDER: TENURE, LAST_ORDER: RECENCY} if data.from_orders else {LAST_ORDER: RECENCY}
    return {
        title: _days(np.datetime64(data.as_of) - data.table[age].to_numpy(float).astype("m8[D]"))
        for title, age in ages.items()
        if title not in data.table
    }


def _days(days: np.ndarray) -> pd.Series:
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(days, pa.date32(), from_pandas=True)))
