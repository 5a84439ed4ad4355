"""The sentences about a segmentation as a whole, shared by the page, the command line and the report."""

import math
import re
from dataclasses import dataclass, replace
from decimal import Decimal

import pandas as pd

from segmentation.analyses.overview.reasons import because
from segmentation.clustering.suggested_k import Suggestion
from segmentation.common import formatting
from segmentation.common.formatting import count, listed, money, percent
from segmentation.intake.orders.counting import OTHER_CURRENCY
from segmentation.intake.values.cells import TOTALS
from segmentation.segments.fitting import Segmentation
from segmentation.segments.points import Sweep
from segmentation.segments.totals import Totals
from segmentation.shop import features, vocabulary
from segmentation.shop.customers import Customers
from segmentation.shop.features import FREQUENCY, MONETARY, RECENCY, RFM, plain
from segmentation.shop.receipt import LATER, LeftOut

SCALINGS = {
    "log": ("Log, then standard", "Keeps a few huge accounts from taking a segment to themselves."),
    "standard": ("Standard (z-scores)", "Gives each feature the same spread. Huge accounts pull hard."),
    "minmax": ("Min to max", "Stretches each feature from 0 to 1. One extreme value squeezes the rest."),
    "none": ("None", "Uses the raw values, so the feature with the largest numbers decides."),
}
INERTIA = "Inertia is how far customers lie from their segment's centre. Look for the bend."
SILHOUETTE = "Silhouette is how clearly segments stand apart, from 0 (they touch) to 1."
MEDIANS = "Typical means the median: half are above it, half below."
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
    return [
        Card(
            segment.name,
            segment.colour,
            table["description"][i],
            segment.action,
            f"{profile.customers:,}",
            percent(table["share"][i]),
            None if profile.revenue is None else money(profile.revenue, currency, short=True),
            percent(table["revenue_share"][i]) if "revenue" in table else None,
            tuple(_typical(feature, profile.median[feature], currency) for feature in typical_features(result)),
        )
        for i, (segment, profile) in enumerate(zip(result.model.segments, result.profiles, strict=True))
    ]


def typical_features(result: Totals) -> list[str]:
    """The few by which a typical customer is described."""
    usual = [feature for feature in result.everyone.median if feature in RFM and result.standings[0].by_purchases]
    return list(dict.fromkeys([*usual, *result.model.features]))[:4]


def _typical(feature: str, value: float, currency: str | None) -> tuple[str, str]:
    if feature == RECENCY and not math.isnan(value):
        return count(value, "day"), "since last order"
    measure = {FREQUENCY: "order" if value == 1 else "orders", MONETARY: "spent"}.get(feature)
    return features.amount(feature, value, currency), measure or plain(feature, features.measure)


def top_segment(result: Totals) -> pd.Series | None:
    """The row of the segment that spends most a head, where its share of the revenue means something."""
    table = result.segments
    if "revenue" not in table or table["revenue_share"].isna().any():
        return None
    top = table.loc[table[f"mean_{MONETARY}"].idxmax()]
    return top if top["revenue_share"] < 1.005 else None


def headline(result: Totals) -> str:
    table = result.segments
    if (top := top_segment(result)) is not None:
        subject = "VIPs" if top["name"] == "VIP" else f"Those in “{top['name']}”"
        return (
            f"{subject} are {percent(top['share'])} of customers and bring {percent(top['revenue_share'])} of revenue."
        )
    name, share = table.loc[table["customers"].idxmax(), ["name", "share"]]
    return f"The customers fall into {result.k} segments. The largest, “{name}”, holds {percent(share)}."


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
        return f"{start} there are too few distinct customers to tell."
    if found.separate:
        return f"{start} the customers fall into that many clear groups."
    return f"{start} more segments would add little. The borders between them are not sharp."


def evidence(swept: Sweep) -> str:
    """The verdict's grounds, in the method's terms."""
    elbow, best = swept.suggestion.elbow, swept.suggestion.best_silhouette
    first = f"The elbow is at {elbow}" if elbow else "There is no elbow"
    return first + (f", and the silhouette is highest at {best}." if best else ".")


