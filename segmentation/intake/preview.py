"""A file as it would be read, in rows and figures that the analyst can check. The dashboard only draws this."""

from dataclasses import dataclass, field, replace
from datetime import timedelta

from segmentation.common import formatting
from segmentation.common.database import literal
from segmentation.common.formatting import count
from segmentation.errors import Doubt
from segmentation.intake.announcing import roles_sentence
from segmentation.intake.customer_table import CustomerTable
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.order_file import History
from segmentation.shop.choices import CONTACT_ROLES, Choices, has_money

_FIRST_ROWS, _MOST_COLUMNS, _WORKED_ROWS = 4, 12, 6
_WORKED_FROM = ("order", "date", "amount", "quantity", "price", "discount", "refund", "status", "type")


@dataclass(frozen=True)
class Worked:
    """One real customer, from the file's rows to their figures."""

    customer: str
    headers: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    """The cells as the file has them, and last what the row counts as."""
    more_rows: int
    figures: dict[str, str]


@dataclass(frozen=True)
class Preview:
    choices: Choices
    """With the proposals taken."""
    first_rows: dict[str, list[str]] = field(default_factory=dict)
    """By header, with the columns that decide the figures first."""
    outcome: str | None = None
    """What the reading gives. It is left unsaid while it would rest on an answer that nobody has proposed."""
    used: str = ""
    worked: Worked | None = None
    statuses: dict[str, int] = field(default_factory=dict)

    @property
    def sentences(self) -> list[str]:
        return [*filter(None, [roles_sentence(self.choices.columns), self.outcome])]

    def with_effect(self, doubt: Doubt) -> Doubt:
        """A proposal that does not say what follows from it, such as a role, leads to the reading as a whole."""
        return replace(
            doubt, answers=tuple(replace(a, effect=a.effect or self.used * a.proposed) for a in doubt.answers)
        )


def preview_of(text: TextTable, choices: Choices, source: History | CustomerTable | None) -> Preview:
    choices = source.choices if source else choices
    deciding = [h for role, own in choices.columns.items() if role not in (*CONTACT_ROLES, "category") for h in own]
    headers = list(dict.fromkeys([*deciding, *text.headers]))[:_MOST_COLUMNS]
    top = text.connect(headers).rows(f"SELECT {', '.join(map(text.cell, headers))} FROM text LIMIT {_FIRST_ROWS}")
    preview = Preview(choices, {header: [row[i] or "" for row in top] for i, header in enumerate(headers)})
    if not source:
        return preview
    rows, spend = source.database.row("SELECT count(*), sum(net) FROM marked WHERE reason IS NULL")
    spent = (has_money(choices.columns) or "monetary" in choices.columns) and choices.money(spend)
    preview = replace(preview, used=f"{count(rows, 'row')} used{f', with {spent}' if spent else ''}")
    who_spent = f" who spent {spent}" if spent else ""
    if not isinstance(source, History):
        return replace(preview, outcome=f"Read this way, each row is a customer: {count(rows, 'customer')}{who_spent}.")
    everyone = source.orders.customers_sql(source.last_day)
    customers, orders = source.database.row(f"SELECT count(*), sum(frequency) FROM ({everyone})")
    outcome = (
        f"Read this way, there are {count(customers, 'customer')}{who_spent} {'in' if spent else 'with'} "
        f"{count(orders, 'order')}, from {formatting.day(source.first_day)} to {formatting.day(source.last_day)}."
    )
    return replace(preview, outcome=outcome, worked=_worked(source), statuses=source.statuses)


def _worked(history: History) -> Worked | None:
    """Someone near the top of the file, with few rows, several orders and, if possible, a row that is left out."""
    database, text, choices = history.database, history.text, history.choices
    found = database.rows(
        f"""SELECT customer, count(*) FROM marked
        WHERE customer IN (SELECT customer FROM marked WHERE reason IS NULL AND amount >= 0 ORDER BY line LIMIT 300)
        GROUP BY customer ORDER BY greatest(count(*), {_WORKED_ROWS}), count(DISTINCT day) FILTER (reason IS NULL) < 2,
            count(reason) = 0, abs(count(*) - 4), min(line) LIMIT 1"""
    )
    if not found:
        return None
    [(customer, rows)] = found
    own = database.rows(
        f"""SELECT line, reason, net, amount FROM marked WHERE customer = {literal(customer)}
        ORDER BY day DESC, line LIMIT {_WORKED_ROWS}"""
    )
    headers = tuple(dict.fromkeys(header for role in _WORKED_FROM for header in choices.columns.get(role, ())))
    lines = [line for line, *_ in own]
    written = text.connect(headers).rows(
        f"""SELECT line, {", ".join(map(text.cell, headers))}
        FROM (SELECT row_number() OVER () - 1 AS line, * FROM text LIMIT {max(lines) + 1}) WHERE line IN {lines}"""
    )
    cells = {line: tuple(cell or "" for cell in row) for line, *row in written}
    orders, recency, spend = database.row(
        f"""SELECT frequency, recency_days, monetary FROM ({history.orders.customers_sql(history.last_day)})
        WHERE customer_id = {literal(customer)}"""
    )
    figures = {"Orders": f"{orders:,}", "Last order": formatting.day(history.last_day - timedelta(recency))}
    figures |= {"Spend": choices.money(spend)} if has_money(choices.columns) else {}
    shown = tuple((*cells[line], _counts_as(why, net, amount, choices)) for line, why, net, amount in own)
    return Worked(customer, headers, shown, rows - len(own), figures)


def _counts_as(reason: str | None, net: float | None, amount: float | None, choices: Choices) -> str:
    if reason:
        # A status or a filtered value stands beside it.
        return "Left out" if reason.startswith(("Status", "Left out")) else f"Left out: {reason.lower()}"
    if not has_money(choices.columns):
        return "A purchase"
    if net is None or (not net and amount and choices.amount_is == "order"):
        return "Part of the same order"
    return choices.money(net)
