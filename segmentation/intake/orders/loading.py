"""From an order file's cells to the typed table `lines`, in which a row that cannot be read has its `fault`."""

from segmentation.common.database import literal, literals
from segmentation.common.formatting import quoted
from segmentation.errors import Unmapped
from segmentation.intake.orders import amounts, counting
from segmentation.intake.values.cells import BLANK_ROW, TOTALS, ParsedCells
from segmentation.intake.values.numbers import MONEY_TYPE
from segmentation.shop import vocabulary
from segmentation.shop.choices import Choices, Roles

BAD_DATE, BAD_AMOUNT = "Date cannot be read", "Amount cannot be read"


def load_lines(cells: ParsedCells, choices: Choices, more: dict[str, str]) -> tuple[list[str], str | None]:
    """Replace the table `cells` by `lines`, with `more` columns. Returns its columns, and any one written currency."""
    roles, database = choices.columns, cells.database
    columns = counting.line_columns(choices, cells)
    if columns.keys() & {"phone", "person"}:
        nobody = " AND ".join(f"{columns[key]} IS NULL" for key in ("customer", "email") if key in columns)
        if not database.rows(f"FROM cells WHERE NOT blank AND {nobody} LIMIT 1"):
            columns = {column: sql for column, sql in columns.items() if column not in ("phone", "person")}
    money = roles.get("amount") or roles.get("price", ())
    currency, by_row = cells.currency(money, columns.get("currency")) if money else (None, None)
    if by_row:
        columns["currency"] = by_row
    columns["fault"] = _fault_sql(cells, roles, columns["day"])
    columns["line"] = "CAST(cells.rowid AS INTEGER)"
    if len(cells.table.parts) > 1:
        columns["file"] = "file"
    columns |= {f"product_{i}": cells.text(header) for i, header in enumerate(roles.get("product", ()))}
    if "amount" in roles and "price" in roles:  # to share an order's total out over its lines
        factors = [roles[role][0] for role in ("price", "quantity") if role in roles]
        columns["weight"] = " * ".join(cells.number(header, "DOUBLE") for header in factors)
    columns |= more
    selected = ", ".join(f"{sql} AS {column}" for column, sql in columns.items())
    database.run(f"CREATE TABLE lines AS SELECT {selected} FROM cells {cells.joins}; DROP TABLE cells")
    if money:
        _mark_totals(cells, "refund" in columns)
    rows = dict(database.rows("SELECT fault, count(*) FROM lines GROUP BY 1"))
    for fault, headers in ((BAD_DATE, roles["date"]), (BAD_AMOUNT, money)):
        if rows.get(fault, 0) > rows.get(None, 0):
            raise Unmapped(f"Most values in {quoted(headers[0])} cannot be read. Give its role to another column.")
    return list(columns), currency


def _fault_sql(cells: ParsedCells, roles: Roles, day: str) -> str:
    used = ["amount"] if "amount" in roles else ["price", "quantity"] if "price" in roles else []
    used += ["refund"] * bool(used) + ["discount"] * amounts.takes_discount(roles)
    numbers = [header for role in used for header in roles.get(role, ())]
    faults = {
        "blank": BLANK_ROW,
        f"labelled_total AND {day} IS NULL": TOTALS,
        cells.unreadable(roles["date"][0], day): BAD_DATE,
        " OR ".join(cells.unreadable(h, cells.number(h, MONEY_TYPE)) for h in numbers) or "FALSE": BAD_AMOUNT,
    }
    cases = " ".join(f"WHEN {condition} THEN {literal(fault)}" for condition, fault in faults.items())
    return f"CAST(CASE {cases} END AS ENUM({literals(faults.values())}))"


def _mark_totals(cells: ParsedCells, has_refund: bool) -> None:
    """A totals row, labelled or not, is not money in the file. One with a date must also add up, as Total is a firm."""
    cells.database.run(
        f"""UPDATE lines SET fault = {literal(TOTALS)}, amount = NULL {", refund = NULL" if has_refund else ""}
        WHERE fault = {literal(TOTALS)} OR (day IS NULL AND customer IS NULL AND amount <> 0
            AND abs(amount - (SELECT sum(amount) FROM lines
                WHERE day NOTNULL OR (customer NOTNULL AND fault IS DISTINCT FROM {literal(TOTALS)}))) < 0.5)
            OR CASE WHEN abs(amount - (SELECT sum(amount) / 2 FROM lines WHERE day NOTNULL HAVING count(*) > 3)) < 0.25
                THEN regexp_full_match(customer, {literal(vocabulary.TOTALS)}) END"""
    )
