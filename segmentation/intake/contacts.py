"""The contact details, consent and categories that travel with each customer to the exports."""

from collections.abc import Iterable

from segmentation.common.database import literals, name
from segmentation.intake.cell_sql import Cells
from segmentation.shop import vocabulary as words
from segmentation.shop.choices import CONTACT_ROLES, Roles
from segmentation.shop.features import FORECAST_FEATURES, ORDER_FEATURES, OVERDUE

CONTACTS = tuple(role for role in CONTACT_ROLES if role != "opt_out")
_OURS = {"customer_id", "segment", "not_segmented_because", "holdout", *ORDER_FEATURES, *CONTACTS}
_POSTAL = ("street", "city", "state", "zip", "country")
_DAY = "COALESCE(day - DATE '1970-01-01', 0)"


def column_names(headers: Iterable[str], *, of_orders: bool = False) -> dict[str, str]:
    """What the file's own columns are called in our tables, where ours keep their names."""
    ours = _OURS | {*FORECAST_FEATURES, OVERDUE} if of_orders else _OURS
    return {header: in_file(header) if header.lower() in ours else header for header in headers}


def in_file(header: str) -> str:
    return f"{header} (in file)"


def contact_columns(roles: Roles, cells: Cells) -> dict[str, str]:
    """SQL for each contact detail that the file has. Consent is in the letters that `consent_sql` reads."""
    columns = {}
    for role in CONTACTS:
        if role in roles and role != "consent":
            value = cells.text(roles[role][0])
            if role == "street":
                lines = [cells.text(header) for header in roles[role]]
                lines = [f"CASE WHEN lower({line}) NOT IN ({literals(words.BLANKS)}) THEN {line} END" for line in lines]
                value = f"concat_ws(', ', {', '.join(lines)})"
            if role in ("phone", "zip"):  # Shopify marks these as text with an apostrophe
                value = f"ltrim({cells.identifier(roles[role][0])}, '''')"
                value = f"CASE WHEN LOWER({value}) NOT LIKE '%e+%' THEN {value} END"  # rounded by a spreadsheet
            blanks = [blank for blank in words.BLANKS if blank != "na" or role != "country"]  # NA is Namibia
            columns[role] = f"CASE WHEN lower({value}) NOT IN ({literals(blanks)}) THEN {value} END"
    if answers := _answers(roles, cells):
        columns["consent"] = f"concat({', '.join(answers)})"
    return columns


def _answers(roles: Roles, cells: Cells) -> list[str]:
    """A letter for each consent and opt-out column. An answer that we do not know is never taken for a yes."""
    return [
        f"""CASE WHEN COALESCE(lower({cells.text(header)}), '') IN ({literals(words.BLANKS)}) THEN '-'
            WHEN lower({cells.text(header)}) IN ({literals(agreeing)}) THEN 'y' ELSE 'n' END"""
        for role, agreeing in (("consent", words.YES), ("opt_out", words.NO))
        for header in roles.get(role, ())
    ]


def consent_sql(roles: Roles, letters: str, stands: str | None = None) -> str:
    """'yes', 'no' or NULL. A blank is no answer.

    It is from one row's letters, or, given SQL for whether a row `stands`, from each column's latest answer.
    """
    asked = len(roles.get("consent", ()))
    answers = [f"NULLIF({letters}[{i + 1}], '-')" for i in range(asked + len(roles.get("opt_out", ())))]
    if stands:  # within one day, the later export's answer wins, and then a refusal
        answers = [f"arg_max({each}, {_DAY} * 4 + ({stands})::INT * 2 + ({each} = 'n')::INT)" for each in answers]
    agreed = f"'y' IN ({', '.join(answers[:asked])})" if asked else "TRUE"
    return f"CASE WHEN 'n' IN ({', '.join(answers)}) THEN 'no' WHEN {agreed} THEN 'yes' END"


def latest_columns(roles: Roles, carried: dict[str, str], stands: str) -> str:
    """SQL for a customer's latest filled value of each carried column. Row order never decides.

    `stands` is false for a row that a later export has replaced. Only its answer to marketing may still count.
    """

    def latest(title: str, cell: str) -> str:
        if title == "consent":
            return consent_sql(roles, cell, stands)
        # The parts of a postal address all come from the row that gives the street.
        lead = carried.get("street", cell) if title in _POSTAL else cell
        day = _DAY if lead == cell else f"({_DAY} + CASE WHEN {lead} NOTNULL THEN 1000000 ELSE 0 END)"
        rank = f"{day} * 4294967296 + CAST(hash(COALESCE({lead}, {cell})) >> 32 AS BIGINT)"
        return f"arg_max({cell}, CASE WHEN {stands} THEN {rank} END)"

    return ", ".join(f"{latest(title, cell)} AS {name(title)}" for title, cell in carried.items())
