"""Customers by the month of their first purchase, followed month by month."""

import numpy as np
import pandas as pd

from segmentation.analyses.retention.months import Months, month_code, month_of
from segmentation.shop.lines import Whole, pairs


def cohort_table(months: Months) -> pd.DataFrame:
    """A row for each cohort and each month since, as far as the months are over. Month 0 is the cohort's own."""
    lines, ended = months.lines, months.ended
    size = len(ended)

    def grid(customer: Whole, month: Whole, weights: np.ndarray | None = None) -> np.ndarray:
        cohort = months.cohort[customer]
        seen = (cohort <= month) & (month < ended.stop)
        cells = ((cohort - ended.start) * size + month - cohort)[seen]
        return np.bincount(cells, None if weights is None else weights[seen], size * size).reshape(size, size)

    customer, day = lines.purchase_days
    active = grid(*pairs(customer, month_of(day)))
    revenue = grid(lines.customer, months.of_line, lines.revenue)
    cohort, since = np.nonzero((np.add.outer(np.arange(size), np.arange(size)) < size) & (active[:, :1] > 0))
    return pd.DataFrame(
        {
            "cohort": np.array([month_code(month) for month in ended], str)[cohort],
            "month": since,
            "customers": active[cohort, 0 * since],
            "active": active[cohort, since],
            "revenue": revenue[cohort, since].round(2),
        }
    )
