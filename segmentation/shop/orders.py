"""The one door to a shop's history. Analyses ask here, and never read intake's tables."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from segmentation.common.database import Database, hash_sql, literal, name
from segmentation.common.threads import shared_property
from segmentation.shop.filters import Filters, keeping_sql
from segmentation.shop.rfm import OrderIds, rfm_sql

BY_VALUE = "monetary DESC, frequency DESC, recency_days, tenure_days, customer_id"
"""An order that depends on the values alone, so that the order of the file's rows never changes a fit."""

_ORDER_KEYS = {
    "none": "day",
    "shared": f"{hash_sql('order_id')}, CASE WHEN order_id IS NULL THEN line END",
    "unique": "line",
}
_CUSTOMERS_LOOKED_AT, _MOST_WHO_VARY = 20_000, 0.1


@dataclass(frozen=True, eq=False)
class Orders:
    database: Database
    """Its table `marked` has a row for each of the file's. Those with no `reason` count."""
    order_ids: OrderIds
    first_day: date
    last_day: date
    products: dict[str, str] = field(default_factory=dict)
    """Each level of product, finest first, and its column in `lines_sql`."""
    categories: dict[str, str] = field(default_factory=dict)
    """The same for country, channel and the like."""
    totals: Literal["line", "repeated", "once"] = "line"
    """Whether each line has its own amount, or else the order's total stands on each of them or on one."""
    profit_from: Literal["profit", "cost", "order"] | None = None
    """Whether lines state their profit or their cost, or only the whole order does."""
    where: Filters = ()
    table: str = "marked"
    numbers: dict[str, str] = field(default_factory=dict)
    """What a joined list of customers says of each, such as their age, and its column."""
    only_total: str = "FALSE"
    """SQL for a row that the filters leave out, and that counts only because its order's total stands on it."""

    @property
    def details(self) -> dict[str, str]:
        return self.products | self.categories

    @property
    def has_profit(self) -> bool:
        return self.profit_from is not None

    def customers_sql(self, as_of: date, lookback: int | None = None) -> str:
        """Each customer's figures, seeing only the orders up to a day. Filters go by the figures of that day."""
        everyone = rfm_sql(self.order_ids, literal(as_of), lookback, self.table, profit=self.has_profit)
        if self.numbers:
            numbers = ", ".join(f"max({cell}) AS {name(title)}" for title, cell in self.numbers.items())
            everyone = f"""SELECT * FROM ({everyone}) LEFT JOIN (
                SELECT customer AS customer_id, {numbers} FROM {self.table} WHERE reason IS NULL GROUP BY 1
            ) USING (customer_id)"""
        return keeping_sql(everyone, self.where, literal(as_of))

    def between_sql(self, after: date | None, until: date) -> str:
        """The rows that count, from the day after `after` up to and including `until`.

        Each has `customer`, `day`, `net` money, `profit` or NULL, whether it is a `purchase` or a refund, and an
        `order_key` that tells one customer's orders apart.
        """
        return f"SELECT {self._row} FROM {self.table} WHERE reason IS NULL AND {_within(after, until)}"

    def lines_sql(self, after: date | None, until: date) -> str:
        """The same rows with their `details`, and with an order's total shared out over its lines."""
        return f"SELECT * FROM {self._lines} WHERE {_within(after, until)}"

    def of_customer(self, customer: str) -> "Orders":
        """One customer's rows in a database of their own, where every further query is instant."""
        rows = self.database.arrow(f"FROM marked WHERE customer = {literal(customer)}")
        return replace(self, database=Database(marked=rows), where=())

    def frame(self, sql: str) -> pd.DataFrame:
        """Run a query that is built on the ones above."""
        return self.database.frame(sql)

    def numbered(self, ids: pa.Array, until: date, owner: object) -> "Orders":
        """Orders that give the same figures several times faster, for as long as `owner` lives. They have no details.

        Each customer is their position in `ids`. Each order becomes one row, so that orders need no distinct count.
        """
        shared, summed = self.order_ids == "shared", self.order_ids != "unique"
        sums = [f"sum({c}) AS {c}" if summed else c for c in ("net", *["profit"] * self.has_profit)]
        sums += [f"max({c}) AS {c}" if summed else c for c in self.numbers.values()]
        table = self.database.table_for(
            owner,
            f"""SELECT position AS customer, day, {f"hash({_ORDER_KEYS['shared']})" if shared else "0"} AS order_id,
                CAST(CASE WHEN amount >= 0 THEN 0 WHEN amount < 0 THEN -1 END AS TINYINT) AS amount,
                CAST(NULL AS BOOLEAN) AS reason, 0 AS line, {", ".join(sums)}
            FROM marked JOIN ids USING (customer) WHERE reason IS NULL AND {_within(None, until)}
            {"GROUP BY 1, 2, 3, 4" if summed else ""} ORDER BY 1""",
            ids=pa.table({"customer": ids, "position": np.arange(len(ids), dtype=np.int32)}),
        )
        spans_days = f"SELECT 1 FROM {table} WHERE amount = 0 GROUP BY customer, order_id HAVING count(*) > 1 LIMIT 1"
        order_ids: OrderIds = "shared" if shared and self.database.rows(spans_days) else "unique"
        return replace(self, table=table, order_ids=order_ids, products={}, categories={}, totals="line")

    @shared_property
    def varying(self) -> frozenset[str]:
        """The categories that belong to a line or an order, as many customers have several values of them."""
        if not self.categories:
            return frozenset()
        every = 1 + self.database.row("SELECT count(*) FROM marked")[0] // (10 * _CUSTOMERS_LOOKED_AT)
        varies = [f"CASE WHEN count({c}) > 1 THEN min({c}) <> max({c}) END AS {c}" for c in self.categories.values()]
        shares = self.database.row(
            f"""SELECT avg(CAST(COLUMNS(*) AS INTEGER)) FROM (
                SELECT {", ".join(varies)} FROM marked
                WHERE reason IS NULL AND hash(customer) % {every} = 0 GROUP BY customer
            )"""
        )
        return frozenset(t for t, share in zip(self.categories, shares, strict=True) if (share or 0) > _MOST_WHO_VARY)

    @property
    def _row(self) -> str:
        return f"""customer, day, net, {"profit" if self.has_profit else "CAST(NULL AS DOUBLE) AS profit"},
            amount >= 0 AS purchase, hash({_ORDER_KEYS[self.order_ids]}) AS order_key"""

    @shared_property
    def _lines(self) -> str:
        details = "".join(f", {column}" for column in self.details.values())
        if self.totals == "line":
            return f"(SELECT {self._row}{details} FROM marked WHERE reason IS NULL)"
        weight = "abs(weight)" if "weight" in self.database.column("DESCRIBE marked") else "1"
        weight = f"CASE WHEN {self.only_total} THEN 0 ELSE {weight} END"
        products = [f"CASE WHEN NOT only_total THEN {c} END AS {c}" for c in self.products.values()]
        shared = "TRUE" if self.totals == "repeated" else "count(purchase) OVER whole = 1"
        part = """CASE WHEN count(weight) OVER whole = count(*) OVER whole AND sum(weight) OVER whole > 0
            THEN weight / sum(weight) OVER whole ELSE 1 / count(*) OVER whole END"""
        net = f"CASE WHEN {shared} THEN sum(net) OVER whole * {part} ELSE net END"
        profit = {
            "order": f"sum(profit) OVER whole * {part}",
            "cost": f"profit - COALESCE(net, 0) + {net}",
        }.get(self.profit_from or "", "profit")
        # What belongs to the order may stand on its first line only.
        filled = [f"COALESCE({c}, min({c}) OVER whole) AS {c}" for c in self.categories.values()]
        self.database.run(
            f"""CREATE TABLE IF NOT EXISTS shared_out AS
            SELECT customer, day, {net} AS net, {profit} AS profit, COALESCE(purchase, TRUE) AS purchase,
                {", ".join(["order_key", *products, *filled])}
            FROM (
                SELECT {self._row}{details}, {weight} AS weight, {self.only_total} AS only_total
                FROM marked WHERE reason IS NULL
            )
            WINDOW whole AS (PARTITION BY customer, day, order_key, COALESCE(purchase, TRUE))"""
        )
        return "shared_out"


def _within(after: date | None, until: date) -> str:
    return f"day <= {literal(until)}" + (f" AND day > {literal(after)}" if after else "")
