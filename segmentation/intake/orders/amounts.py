"""What the customer paid on a row: its amount, discount and refund, and whether a total is repeated."""

import re

from segmentation.common.database import literal, literals
from segmentation.common.formatting import count, quoted
from segmentation.errors import Answer, Doubt, Question
from segmentation.intake.cell_sql import Cells, Queries, sum_sql
from segmentation.intake.orders.statuses import any_kind_sql, refund_sql, status_word_sql
from segmentation.intake.roles import headings
from segmentation.intake.values.numbers import MONEY_TYPE
from segmentation.shop import vocabulary as words
from segmentation.shop.choices import Choices, Roles, has_money

_ENOUGH_TO_TELL = 5
_SAYS_TOTAL = r"(?i)tota+l|gesamt|payment|razem|celkem|toplam"
_SAYS_RATE = r"(?i)%|pct|percent|prozent|porcent|pourcent|procent|rate|taux|satz|tasa"
_SAYS_MONEY = (
    r"(?i)amount|amt|value|total|betrag|montant|import[eo]|valor|bedrag|kwota|tutar|summ|сумм|金[额額]|cents|[$€£]"
)


def role_sql(choices: Choices, cells: Cells, role: str, sql_type: str = MONEY_TYPE) -> str:
    """The sum of a role's columns, in whole units of money."""
    values = [(header, cells.number(header, sql_type)) for header in choices.columns[role]]
    return sum_sql(
        [
            f"CAST(CAST({value} AS DOUBLE) / {_minor_units(choices, cells)} AS {sql_type})"
            if headings.in_cents(header)
            else value
            for header, value in values
        ]
    )


def _minor_units(choices: Choices, cells: Cells) -> str:
    currency = literal((choices.currency or "").upper())
    if "currency" in choices.columns:
        currency = f"COALESCE(UPPER({cells.text(choices.columns['currency'][0])}), {currency})"
    cases = [f"WHEN {currency} IN ({literals(codes)}) THEN {units}" for units, codes in words.MINOR_UNITS.items()]
    return f"CASE {' '.join(cases)} ELSE 100 END"


def money_columns(choices: Choices, cells: Cells) -> dict[str, str]:
    """`amount`, which is negative on a refund's own row, and any `refund` to take off a purchase."""
    roles = choices.columns
    if not has_money(roles):  # every row is a purchase, and no spend is shown
        return {"amount": f"CAST(0 AS {MONEY_TYPE})"}
    amount = role_sql(choices, cells, "amount") if "amount" in roles else _priced_sql(choices, cells)
    amount = f"-({amount})" if choices.sales_are == "negative" else amount
    if is_refund := refund_sql(choices, cells):
        amount = f"CASE WHEN {is_refund} THEN -ABS({amount}) ELSE {amount} END"
    if not (refund := _taken_back_sql(choices, cells, amount)):
        return {"amount": amount}
    # A ledger may hold a refund on a row of its own. A paid order whose total is missing is not one.
    paid = any_kind_sql(roles, cells, words.PAID)
    own_row = f"{refund} > 0 AND COALESCE({amount}, 0) = 0 AND NOT ({paid})"
    return {"amount": f"CASE WHEN {own_row} THEN -{refund} ELSE {amount} END", "refund": refund}


def _undiscounted_sql(choices: Choices, cells: Cells) -> str:
    factors = [role for role in ("quantity", "price") if role in choices.columns]
    return " * ".join(f"({role_sql(choices, cells, role, 'DOUBLE')})" for role in factors)


def _priced_sql(choices: Choices, cells: Cells) -> str:
    roles = choices.columns
    if not roles.keys() & {"quantity", "discount"}:
        return role_sql(choices, cells, "price")
    full = _undiscounted_sql(choices, cells)
    if "discount" in roles:
        discount = f"COALESCE(ABS({role_sql(choices, cells, 'discount', 'DOUBLE')}), 0)"
        units = "quantity" in roles and headings.fits("of_one_unit", roles["discount"][0])
        each = f" * ABS({role_sql(choices, cells, 'quantity', 'DOUBLE')})" if units else ""
        full = {
            "rate": f"{full} * (1 - {discount})",
            "percent": f"{full} * (1 - {discount} / 100)",
        }.get(choices.discount_is or "", f"{full} - SIGN({full}) * {discount}{each}")
    return f"TRY_CAST({full} AS {MONEY_TYPE})"


def _taken_back_sql(choices: Choices, cells: Cells, amount: str) -> str | None:
    roles, converted = choices.columns, "unconverted" in choices.columns
    sql_type = "DOUBLE" if converted else MONEY_TYPE
    taken = [f"ABS({role_sql(choices, cells, 'refund', sql_type)})"] if "refund" in roles else []
    if {"dispute", "dispute_status"} <= roles.keys():
        lost = f"{status_word_sql(cells.text(roles['dispute_status'][0]))} IN ({literals(words.DISPUTE_LOST)})"
        taken.append(f"CASE WHEN {lost} THEN ABS({role_sql(choices, cells, 'dispute', sql_type)}) END")
    if not taken:
        return None
    if converted:
        share = f"({sum_sql(taken)}) / NULLIF(ABS({role_sql(choices, cells, 'unconverted', 'DOUBLE')}), 0)"
        return f"TRY_CAST({share} * {amount} AS {MONEY_TYPE})"
    return f"({sum_sql(taken)})"


def takes_discount(roles: Roles) -> bool:
    """An amount is what was paid, so only a price has its discount taken off."""
    return "discount" in roles and "price" in roles and "amount" not in roles