def data_cautions(result: Segmentation) -> list[str]:
    return left_out_cautions(result, result.data)


def public_cautions(result: Segmentation) -> list[str]:
    return left_out_cautions(result, anonymous(result.data))


def anonymous(data: Customers) -> Customers:
    """With a receipt whose reasons quote nothing from the file but known statuses and currency codes.

    In a row whose cells have slipped, the status or the currency can be someone's address.
    """
    receipt, totals = data.receipt, dict[str, tuple[int, Decimal]]()
    for line in receipt.left_out:
        title, _, quote = line.reason.partition(": ")
        known = quote in (*vocabulary.NO_SALE, *vocabulary.REFUNDED) or re.fullmatch("[A-Z]{3}|[$€£¥₹]|", quote)
        reason = line.reason if known else f"{title}: other"
        rows, amount = totals.get(reason, (0, Decimal()))
        totals[reason] = (rows + line.rows, amount + line.amount)
    lines = tuple(LeftOut(reason, *total) for reason, total in totals.items())
    return replace(data, receipt=replace(receipt, left_out=lines))


def left_out_cautions(result: Totals, data: Customers) -> list[str]:
    """What was left out of the figures."""
    receipt, found = data.receipt, []
    lost = [line for line in receipt.left_out if line.reason not in (LATER, TOTALS)]
    rows, amount = sum(line.rows for line in lost), sum(abs(line.amount) for line in lost)
    whole = abs(receipt.amount_used) + sum(abs(line.amount) for line in receipt.left_out)
    share = float(amount / (whole or 1))
    if rows >= LARGE_LOSS * receipt.rows or share >= LARGE_LOSS:
        worth = f", with {percent(share)} of the money," if share else ""
        reason = max(lost, key=lambda line: line.rows).reason
        found.append(
            f"{count(rows, 'row')}{worth} {'is' if rows == 1 else 'are'} not counted"
            f"{', mostly' * (len(lost) > 1)} {because(reason)}."
        )
    if result.not_segmented:
        why = "they have only refunds" if data.from_orders else "a chosen feature is blank or not a number"
        why += ", or no known profit" * (data.from_orders and features.PROFIT in result.model.features)
        found.append(
            f"{count(result.not_segmented, 'customer')} {'is' if result.not_segmented == 1 else 'are'} "
            f"not segmented, as {why}. The shares leave them out."
        )
    if blank := result.everyone.blank_spend:
        found.append(f"The spend of {count(blank, 'customer')} is blank, so the revenue leaves them out.")
    found += _refunded(result)
    unused = [f for f in data.features if f not in result.model.features and (f in RFM or not data.from_orders)]
    if constant := [features.label(f) for f in unused if not data.table[f].min() < data.table[f].max()]:
        found.append(f"Not used, as it is constant (the same for every customer): {listed(constant)}.")
    return found


def _refunded(result: Totals) -> list[str]:
    """Why a share of the revenue is below 0% or above 100%, or missing."""
    if (revenue := result.everyone.revenue) is None:
        return []
    if revenue < 0:
        return ["Refunds are larger than sales, so there are no shares of revenue."]
    return [
        f"“{name}” got back {money(-profile.revenue, result.currency)} more than it spent. Its share of revenue is "
        "below zero, so the others add up to more than 100%."
        for name, profile in zip(result.model.names, result.profiles, strict=True)
        if profile.revenue and profile.revenue < 0 < revenue
    ]


def receipt_sentence(data: Customers) -> str:
    receipt = data.receipt
    used = f"{receipt.rows_used:,} of the {receipt.rows:,} rows are" if receipt.left_out else "Every row is"
    found = f"{'the orders' if data.from_orders else 'a table'} of {count(len(data.table), 'customer')}"
    if MONETARY in data.features and not data.lookback:
        found += f", who spent {money(float(receipt.amount_used), data.currency)}"
    return f"{used} used: {found}."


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
