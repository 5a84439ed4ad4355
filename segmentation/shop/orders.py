"""The one door to a shop's history. Analyses ask here, and never read intake's tables."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from segmentation.common.database import Database, literal
from segmentation.shop.rfm import OrderIds, rfm_sql

BY_VALUE = "monetary DESC, frequency DESC, recency_days, tenure_days, customer_id"
"""An order that depends on the values alone, so that the order of the file's rows never changes a fit."""


@dataclass(frozen=True, eq=False)
class Orders:
    database: Database
    """Its table `marked` has a row for each of the file's. Those with no `reason` count."""
    order_ids: OrderIds
    first_day: date
    last_day: date

    def customers_sql(self, as_of: date, lookback: int | None = None) -> str:
        """Each customer's figures, seeing only the orders up to a day."""
        return rfm_sql(self.order_ids, literal(as_of), lookback)

    def between_sql(self, after: date | None, until: date) -> str:
        """The rows that count, from the day after `after` up to and including `until`.

        Each has `customer`, `day`, `net` money, whether it is a `purchase` or a refund, and an `order_key` that
        tells one customer's orders apart.
        """
        key = {"none": "day", "shared": "order_id, CASE WHEN order_id IS NULL THEN line END", "unique": "line"}
        since = f"AND day > {literal(after)}" if after else ""
        return f"""SELECT customer, day, net, amount >= 0 AS purchase, hash({key[self.order_ids]}) AS order_key
            FROM marked WHERE reason IS NULL {since} AND day <= {literal(until)}"""

    def frame(self, sql: str) -> pd.DataFrame:
        """Run a query that is built on the ones above."""
        return self.database.frame(sql)
