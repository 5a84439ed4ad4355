"""Writes the invented samples. Nobody in them exists. Run: python data/make_samples.py"""

from pathlib import Path

import numpy as np
import pandas as pd

START, DAYS, CUSTOMERS = pd.Timestamp("2024-01-01"), 731, 5000
FIRST_NAMES = "Ada Ben Chloé Dev Elif Finn Greta Hugo Inès Jon Kemi Léo Mia Noor Óscar Pia Ravi Sara Tom Zoë".split()
LAST_NAMES = "Adler Brown Costa Díaz Evans Faber Gray Hahn Ito Jones Khan Lund Müller Novak Okoro Petit Rossi".split()
COUNTRIES = {"US": 0.58, "CA": 0.14, "GB": 0.13, "DE": 0.09, "FR": 0.06}
SEASON = np.array([0.8, 0.75, 0.85, 0.9, 1.0, 0.95, 0.85, 0.85, 1.0, 1.1, 1.6, 1.75])
# A coffee shop. Each product's category, price, cost as a share of it, and appeal to casual and to keen customers.
PRODUCTS = pd.DataFrame(
    [
        ("House blend", "Coffee", 16, 0.50, 10, 8),
        ("Espresso roast", "Coffee", 18, 0.50, 4, 12),
        ("Ethiopia single origin", "Coffee", 24, 0.55, 1, 10),
        ("Colombia single origin", "Coffee", 22, 0.55, 2, 7),
        ("Decaf", "Coffee", 17, 0.55, 3, 2),
        ("Green tea", "Tea", 12, 0.40, 3, 1),
        ("Chai", "Tea", 13, 0.40, 3, 1),
        ("Pour-over kit", "Equipment", 38, 0.70, 4, 2),
        ("Paper filters", "Equipment", 7, 0.35, 1, 2),
        ("Hand grinder", "Equipment", 65, 0.85, 2, 3),
        ("French press", "Equipment", 34, 0.70, 5, 1),
        ("Milk jug", "Equipment", 15, 0.45, 1, 1),
        ("Tasting box", "Gifts", 45, 0.90, 9, 1),
        ("Mug", "Gifts", 14, 0.40, 6, 1),
    ],
    columns=["product", "category", "price", "cost_share", "casual", "keen"],
).set_index("product")
LEADS_TO = {"Pour-over kit": "Paper filters", "Espresso roast": "Milk jug", "Tasting box": "Mug", "Green tea": "Chai"}
DISCOUNT = 0.2


def rfm_table() -> pd.DataFrame:
    """200 customers drawn from three groups of 60, 80 and 60."""
    rng = np.random.default_rng(42)
    ranges = {
        "recency_days": ((1, 30), (30, 90), (90, 365)),
        "frequency": ((10, 50), (3, 15), (1, 4)),
        "monetary": ((500, 5000), (100, 800), (10, 150)),
    }
    columns = {
        name: np.concatenate(
            [rng.integers(low, high, size) for (low, high), size in zip(groups, (60, 80, 60), strict=True)]
        )
        for name, groups in ranges.items()
    }
    return pd.DataFrame({"customer_id": [f"C{i:04d}" for i in range(200)], **columns})


