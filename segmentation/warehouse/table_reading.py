"""A warehouse table, understood: what its rows mean, its receipt, and a sample of its customers."""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd

from segmentation.common.database import literal
from segmentation.errors import SegmentationError
from segmentation.intake import contacts, meaning
from segmentation.intake.accounting import settle_currency, usable
from segmentation.intake.customer_table import refuse_repeats, table_as_of, table_notes
from segmentation.intake.order_file import check_window, reason_sql
from segmentation.intake.roles import columns
from segmentation.intake.values.numbers import MONEY_TYPE
from segmentation.shop.choices import Choices
from segmentation.shop.customers import Customers
from segmentation.shop.features import FREQUENCY, MONETARY, ORDER_FEATURES, RECENCY, TENURE
from segmentation.shop.receipt import LATER, Receipt
from segmentation.shop.rfm import OrderIds
from segmentation.warehouse import steps
from segmentation.warehouse.cells import CastCells
from segmentation.warehouse.dialects import Steps, with_steps
from segmentation.warehouse.engine import Remote
from segmentation.warehouse.table_profile import NUMBERS
from segmentation.warehouse.table_roles import Look

SAMPLE = 100_000


@dataclass(frozen=True, eq=False)
class Reading:
    sample: Customers
    """Its table is the sample, with no ids. Its receipt and dates are of the whole table."""
    everyone: Steps
    """The step `customers`, which has them all."""
    notes: tuple[str, ...]


def read(look: Look, choices: Choices, as_of: date | None, lookback: int | None, sample: int) -> Reading:
    reader = _read_orders if columns.is_order_file(choices.columns) else _read_customers
    return reader(look, choices, as_of, lookback, sample)


def _read_orders(look: Look, choices: Choices, as_of: date | None, lookback: int | None, sample: int) -> Reading:
    def marked(choices: Choices) -> Remote:
        return Remote(look.engine, steps.order_steps(CastCells(look.table, look.kinds), choices))

    roles = choices.columns
    choices = _statuses_and_zero(look, choices)
    found = meaning.currencies(marked(replace(choices, currency=None, amount_is=None))) if "currency" in roles else {}
    currency = settle_currency(found, choices.currency)
    if "order" in roles and "amount" in roles and not choices.amount_is:
        amount_is = meaning.what_amount_is(marked(replace(choices, currency=None)), roles["amount"][0])
        choices = choices.answered("amount_is", amount_is)
    choices = replace(choices, currency=currency)

    remote = marked(choices)
    totals = remote.rows(_totals_sql(reason_sql(as_of) if as_of else "reason", "net", "day"))
    days = [day for reason, _, _, *ends in totals if reason in (None, LATER) for day in ends]
    if days:
        as_of = as_of or max(days)
        check_window(min(days), as_of, lookback)
    receipt = _receipt(totals)
    everyone = _kept(look, remote.steps | steps.order_customers(choices, as_of, lookback))
    table = draw_sample(Remote(look.engine, everyone), ORDER_FEATURES, sample)
    table = table.sort_values([MONETARY, FREQUENCY, RECENCY, TENURE], ascending=[False, False, True, True])
    order_ids: OrderIds = "shared" if "order" in roles else "none"
    data = Customers(
        _numbered(table), ORDER_FEATURES, (), receipt, choices, as_of, min(days), lookback, last_day=max(days)
    )
    return Reading(data, everyone, tuple(meaning.notes(look, choices, order_ids)))


def _statuses_and_zero(look: Look, choices: Choices) -> Choices:
    roles, cells = choices.columns, CastCells(look.table, look.kinds)
    customer, money = cells.identifier(roles["customer"][0]), cells.number(meaning.money_header(roles), "DOUBLE")
    statuses = [cells.text(header) for header in roles.get("status", ())]
    remote, found = Remote(look.engine, {"cells": cells.select()}), []
    for status in statuses:
        found += remote.rows(
            f"""SELECT LOWER({status}), COUNT(*), MIN({money}) < 0 FROM cells WHERE {status} IS NOT NULL
            GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {meaning.MAX_STATUSES}"""
        )
    if not choices.zero_is and remote.rows(f"SELECT 1 FROM cells WHERE {customer} = '0' LIMIT 1"):
        choices = replace(choices, zero_is=meaning.judge_zero(remote, roles, customer))
    return replace(choices, skip_status=meaning.judge_statuses(look, choices, found)[1])


def _read_customers(look: Look, choices: Choices, as_of: date | None, lookback: int | None, sample: int) -> Reading:
    def marked(choices: Choices) -> Remote:
        return Remote(look.engine, steps.table_steps(CastCells(look.table, look.kinds), choices, headers, dated))

    roles = choices.columns
    numeric = [header for header in columns.numeric_columns(look, roles) if look.kinds[header] in NUMBERS]
    headers = steps.rfm_headers(roles) | {title: (header,) for header, title in contacts.column_names(numeric).items()}
    if not headers:
        raise SegmentationError("No column of the table is stored as numbers. Read a view that casts them.")
    features, dated = tuple(headers), "recency" in roles and look.holds_days(roles["recency"][0])
    found = meaning.currencies(marked(replace(choices, currency=None))) if "currency" in roles else {}
    choices = replace(choices, currency=settle_currency(found, choices.currency))

    remote = marked(choices)
    refuse_repeats(remote)
    foreign = f"currency <> {literal(choices.currency)}" if found and choices.currency else "FALSE"
    money = f"CASE WHEN {foreign} THEN NULL WHEN ABS(monetary) < 1e12 THEN CAST(monetary AS {MONEY_TYPE}) END"
    totals = remote.rows(_totals_sql("reason", money if MONETARY in features else "0", "day" if dated else "0"))
    receipt = _receipt(totals)
    last_day = next(last for reason, *_, last in totals if not reason) if dated else None
    as_of = table_as_of(last_day, as_of, lookback)
    everyone = _kept(look, remote.steps | steps.table_customers(features, dated, as_of))
    table = draw_sample(Remote(look.engine, everyone), features, sample)
    table = table.sort_values(sorted(features, key=lambda f: (f != MONETARY, f.lower())), ascending=False)
    data = Customers(_numbered(table), features, (), receipt, choices, as_of)
    return Reading(data, everyone, tuple(table_notes(choices)))


def _totals_sql(reason: str, net: str, day: str) -> str:
    return f"""SELECT why, COUNT(*), COALESCE(SUM(net), 0), MIN(day), MAX(day)
        FROM (SELECT {reason} AS why, {net} AS net, {day} AS day FROM marked) AS reasons GROUP BY why"""


def _receipt(totals: list[tuple]) -> Receipt:
    return usable(Receipt.of([(reason, rows, Decimal(amount)) for reason, rows, amount, *_ in totals]))


def _kept(look: Look, found: Steps) -> Steps:
    return {"customers": look.engine.keep(with_steps(found, "SELECT * FROM customers"))}


def draw_sample(remote: Remote, features: tuple[str, ...], size: int) -> pd.DataFrame:
    """The customers whose ids hash lowest: the same ones on every run and engine, however the rows are stored."""
    stored = ", ".join(steps.stored(features).values())
    hashed = f"SELECT MD5(customer_id) AS draw, {stored} FROM customers"  # or Spark hashes at every comparison
    rows = remote.rows(f"SELECT {stored} FROM ({hashed}) AS hashed ORDER BY draw LIMIT {int(size)}")
    return pd.DataFrame(np.array(rows, float), columns=list(features))


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    """Sorted as intake sorts a file's customers, a table that fits in the sample gets that file's model."""
    return table.reset_index(drop=True).reset_index(names="customer_id")