def what_discount_is(database: Queries, choices: Choices, cells: Cells, percent_signs: bool) -> str:
    """An amount, a rate such as 0.2, or a percentage such as 20."""
    header = choices.columns["discount"][0]
    off = f"({role_sql(choices, cells, 'discount', 'DOUBLE')})"
    full = _undiscounted_sql(choices, cells)
    [(rows, largest, whole, above, as_amount, as_percent, lowest)] = database.rows(
        f"""SELECT COUNT(*), MAX(given), COUNT(CASE WHEN given = ROUND(given) THEN 1 END),
            COUNT(CASE WHEN given > undiscounted + 0.01 THEN 1 END), SUM(given), SUM(given * undiscounted / 100),
            MIN(signed)
        FROM (SELECT ABS({off}) AS given, {off} * SIGN({full}) AS signed, ABS({full}) AS undiscounted FROM cells)
            AS discounts WHERE given > 0"""
    )
    says_rate = percent_signs or re.search(_SAYS_RATE, header)
    if not rows or largest > 100 or (re.search(_SAYS_MONEY, header) and not says_rate and not above):
        return "amount"
    if largest <= 1 and not percent_signs:
        return "rate"
    if says_rate:
        return "percent"
    likely = "percent" if above or (whole == rows and (lowest or 0) >= 0) else "amount"
    raise Question(
        Doubt(
            "discount_is",
            f"{quoted(header)} has values up to {largest:g}. Are they money, or a percentage of the price?",
            tuple(
                Answer(
                    f"The discount is {said}",
                    {"discount_is": kind},
                    f"{choices.money(total)} off {count(rows, 'row')}",
                    proposed=kind == likely,
                )
                for kind, said, total in (("percent", "a percentage", as_percent), ("amount", "money", as_amount))
            ),
        )
    )


def what_amount_is(database: Queries, choices: Choices, weighed: bool = False) -> str | None:
    """An order's total repeated on each of its lines, or each line's own amount. Decided once for the file.

    `weighed` says that `marked` has a `weight`, which is the row's price times its quantity.
    """
    header, payment = choices.columns["amount"][0], ", payment" if "payment" in choices.columns else ""
    long_orders = f"""(
        SELECT order_id, MIN(amount) AS low, MAX(amount) AS high, SUM(amount) AS total, COUNT(*) AS n,
            MAX({"ABS(ABS(amount) - ABS(weight))" if weighed else 1}) AS off_its_price FROM marked
        WHERE reason IS NULL AND order_id IS NOT NULL AND amount <> 0
        GROUP BY order_id, customer, day, amount < 0{payment} HAVING COUNT(*) > 1
    ) AS long_orders"""
    [(several, constant, amounts, repeats, repeated, as_priced)] = database.rows(
        f"""SELECT COUNT(*), COUNT(CASE WHEN low = high THEN 1 END), COUNT(DISTINCT CASE WHEN low = high THEN low END),
            SUM(CASE WHEN low = high THEN n - 1 END), SUM(CASE WHEN low = high THEN total - low END),
            COUNT(CASE WHEN low = high AND off_its_price < 0.011 THEN 1 END)
        FROM {long_orders}"""
    )
    if not several:
        return None
    if headings.fits("of_a_line", re.split(r"[/.]", header)[-1]) or as_priced > 0.9 * constant:
        return "line"
    says_total = bool(re.search(_SAYS_TOTAL, header))
    # Tickets are bought several at one price. Then a few amounts come again and again, however long the order is.
    price_list = not says_total and constant >= 3 * amounts and _same_prices_alone(database, long_orders)
    if constant == several and amounts >= _ENOUGH_TO_TELL and not price_list:
        return "order"
    if constant < (0.6 if says_total and amounts >= _ENOUGH_TO_TELL else 0.9) * several:
        return "line"
    [(order, amount, rows)] = database.rows(
        f"SELECT order_id, low, n FROM {long_orders} WHERE low = high ORDER BY order_id, low, n LIMIT 1"
    )
    effect = f"{count(int(repeats), 'row')} with {choices.money(repeated)}"
    # With one or two prices in a shop, equal lines are no surprise.
    repeated_total = says_total or (amounts >= _ENOUGH_TO_TELL and not price_list)
    raise Question(
        Doubt(
            "amount_is",
            f"Order {quoted(order)} has {rows} rows that each say {amount:,.2f} in {quoted(header)}, and the rest of "
            "the file does not settle what that means. What did the order come to?",
            (
                Answer(
                    f"{amount:,.2f}: each row repeats the order's total",
                    {"amount_is": "order"},
                    f"{effect} not added again",
                    proposed=repeated_total,
                ),
                Answer(
                    f"{amount * rows:,.2f}: each row has its own amount",
                    {"amount_is": "line"},
                    f"{effect} added",
                    proposed=not repeated_total,
                ),
            ),
        )
    )


def _same_prices_alone(database: Queries, long_orders: str) -> bool:
    """Whether the amounts in orders of several rows are those that orders of one row have too."""
    [(orders, same)] = database.rows(
        f"""SELECT COUNT(*), COUNT(alone) FROM {long_orders} LEFT JOIN (
            SELECT DISTINCT MIN(amount) AS alone FROM marked WHERE reason IS NULL GROUP BY order_id HAVING COUNT(*) = 1
        ) AS short_orders ON low = alone"""
    )
    return bool(same > 0.9 * orders)
