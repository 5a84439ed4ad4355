"""The sentences about a segmentation as a whole, shared by the page, the command line and the report."""

import math
from dataclasses import dataclass

from segmentation.clustering.suggested_k import Suggestion
from segmentation.common import formatting
from segmentation.common.formatting import count, listed, money, percent, percents
from segmentation.intake.counting import OTHER_CURRENCY
from segmentation.intake.values.cells import TOTALS
from segmentation.segments.fitting import Segmentation
from segmentation.segments.labelling import plain
from segmentation.segments.points import Sweep
from segmentation.segments.totals import Totals
from segmentation.shop import features
from segmentation.shop.customers import Customers
from segmentation.shop.features import FREQUENCY, MONETARY, RECENCY, RFM
from segmentation.shop.receipt import LATER

SCALINGS = {
    "log": ("Log, then standard", "Keeps a few huge accounts from taking a segment to themselves."),
    "standard": ("Standard (z-scores)", "Gives each feature the same spread. Huge accounts pull hard."),
    "minmax": ("Min to max", "Stretches each feature from 0 to 1. One extreme value squeezes the rest."),
    "none": ("None", "Uses the raw values, so the feature with the largest numbers decides."),
}
INERTIA = "Inertia is how far customers lie from their segment's centre. Look for the bend."
SILHOUETTE = "Silhouette is how clearly segments stand apart, from 0 (they touch) to 1."
MEDIANS = "Typical figures are medians."
LARGE_LOSS = 0.05
FEW_CUSTOMERS = 100


@dataclass(frozen=True)
class Card:
    """One segment, with every figure already written out."""

    name: str
    colour: str
    sentence: str
    action: str
    customers: str
    share: str
    revenue: str | None
    revenue_share: str | None
    typical: tuple[tuple[str, str], ...]
    """The median customer: each value and what it measures."""


def cards(result: Totals) -> list[Card]:
    table, currency = result.segments, result.currency
    shares = percents(table["share"])
    revenue_shares = percents(table["revenue_share"]) if "revenue" in table else None
    shown = [f for f in result.everyone.median if f in RFM and result.standings[0].by_purchases]
    shown += [feature for feature in result.model.features if feature not in shown]
    return [
        Card(
            segment.name,
            segment.colour,
            table["description"][i],
            segment.action,
            f"{profile.customers:,}",
            shares[i],
            None if profile.revenue is None else money(profile.revenue, currency, short=True),
            revenue_shares[i] if revenue_shares else None,
            tuple(_typical(feature, profile.median[feature], currency) for feature in shown[:4]),
        )
        for i, (segment, profile) in enumerate(zip(result.model.segments, result.profiles, strict=True))
    ]


def _typical(feature: str, value: float, currency: str | None) -> tuple[str, str]:
    if feature == RECENCY and not math.isnan(value):
        return count(value, "day"), "since last order"
    measure = {FREQUENCY: "order" if value == 1 else "orders", MONETARY: "spent"}.get(feature)
    return features.amount(feature, value, currency), measure or plain(feature, features.measure)


def headline(result: Totals) -> str:
    table = result.segments
    if "revenue" in table and table["revenue_share"].between(-0.01, 1).all():
        top = table.loc[table[f"mean_{MONETARY}"].idxmax()]
        subject = "VIP customers are" if top["name"] == "VIP" else f"The segment “{top['name']}” holds"
        verb = "bring" if top["name"] == "VIP" else "brings"
        customers, revenue = percent(top["share"]), percent(top["revenue_share"])
        return f"{subject} {customers} of your customers and {verb} {revenue} of your revenue."
    name, share = table.loc[table["customers"].idxmax(), ["name", "share"]]
    return f"Your customers fall into {result.k} segments. The largest, “{name}”, holds {percent(share)}."


def scope(data: Customers) -> str:
    """Who and when the figures cover."""
    parts = [count(len(data.table), "customer")]
    end = data.as_of and min(data.as_of, data.last_day or data.as_of)
    if end and data.first_day:
        parts.append(f"{formatting.day(data.first_day)} to {formatting.day(end)}")
    if data.as_of and (data.as_of != end or not data.first_day):
        parts.append(f"as of {formatting.day(data.as_of)}")
    if data.lookback:
        parts.append(f"orders and spend in the last {count(data.lookback, 'day')}")
    return " · ".join(parts)


