"""Shops drawn from the forecast's own model."""

import numpy as np
import pandas as pd

START = pd.Timestamp("2023-01-01")
BUYING, SPENDING = (1.2, 40.0, 0.8, 3.0), (5.0, 4.0, 30.0)


def drawn(customers=600, days=500, seed=0, buying=BUYING, spending=SPENDING):
    """A customer buys at their own rate, and after each purchase may leave for good."""
    chance, (r, alpha, a, b), (p, q, gamma) = np.random.default_rng(seed), buying, spending
    purchases = chance.geometric(chance.beta(a, b, customers).clip(1e-3)).clip(max=80)
    who = np.repeat(np.arange(customers), purchases)
    waits = pd.Series(chance.exponential(1 / chance.gamma(r, 1 / alpha, customers)[who])).groupby(who)
    day = chance.uniform(0, days, customers)[who] + waits.cumsum() - waits.transform("first")
    amount = chance.gamma(p, 1 / chance.gamma(q, 1 / gamma, customers)[who])
    return orders(who, day, amount)[day < days]


def orders(who, day, amount):
    dates = START + pd.to_timedelta(np.minimum(day, 5000).astype(int), "D")
    return pd.DataFrame({"customer_id": [f"C{each}" for each in who], "order_date": dates, "amount": amount.round(2)})


def alike(customers, days, count, seed=0):
    """Every order is anyone's, so the past says nothing of who comes next."""
    chance = np.random.default_rng(seed)
    return orders(chance.integers(0, customers, count), chance.integers(0, days, count), chance.gamma(5, 10, count))
