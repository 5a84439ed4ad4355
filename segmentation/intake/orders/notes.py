"""What was decided about an order file without asking, in a sentence each."""

from collections.abc import Iterator

from segmentation.common.database import Database
from segmentation.common.formatting import count, listed, quoted
from segmentation.intake import identity
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.filters import row_filters
from segmentation.intake.orders import amounts
from segmentation.intake.orders.profit import profit_notes
from segmentation.intake.roles import headings
from segmentation.shop.choices import Choices, Roles, has_money
from segmentation.shop.rfm import OrderIds
from segmentation.shop.vocabulary import squash

_CLUES = {"email": "e-mail address", "phone": "phone number", "person": "first and last name"}
_DISCOUNTS = {"amount": "an amount of money", "rate": "a rate, where 0.2 is 20%", "percent": "a percentage"}


def order_notes(choices: Choices, order_ids: OrderIds, columns: list[str]) -> Iterator[str]:
    """`columns` are those of `lines`."""
    if order_ids == "none":
        yield "There is no order id, so a customer's purchases on one day count as one order."
    if has_money(choices.columns):
        yield from _money_notes(choices, order_ids)
    else:
        yield "No column holds money, so the segments rest on how lately and how often customers ordered."
    if choices.shared_email == "one":
        yield "Ids that share an e-mail address are one customer, who is known by that address."
    if clues := [_CLUES[clue] for clue in identity.CLUES if clue in columns]:
        yield f"A guest is known by their {listed(clues, 'or else')}, and joins the account that has the same one."
    elif choices.zero_is:
        yield "Customer 0 is taken to mean any guest." if choices.zero_is == "guest" else "Customer 0 is one customer."
    yield from profit_notes(choices)


def has_totals(choices: Choices, order_ids: OrderIds) -> bool:
    """Whether an order of several lines has one amount for them all."""
    return order_ids == "shared" and "amount" in choices.columns and choices.amount_is != "line"


def split_orders(database: Database, choices: Choices, order_ids: OrderIds) -> Iterator[str]:
    if has_totals(choices, order_ids) and row_filters.headers(choices.where):
        split = f"""SELECT 1 FROM marked WHERE order_id NOTNULL GROUP BY order_id
            HAVING bool_or(reason IS NULL) AND NOT bool_and({row_filters.kept(choices.where)})"""
        if orders := database.row(f"SELECT count(*) FROM ({split})")[0]:
            yield (
                f"Your filter keeps only some lines of {count(orders, 'order')}. The file gives a total for the "
                "whole order, so all of it counts."
            )


def missing_consent(text: TextTable, roles: Roles) -> Iterator[str]:
    for header in (*roles.get("consent", ()), *roles.get("opt_out", ())):
        if files := [quoted(part.name) for part in text.parts if squash(header) not in map(squash, part.headers)]:
            yield (
                f"{quoted(header)} is missing from {listed(files)}, so anyone who refused marketing there is not "
                "known to have. Export it with that column before you send a list."
            )


def _money_notes(choices: Choices, order_ids: OrderIds) -> Iterator[str]:
    roles = choices.columns
    if choices.amount_is == "order":
        repeated = "payment" if "payment" in roles else "order's total"
        yield f"Each row repeats its {repeated}, which is counted once."
    elif choices.amount_is == "line" or order_ids == "none" or "amount" not in roles:
        yield "Every row adds its own amount. Identical rows all count, as people do buy the same thing twice."
    if "amount" not in roles:
        yield "The amount is quantity times unit price." if "quantity" in roles else "The amount is the price."
    if amounts.takes_discount(roles):
        yield f"{quoted(roles['discount'][0])} is taken off as {_DISCOUNTS[choices.discount_is or 'amount']}."
    if headings.in_cents(header := (roles.get("amount") or roles["price"])[0]):
        yield f"{quoted(header)} is in the currency's smallest unit: cents are divided by 100, and yen are not."
    if choices.sales_are == "negative":
        yield "Negative amounts are sales, and positive ones are refunds."
    if choices.refund_status:
        yield f"Rows that say {listed([*map(quoted, choices.refund_status)], 'or')} are refunds."
    if "unconverted" in roles and "refund" in roles:
        yield "Refunds are converted at each row's own rate."
    if {"dispute", "dispute_status"} <= roles.keys():
        yield "A lost dispute takes its money back, as a refund does."
    if "payee" in roles:
        yield "Only payments received and refunds given count. The shop's own spending is left out."
