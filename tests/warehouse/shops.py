"""Invented tables with everything that can go wrong in them, and the comparison that every engine must pass."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

import segmentation
from segmentation.segments import fitting, points
from segmentation.segments.model import Segment
from segmentation.shop.features import FORECAST_FEATURES

ODD_NAMES = ["it's; DROP TABLE orders; --", 'a "b" \\ %s {x} ${env:HOME}', "Trouvé /* é */ `x` \\'"]
ODD_COLUMNS = {"customer_id": 'who "is"; it', "amount": "it's paid %s {x}", "order_date": "when -- it was"}
ZONE = "America/New_York"


def orders(rows=3000, seed=0):
    """Line items with refunds, cancelled orders, blank ids and cells, a date in the future, and ids as floats."""
    rng = np.random.default_rng(seed)
    order = rng.integers(0, rows // 2, rows)
    buyer = (rng.random(rows // 2) ** 2 * (rows // 8)).astype(int)
    ids = np.where(buyer % 2, buyer + 17_850, buyer + 123_456_789).astype(float)
    when = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 700 * 24, rows // 2), "h")
    status = rng.choice(["paid", "Cancelled", "wc-failed", " shipped "], rows // 2, p=[0.8, 0.06, 0.04, 0.1])
    table = pd.DataFrame(
        {
            "order_id": [f"A{number}" for number in order],
            "customer_id": ids[order],
            "order_date": when[order],
            "amount": (rng.lognormal(3, 1, rows) * rng.choice([1, -1], rows, p=[0.93, 0.07])).round(2),
            "status": status[order],
        }
    )
    for column in table:
        table.loc[rng.random(rows) < 0.03, column] = None
    table.loc[rows] = ["R1", 5.0, pd.Timestamp("2024-03-01"), -20.0, "paid"]  # refunds only
    table.loc[rows + 1] = ["F1", 6.0, pd.Timestamp("2200-01-01"), 20.0, "paid"]
    return table


def zoned():
    table = orders()
    return table.assign(order_date=table["order_date"].dt.tz_localize("UTC").dt.tz_convert(ZONE))


def repeated_totals():
    """Each line repeats its order's total. Guests have the id 0 and an e-mail address, and some pay in euros."""
    table = orders().dropna(subset=["order_id", "customer_id"]).reset_index(drop=True)
    ids, number = table["customer_id"].astype(int), table["order_id"].str[1:].astype(int)
    return table.assign(
        amount=table.groupby("order_id")["amount"].transform("first").abs(),
        customer_id=ids.where(number % 5 > 0, 0),
        email=[f"Buyer{buyer}@example.com" for buyer in ids],
        refunded_amount=np.where(number % 9 == 0, 2.5, 0),
        currency=np.where(number % 11 == 0, "eur", "USD"),
        channel=np.where(number % 13 == 0, "Test", "web"),
    )


def priced():
    """Quantity times a 4-byte price, with no order ids, and text ids with leading zeros and blanks in words."""
    table = orders().dropna()
    ids = [f" {int(buyer) % 1000:05} " if buyer % 17 else "N/A" for buyer in table["customer_id"]]
    return pd.DataFrame(
        {
            "customer_id": ids,
            "order_date": table["order_date"].dt.date,
            "quantity": np.sign(table["amount"]).astype(int) * 3,
            "unit_price": (table["amount"].abs() * 100 + 0.37).astype("float32"),
        }
    ).reset_index(drop=True)


def costed():
    """Some lines have no cost, and so some customers have no known profit."""
    table = orders()
    return table.assign(cost=(table["amount"].abs() * (0.3 + table.index % 7 / 10)).round(2).where(table.index % 3 > 0))


def customers():
    """One row a customer, with the day of the last order for recency, a feature of its own, and blanks."""
    rng = np.random.default_rng(1)
    table = pd.DataFrame(
        {
            "customer_id": [f"C{i}" for i in range(400)],
            "last_order_date": pd.Timestamp("2024-06-30") - pd.to_timedelta(rng.integers(0, 400, 400), "D"),
            "frequency": rng.integers(1, 30, 400),
            "monetary": rng.lognormal(5, 1, 400).round(2),
            "Age (years)": rng.integers(18, 80, 400).astype(float),
        }
    )
    table.loc[3, "monetary"] = table.loc[4, "Age (years)"] = table.loc[5, "customer_id"] = None
    return table


FILTERS = [
    "channel not like 'tes%' and email not contains '78'",
    "order_date >= '2023-02-01' and amount < 300",
    "monetary > 10 and first_order < '2024-10-01'",
]
CASES = {
    "look-back": (orders, {"lookback": 180, "k": 4}),
    "as-of": (orders, {"as_of": date(2024, 5, 1), "k": 10, "features": ["monetary", "tenure_days", "average_order"]}),
    "time zone": (zoned, {"scaling": "standard"}),
    "repeated totals": (repeated_totals, {"currency": "usd", "exclude": {"channel": "test"}, "k": 2}),
    "filters": (repeated_totals, {"currency": "usd", "where": FILTERS, "k": 3}),
    "priced": (priced, {"scaling": "minmax"}),
    "forecast": (orders, {"horizon": 60, "lookback": 180, "where": "frequency > 0", "k": 3}),
    "forecast as features": (orders, {"features": ["chance_to_order", "expected_spend"], "forecast": True, "k": 4}),
    "profit": (costed, {"features": ["recency_days", "profit"], "k": 3}),
    "customers": (customers, {"features": ["recency_days", "monetary", "Age (years)"], "k": 5}),
}


def odd():
    """A table, and a segmentation of it, with every name made of what SQL would run."""
    table = orders().rename(columns=ODD_COLUMNS)
    result = segmentation.segment(
        table, 3, columns=dict(zip(("customer", "amount", "date"), ODD_COLUMNS.values(), strict=True))
    )
    for old, new in zip(result.model.names, ODD_NAMES, strict=True):
        result = result.edit(old, name=new)
    return table, result


def tied():
    """Centres at 30, 10 and 20, so that 15 and 25 lie exactly between two."""
    table = pd.DataFrame({"customer_id": list("abcde"), "monetary": [10.0, 15.0, 20.0, 25.0, 30.0]})
    fitted = segmentation.segment(table, 3, scaling="none")
    model = replace(fitted.model, segments=tuple(Segment(f"At {at}", "", "", (at,)) for at in (30, 10, 20)))
    return table, fitting.apply(model, points.to_frozen_points(fitted.data, model.scaling, model.scales))


def assert_same(found, result):
    """Every customer of `result` is in `found` once, in the same segment, with the same features."""
    found = found.set_index("customer_id").sort_index()
    expected = result.customers.set_index("customer_id").sort_index()
    assert list(found.index) == list(expected.index)
    assert list(found["segment"]) == list(expected["segment"])
    assert set(result.model.features) <= set(found.columns)
    if result.model.forecast:
        assert list(found.pop("overdue")) == list(expected["overdue"])
        assert {"chance_to_order", "expected_spend"} <= set(found.columns)
    for feature in found.columns[1:]:
        rtol = 1e-9 if feature in FORECAST_FEATURES else 1e-12
        np.testing.assert_allclose(found[feature].astype(float), expected[feature].astype(float), rtol=rtol)
