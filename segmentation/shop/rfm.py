"""One row a customer from the orders that count, in SQL that also runs on PostgreSQL and Spark."""

from typing import Literal

OrderIds = Literal["none", "shared", "unique"]
"""Whether rows have order ids, and whether several rows may share one."""


def rfm_sql(
    order_ids: OrderIds, as_of: str, lookback: int | None, marked: str = "marked", *, profit: bool = False
) -> str:
    """The features of every customer in `marked`. `as_of` is SQL for a date; later rows are not seen."""
    inside = f"age < {int(lookback)}" if lookback else "TRUE"
    counted = f"purchase AND {inside}" if lookback else "purchase"
    frequency = {
        "none": f"COUNT(DISTINCT CASE WHEN {counted} THEN age END)",
        "shared": f"COUNT(DISTINCT CASE WHEN {counted} THEN order_id END)"
        f" + COUNT(CASE WHEN {counted} AND order_id IS NULL THEN 1 END)",
        "unique": f"COUNT(CASE WHEN {counted} THEN 1 END)",
    }[order_ids]
    spend = f"CASE WHEN {inside} THEN net END" if lookback else "net"
    earned = f"CAST(SUM(CASE WHEN {inside} THEN profit ELSE 0 END) AS DOUBLE) AS profit, " if profit else ""
    passed_on = ", profit" if profit else ""
    return f"""
        SELECT customer_id, recency_days, frequency, monetary,
            CASE WHEN frequency > 0 THEN monetary / frequency ELSE 0 END AS average_order, tenure_days{passed_on}
        FROM (
            SELECT customer AS customer_id,
                MIN(CASE WHEN purchase THEN age END) AS recency_days,
                {frequency} AS frequency,
                CAST(COALESCE(SUM({spend}), 0) AS DOUBLE) AS monetary,
                {earned}MAX(CASE WHEN purchase THEN age END) AS tenure_days
            FROM (
                SELECT customer, {"order_id, " if order_ids == "shared" else ""}net{passed_on}, amount >= 0 AS purchase,
                    DATE_DIFF('day', day, {as_of}) AS age
                FROM {marked} WHERE reason IS NULL
            ) AS aged
            WHERE age >= 0
            GROUP BY customer
        ) AS totals"""