def verdict(swept: Sweep) -> str:
    """Which K is suggested, and why."""
    customers = len(swept.points.rows)
    doubt = f" With only {count(customers, 'customer')}, take it as a rough guide." if customers < FEW_CUSTOMERS else ""
    return _reason_for(swept.suggestion) + doubt


def _reason_for(found: Suggestion) -> str:
    start = f"{found.k} is suggested:"
    if found.elbow is None and not found.separate:
        return f"{start} there are too few distinct customers to show an elbow."
    if found.k != found.elbow:
        elbow = f", though the elbow is at {found.elbow}" if found.elbow else ""
        return f"{start} the silhouette shows clearly separate groups there{elbow}."
    if found.best_silhouette in (found.k, None):
        return f"{start} the elbow is there, and the silhouette is highest there too."
    if found.separate:
        return (
            f"{start} the elbow is there, and the groups stand apart. The silhouette prefers {found.best_silhouette}."
        )
    return (
        f"{start} the elbow is there. The silhouette prefers {found.best_silhouette}, "
        "so these are useful bands of one crowd more than separate crowds."
    )


def data_cautions(result: Segmentation) -> list[str]:
    return left_out_cautions(result, result.data)


def left_out_cautions(result: Totals, data: Customers) -> list[str]:
    """What was left out of the figures."""
    receipt, found = data.receipt, []
    lost = [line for line in receipt.left_out if line.reason not in (LATER, TOTALS)]
    rows, amount = sum(line.rows for line in lost), sum(abs(line.amount) for line in lost)
    whole = abs(receipt.amount_used) + sum(abs(line.amount) for line in receipt.left_out)
    share = float(amount / (whole or 1))
    if rows >= LARGE_LOSS * receipt.rows or share >= LARGE_LOSS:
        worth = f", with {percent(share)} of the file's money," if share else ""
        reason = max(lost, key=lambda line: line.rows).reason
        found.append(
            f"{count(rows, 'row')}{worth} {'is' if rows == 1 else 'are'} left out"
            f"{', mostly' if len(lost) > 1 else ''}: {reason[0].lower()}{reason[1:]}."
        )
    if result.not_segmented:
        why = "they have only refunds" if data.from_orders else "a chosen feature is blank or not a finite number"
        found.append(
            f"{count(result.not_segmented, 'customer')} {'is' if result.not_segmented == 1 else 'are'} "
            f"not segmented, as {why}. The shares leave them out."
        )
    if blank := result.everyone.blank_spend:
        found.append(f"The spend of {count(blank, 'customer')} is blank, so the revenue leaves them out.")
    unused = [f for f in data.features if f not in result.model.features and (f in RFM or not data.from_orders)]
    if constant := [features.label(f) for f in unused if not data.table[f].min() < data.table[f].max()]:
        found.append(f"Not used, being constant (the same for every customer): {listed(constant)}.")
    return found


def receipt_sentence(data: Customers) -> str:
    receipt = data.receipt
    kind = "an order file" if data.from_orders else "a customer table"
    used = (
        "Every row is used" if not receipt.left_out else f"{receipt.rows_used:,} of its {receipt.rows:,} rows are used"
    )
    return f"This is {kind}. {used}."


def receipt_rows(data: Customers) -> list[tuple[str, str, str]]:
    """The receipt as it is shown: the file, then each reason for leaving rows out, then what is used."""
    receipt = data.receipt
    lines = [
        ("In the file", receipt.rows, receipt.amount),
        *((line.reason, line.rows, line.amount) for line in receipt.left_out),
        ("Used", receipt.rows_used, receipt.amount_used),
    ]
    has_money = MONETARY in data.features

    def written(reason: str, amount: float) -> str:
        return "–" if reason.startswith(OTHER_CURRENCY) else money(amount, data.currency, cents=True)

    return [(title, f"{rows:,}", written(title, float(amount)) if has_money else "") for title, rows, amount in lines]
