"""One customer's orders, products and earlier segments, from their own rows alone."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import pandas as pd

from segmentation.analyses.moves.past_segments import customers_sql
from segmentation.common.database import Database, literal
from segmentation.segments.fitting import Segmentation
from segmentation.segments.naming import NOT_SEGMENTED
from segmentation.shop.features import RECENCY
from segmentation.shop.orders import Orders


@dataclass(frozen=True, eq=False)
class History:
    result: Segmentation
    own: Orders
    as_of: date

    @classmethod
    def of(cls, result: Segmentation, customer: str) -> "History":
        orders, as_of = result.data.history("A customer's history")
        return cls(result, orders.of_customer(customer), as_of)

    @cached_property
    def orders(self) -> pd.DataFrame:
        """Their orders and refunds. An order that was written on several days stands on the first."""
        return self.own.frame(
            f"""SELECT min(day) AS day, CASE WHEN purchase = FALSE THEN 'refund' ELSE 'order' END AS kind,
                CAST(COALESCE(sum(net), 0) AS DOUBLE) AS amount
            FROM ({self.own.between_sql(None, self.as_of)})
            GROUP BY order_key, kind, CASE WHEN purchase = FALSE THEN day END HAVING count(purchase) > 0
            ORDER BY ALL"""
        )

    @cached_property
    def products(self) -> pd.DataFrame:
        """Net of refunds, and the largest first."""
        product = next(iter(self.own.products.values()), "CAST(NULL AS VARCHAR)")
        return self.own.frame(
            f"""SELECT {product} AS product, count(DISTINCT order_key) FILTER (purchase) AS orders,
                CAST(COALESCE(sum(net), 0) AS DOUBLE) AS revenue
            FROM ({self.own.lines_sql(None, self.as_of)}) WHERE {product} NOTNULL
            GROUP BY 1 ORDER BY revenue DESC, orders DESC, 1"""
        )

    @cached_property
    def months(self) -> pd.DataFrame:
        """Where today's model puts them at the end of each month since they came, and on the as-of date."""
        model, today = self.result.model, literal(self.as_of)
        ends = [*pd.date_range(self.orders["day"].min(), self.as_of, freq="ME").date, self.as_of]
        days = pd.DataFrame({"as_of": list(dict.fromkeys(ends))})
        # Each month becomes a customer whose orders are moved up to today, so that one query serves them all.
        self.own.database.register("ends", days.reset_index(names="number"))
        moved = self.own.database.arrow(
            f"SELECT marked.* REPLACE (number AS customer, day + CAST({today} - as_of AS INTEGER) AS day) "
            "FROM marked, ends WHERE day <= as_of"
        )
        months = replace(self.own, database=Database(marked=moved))
        found = months.frame(customers_sql(self.result, months, self.as_of)).set_index("customer_id")
        placed = found[list(dict.fromkeys([RECENCY, *model.features]))].dropna()
        segments = pd.Series([model.names[each] for each in model.assign(placed)], placed.index, "str")
        return days.assign(segment=segments.reindex(days.index).fillna(NOT_SEGMENTED))
