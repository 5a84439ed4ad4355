"""What the rows of a table of orders mean, found out and checked with the same SQL as for a file."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from segmentation.intake import identity
from segmentation.intake.currencies import currency_totals, settle_currency
from segmentation.intake.doubts import Checks
from segmentation.intake.orders import amounts, checks, counting, profit, statuses
from segmentation.intake.roles.vendors import vendor_of
from segmentation.shop.choices import Choices
from segmentation.warehouse import steps
from segmentation.warehouse.cells import CastCells
from segmentation.warehouse.engine import Engine, Remote
from segmentation.warehouse.table_roles import Look


@dataclass(frozen=True)
class _OnCells:
    """Queries on `cells`, which holds whichever casts have been asked for by then."""

    engine: Engine
    cells: CastCells

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return Remote(self.engine, {"cells": self.cells.select()}).rows(sql)


def settled_orders(look: Look, choices: Choices) -> tuple[Choices, Checks]:
    roles, cells = choices.columns, CastCells(look.table, look.kinds)
    on_cells = _OnCells(look.engine, cells)
    kinds = statuses.judge_statuses(on_cells, cells, choices, partial(vendor_of, look))
    customer = cells.identifier(roles["customer"][0])
    if not choices.zero_is and on_cells.rows(f"SELECT 1 FROM cells WHERE {customer} = '0' LIMIT 1"):
        choices = replace(choices, zero_is=identity.judge_zero(on_cells, roles, customer))
    if amounts.takes_discount(roles) and not choices.discount_is:
        choices = choices.answered("discount_is", amounts.what_discount_is(on_cells, choices, cells, False))
    choices = replace(choices, skip_status=kinds.skipped)

    def marked(choices: Choices) -> Remote:
        cells = CastCells(look.table, look.kinds)
        return Remote(look.engine, steps.order_steps(cells, choices, kinds.columns(cells)))

    unsettled = marked(replace(choices, currency=None, no_currency=None, amount_is=None))
    choices = replace(
        choices, currency=settle_currency(currency_totals(unsettled) if "currency" in roles else {}, choices)
    )
    if "order" in roles and "amount" in roles and not choices.amount_is:
        choices = choices.answered("amount_is", amounts.what_amount_is(unsettled, choices))
    if not choices.cost_is:
        lines = counting.line_columns(choices, cells)
        choices = choices.answered("cost_is", profit.what_cost_is(marked(choices).rows, lines, choices))
    remote = marked(choices)
    by_address = "email" in identity.clue_columns(roles, cells) and not choices.shared_email
    days = checks.daily_totals(remote)
    return choices, [
        filter(None, [identity.shared_addresses(remote, roles)] if by_address else []),
        statuses.unknown_statuses(remote, kinds, choices),
        checks.mostly_negative(days, choices),
        checks.stray_days(remote, days, choices),
        checks.stray_amounts(remote, days, choices),
        checks.outsized_customers(remote, days, choices),
    ]
