"""The days of each customer's first and last order, which follow from their figures."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa

from segmentation.shop.features import RECENCY, TENURE

FIRST_ORDER, LAST_ORDER = "first_order", "last_order"
DATED_BY = {FIRST_ORDER: TENURE, LAST_ORDER: RECENCY}


def order_dates(table: pd.DataFrame, as_of: date | None) -> dict[str, pd.Series]:
    """Those of the two columns that a table of customers can give, and does not have."""
    return {
        title: _days(np.datetime64(as_of) - table[age].to_numpy(float).astype("m8[D]"))
        for title, age in DATED_BY.items()
        if as_of and age in table and title not in table
    }


def _days(days: np.ndarray) -> pd.Series:
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(days, pa.date32(), from_pandas=True)))
