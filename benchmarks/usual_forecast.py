"""The usual script with `lifetimes`: python -m benchmarks.usual_forecast ORDERS OUT"""

import sys
import warnings
from contextlib import redirect_stdout, suppress
from typing import Any

import pandas as pd
from lifetimes import BetaGeoFitter, GammaGammaFitter
from lifetimes.utils import ConvergenceError, summary_data_from_transaction_data


def fitted(fitter: type, *columns: pd.Series) -> Any:
    """With the smallest penalty under which the fit converges, as the library's own error advises."""
    for penalty in (0, 0.001, 0.01):
        with suppress(ConvergenceError):
            return fitter(penalty).fit(*columns)
    return fitter(0.1).fit(*columns)


def expected_spend(orders: pd.DataFrame, horizon: int = 90) -> pd.Series:
    """BG/NBD times Gamma-Gamma. A one-time buyer gets the repeat buyers' mean order, as the library gives it."""
    with warnings.catch_warnings(action="ignore"), redirect_stdout(None):
        table = summary_data_from_transaction_data(orders, "customer_id", "order_date", "amount")
        habits = table["frequency"], table["recency"], table["T"]
        purchases = fitted(BetaGeoFitter, *habits).predict(horizon, *habits)
        repeating = table.query("frequency > 0 and monetary_value > 0")
        values = fitted(GammaGammaFitter, repeating["frequency"], repeating["monetary_value"])
        each = values.conditional_expected_average_profit(table["frequency"], table["monetary_value"])
    return (purchases * each.where(each > 0, repeating["monetary_value"].mean())).fillna(0)


if __name__ == "__main__":
    expected_spend(pd.read_csv(sys.argv[1], parse_dates=["order_date"])).to_csv(sys.argv[2])
