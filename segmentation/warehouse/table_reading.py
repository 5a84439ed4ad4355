"""A warehouse table, understood: what its rows mean, its receipt, and a sample of its customers."""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd

from segmentation.errors import Question, SegmentationError
from segmentation.intake import contacts, identity
from segmentation.intake.accounting import usable
from segmentation.intake.announcing import reading_notes
from segmentation.intake.currencies import currency_totals, settle_currency
from segmentation.intake.customer_table import refuse_repeats, table_as_of, table_notes
from segmentation.intake.doubts import Checks, Doubts
from segmentation.intake.filters import filter_reading
from segmentation.intake.order_file import check_window, reason_sql
from segmentation.intake.orders import counting
from segmentation.intake.orders.notes import order_notes
from segmentation.intake.preview import Preview
from segmentation.intake.roles import assigning
from segmentation.intake.values.numbers import MONEY_TYPE
from segmentation.shop.choices import Choices, Roles, has_money
from segmentation.shop.customers import Customers
from segmentation.shop.features import FREQUENCY, MONETARY, ORDER_FEATURES, RECENCY, TENURE
from segmentation.shop.receipt import LATER, Receipt
from segmentation.shop.rfm import OrderIds
from segmentation.warehouse import steps
from segmentation.warehouse.cells import CastCells
from segmentation.warehouse.dialects import Steps, with_steps
from segmentation.warehouse.engine import Remote
from segmentation.warehouse.forecasting import Learnt, learn
from segmentation.warehouse.order_reading import settled_orders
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
    learnt: Learnt | None = None


def read(
    look: Look, choices: Choices, as_of: date | None, lookback: int | None, sample: int, horizon: int | None = None
) -> Reading:
    """Raises one `Question` with every doubt, unless the choices accept or answer them."""
    doubts, of_orders = Doubts(choices), assigning.is_order_file(choices.columns)
    if horizon and not of_orders:
        raise SegmentationError(
            "A forecast needs dated orders, and this is a customer table. Name the table of orders."
        )
    absent = filter_reading.value_notes(choices.where, look.cells_like)
    for doubt in look.doubts:
        doubts.ask(doubt)  # the roles are as proposed already
    settler = settled_orders if of_orders else _settled_customers
    settled, settings = doubts.settle(replace(choices, accept=False), lambda choices: settler(look, choices))
    if doubts.open or not settled:
        raise Question(*doubts.open.values(), preview=Preview(choices))
    reader = partial(_read_orders, horizon=horizon) if of_orders else _read_customers
    found = reader(look, settled.given(settings), as_of, lookback, sample)
    return replace(found, notes=(*reading_notes(settled, tuple(doubts.accepted.values())), *absent, *found.notes))


def _read_orders(
    look: Look, choices: Choices, as_of: date | None, lookback: int | None, sample: int, horizon: int | None = None
) -> Reading:
    roles, cells = choices.columns, CastCells(look.table, look.kinds)
    remote = Remote(look.engine, steps.order_steps(cells, choices))
    totals = remote.rows(_totals_sql(reason_sql(as_of) if as_of else "reason", "net", "day"))
    days = [day for reason, _, _, *ends in totals if reason in (None, LATER) for day in ends]
    if days:
        as_of = as_of or max(days)
        check_window(min(days), as_of, lookback)
    receipt, found = _receipt(totals), remote.steps | steps.order_customers(choices, as_of, lookback)
    if as_of and "judged" in found:
        receipt = _filtered_receipt(Remote(look.engine, found), reason_sql(as_of), "net")
    learnt = learn(remote, as_of, horizon, has_money(roles)) if as_of and horizon else None
    forecast = learnt.model if learnt else None
    everyone = _kept(look, remote.steps | steps.order_customers(choices, as_of, lookback, forecast))
    features = steps.features_of(choices, forecast)
    table = draw_sample(Remote(look.engine, everyone), tuple(dict.fromkeys((*ORDER_FEATURES, *features))), sample)
    table = table.sort_values([MONETARY, FREQUENCY, RECENCY, TENURE], ascending=[False, False, True, True])
    order_ids: OrderIds = "shared" if "order" in roles else "none"
    data = Customers(
        _numbered(table[list(features)]), features, (), receipt, choices, as_of, min(days), lookback, last_day=max(days)
    )
    return Reading(
        data, everyone, tuple(order_notes(choices, order_ids, [*identity.clue_columns(roles, cells)])), learnt
    )


