"""One person or order that a file writes in several ways. These change the table `lines`."""

from segmentation.common.database import Database
from segmentation.common.formatting import count, quoted
from segmentation.errors import Answer, Doubt
from segmentation.shop.choices import Choices, Roles


def respell_people(database: Database, columns: list[str], roles: Roles) -> None:
    """Ids are taken letter for letter. Names and phone numbers are typed by people."""
    customer = set(roles["customer"])
    if customer <= {header for role in ("name", "first_name", "last_name") for header in roles.get(role, ())}:
        database.run(
            """UPDATE lines SET customer = usual FROM (
                SELECT lower(customer) AS name, first(customer ORDER BY n DESC, customer) AS usual
                FROM (SELECT customer, count(*) AS n FROM lines GROUP BY 1) GROUP BY 1 HAVING count(*) > 1
            ) WHERE lower(customer) = name"""
        )
    elif customer == set(roles.get("phone", ())):
        _add_country_codes(database, "customer")
    if "phone" in columns:
        _add_country_codes(database, "phone")


def _add_country_codes(database: Database, column: str) -> None:
    """07700 900123 becomes +447700900123, where the file has that one number to fit it."""
    database.run(
        f"""UPDATE lines SET {column} = whole FROM (
            WITH numbers AS (SELECT DISTINCT {column} AS written, ltrim({column}, '+0') AS digits FROM lines)
            SELECT own.written, '+' || min(other.digits) AS whole
            FROM numbers AS own JOIN numbers AS other ON right(own.digits, 8) = right(other.digits, 8)
            WHERE NOT prefix(own.written, '+') AND regexp_matches(other.written, '^([+]|00[1-9])')
                AND suffix(other.digits, own.digits) AND length(other.digits) - length(own.digits) <= 3
            GROUP BY 1 HAVING count(DISTINCT other.digits) = 1
        ) WHERE {column} = written"""
    )


def stripped_zeros(database: Database, columns: list[str], choices: Choices) -> Doubt | None:
    """A spreadsheet turns 00027 into 27. Within one file those are two ids, but between files they may be one."""
    doubt = None
    for column, role in (("order_id", "order"), ("customer", "customer")):
        if column not in columns or not database.rows(f"FROM lines WHERE {column}[1] IN ('0', '#') LIMIT 1"):
            continue
        database.run(
            f"""CREATE OR REPLACE TABLE spellings AS
            WITH padded AS (
                SELECT DISTINCT file, {column} AS id FROM lines WHERE regexp_full_match({column}, '[#0]\\d+')
            )
            SELECT {column} AS short, min(id) AS long, count(DISTINCT line) AS n
            FROM lines JOIN (SELECT DISTINCT id FROM padded) ON {column} = ltrim(id, '#0')
            WHERE file NOT IN (SELECT file FROM padded) GROUP BY 1"""
        )
        ids, rows, long = database.row("SELECT count(*), sum(n), min(long) FROM spellings")
        if ids and choices.leading_zeros == "restore":
            database.run(f"UPDATE lines SET {column} = long FROM spellings WHERE {column} = short")
        elif ids and not choices.leading_zeros:
            effect = f"{count(ids, 'id')} on {count(rows, 'row')}"
            doubt = Doubt(
                "leading_zeros",
                f"One file writes {quoted(long)} in {quoted(choices.columns[role][0])}, and another "
                f"{quoted(long.lstrip('#0'))}, as a spreadsheet or another export would. Are they the same?",
                (
                    Answer("The same id", {"leading_zeros": "restore"}, f"{effect} match", True),
                    Answer("Different ids", {"leading_zeros": "keep"}, f"{effect} stay apart"),
                ),
            )
    return doubt