def order_history() -> pd.DataFrame:
    """Two years of a shop: most buy once or twice, a few buy all the time, and many drift away."""
    rng = np.random.default_rng(7)
    busy = SEASON[(START + pd.to_timedelta(np.arange(DAYS), "D")).month - 1]
    rows = []
    for number, joined in enumerate(np.sort(rng.choice(DAYS, CUSTOMERS, p=busy / busy.sum())), 1):
        keen = rng.gamma(0.75)
        stays = np.arange(joined + 1, min(DAYS, joined + 2 + int(rng.exponential(300 + 900 * keen))))
        days = [joined, *stays[rng.random(len(stays)) < busy[stays] * keen / 75]]
        basket = rng.lognormal(3.9 + 0.15 * min(keen, 3), 0.45) * (6 if rng.random() < 0.01 else 1)
        first, last = rng.choice(FIRST_NAMES), rng.choice(LAST_NAMES)
        who = {
            "customer_id": f"C{number:04d}",
            "email": f"c{number:04d}@example.com",
            "first_name": first,
            "last_name": last,
            "country": rng.choice(list(COUNTRIES), p=list(COUNTRIES.values())),
            "channel": rng.choice(
                ["App", "Web", "Marketplace"], p=[0.45, 0.5, 0.05] if keen > 1 else [0.15, 0.55, 0.3]
            ),
            "keen": keen,
        }
        agreed = rng.random() < 0.7
        for day in days:
            agreed = agreed and rng.random() > 0.02
            order = who | {"accepts_marketing": "yes" if agreed else "no", "currency": "USD"}
            amount = round(basket * rng.lognormal(0, 0.35), 2)
            cancelled = day != joined and rng.random() < 0.02
            rows.append(order | {"day": day, "amount": amount, "status": "cancelled" if cancelled else "paid"})
            if not cancelled and rng.random() < 0.035 and day + 9 < DAYS:
                rows.append(
                    order | {"day": day + 9, "amount": -round(amount * rng.choice([0.4, 1]), 2), "status": "refund"}
                )
    orders = pd.DataFrame(rows).sort_values("day", kind="stable")
    orders.insert(0, "order_date", START + pd.to_timedelta(orders.pop("day"), "D"))
    orders.insert(0, "order_id", np.arange(len(orders)) + 10001)
    return orders


def with_lines(orders: pd.DataFrame) -> pd.DataFrame:
    """Each order as one to three products that share its amount. A refund returns something of the last order."""
    rng, rows, last = np.random.default_rng(11), [], {}
    named = {item.Index: item for item in PRODUCTS.itertuples()}
    to_casual, to_keen = PRODUCTS[["casual", "keen"]].to_numpy().T
    for order in orders.to_dict("records"):
        keen, before = min(order.pop("keen") / 2, 1), last.get(order["customer_id"])
        code = "" if before or rng.random() < 0.7 else "WELCOME"
        if order["amount"] < 0:
            basket = before[:1]
        else:
            appeal = (1 - keen) * to_casual + keen * to_keen
            size = rng.choice([1, 2, 3], p=[0.7, 0.25, 0.05])
            basket = list(rng.choice(list(named), size, replace=False, p=appeal / appeal.sum()))
            follows = LEADS_TO.get((before or basket)[0])
            if follows and follows not in basket and rng.random() < 0.45:
                basket.append(follows)
        last[order["customer_id"]] = basket
        items = [named[name] for name in basket]
        prices = np.array([item.price for item in items])
        amounts = np.diff((order["amount"] * prices.cumsum() / prices.sum()).round(2), prepend=0)
        for item, amount in zip(items, amounts, strict=True):
            cost = amount * item.cost_share / (1 - DISCOUNT if code else 1)
            line = {"product": item.Index, "category": item.category, "discount_code": code}
            rows.append(order | line | {"amount": amount, "cost": cost})
    return pd.DataFrame(rows)


def holdout(orders: pd.DataFrame) -> pd.DataFrame:
    """A campaign to repeat customers on 1 October 2025. Its effect is planted: buyers are less often held out."""
    paid = orders.query("status == 'paid'")
    before = paid.query("order_date < '2025-10-01'").groupby("customer_id")
    people = before.size().index[(before["order_id"].nunique() > 1) & (before["accepts_marketing"].last() == "yes")]
    ordered = people.isin(paid.query("'2025-10-01' <= order_date <= '2025-10-30'")["customer_id"])
    held = np.random.default_rng(3).random(len(people)) < np.where(ordered, 0.19, 0.34)
    return pd.DataFrame({"customer_id": people, "group": np.where(held, "holdout", "campaign"), "reachable": "yes"})


def write(folder: Path) -> None:
    history = order_history()
    samples = {"rfm": rfm_table(), "orders": with_lines(history), "holdout": holdout(history)}
    for name, table in samples.items():
        table.to_csv(folder / f"sample_{name}.csv", index=False, float_format="%.2f", lineterminator="\n")


if __name__ == "__main__":
    write(Path(__file__).parent)