def _customers_columns(look: Look, roles: Roles) -> tuple[dict[str, tuple[str, ...]], bool]:
    """Each feature's headers, and whether recency is given as the day of the last order."""
    numeric = [header for header in assigning.numeric_columns(look, roles) if look.kinds[header] in NUMBERS]
    headers = steps.rfm_headers(roles) | {title: (header,) for header, title in contacts.column_names(numeric).items()}
    if not headers:
        raise SegmentationError("No column of the table is stored as numbers. Read a view that casts them.")
    return headers, "recency" in roles and look.holds_days(roles["recency"][0])


def _marked_customers(look: Look, choices: Choices) -> Remote:
    cells = CastCells(look.table, look.kinds)
    return Remote(look.engine, steps.table_steps(cells, choices, *_customers_columns(look, choices.columns)))


def _settled_customers(look: Look, choices: Choices) -> tuple[Choices, Checks]:
    roles, totals = choices.columns, {}
    if "currency" in roles:
        unsettled = _marked_customers(look, replace(choices, currency=None, no_currency=None))
        totals = currency_totals(unsettled, MONETARY if "monetary" in roles else "0")
    return replace(choices, currency=settle_currency(totals, choices)), ()


def _read_customers(look: Look, choices: Choices, as_of: date | None, lookback: int | None, sample: int) -> Reading:
    headers, dated = _customers_columns(look, choices.columns)
    features, remote = tuple(headers), _marked_customers(look, choices)
    refuse_repeats(remote)
    foreign = " OR ".join(counting.other_currencies(choices) if "currency" in choices.columns else ()) or "FALSE"
    money = f"CASE WHEN {foreign} THEN NULL WHEN ABS(monetary) < 1e12 THEN CAST(monetary AS {MONEY_TYPE}) END"
    money = money if MONETARY in features else "0"
    totals = remote.rows(_totals_sql("reason", money, "day" if dated else "0"))
    receipt = _receipt(totals)
    last_day = next(last for reason, *_, last in totals if not reason) if dated else None
    as_of = table_as_of(last_day, as_of, lookback)
    found = remote.steps | steps.table_customers(choices, features, dated, as_of)
    if "judged" in found:
        receipt = _filtered_receipt(Remote(look.engine, found), "reason", money)
    everyone = _kept(look, found)
    table = draw_sample(Remote(look.engine, everyone), features, sample)
    table = table.sort_values(sorted(features, key=lambda f: (f != MONETARY, f.lower())), ascending=False)
    data = Customers(_numbered(table), features, (), receipt, choices, as_of)
    return Reading(data, everyone, tuple(table_notes(choices)))


def _totals_sql(reason: str, net: str, day: str, rows: str = "marked") -> str:
    return f"""SELECT why, COUNT(*), COALESCE(SUM(net), 0), MIN(day), MAX(day)
        FROM (SELECT {reason} AS why, {net} AS net, {day} AS day FROM {rows}) AS reasons GROUP BY why"""


def _receipt(totals: list[tuple]) -> Receipt:
    return usable(Receipt.of([(reason, rows, Decimal(amount)) for reason, rows, amount, *_ in totals]))


def _filtered_receipt(remote: Remote, reason: str, net: str) -> Receipt:
    rows = "marked LEFT JOIN (SELECT customer_id, dropped FROM judged) AS whose ON customer = customer_id"
    return _receipt(remote.rows(_totals_sql(f"COALESCE({reason}, dropped)", net, "0", rows)))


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
