"""One person is one customer: known by an id, else an e-mail address, else a phone number, else their name."""

from dataclasses import dataclass
from functools import reduce
from typing import Literal

from segmentation.common.database import literal, literals
from segmentation.common.formatting import count, quoted
from segmentation.errors import Answer, Doubt
from segmentation.intake.cell_sql import Cells, Queries, agreed_sql, joined_sql
from segmentation.shop import vocabulary as words
from segmentation.shop.choices import Choices, Roles, money_header

CLUES = ("email", "phone", "person")
"""The columns of `lines` that tell who a buyer with no id is, strongest first."""
_NOBODY = (*words.BLANKS, *words.GUESTS)


@dataclass(frozen=True)
class BuyersCells:
    """Cells in which the first e-mail column holds the buyer's address, whichever column a row has it in."""

    cells: Cells
    roles: Roles

    def text(self, header: str) -> str:
        return self._address(header, self.cells.text(header))

    def identifier(self, header: str) -> str:
        return self._address(header, self.cells.identifier(header))

    def number(self, header: str, sql_type: str) -> str:
        return self.cells.number(header, sql_type)

    def day(self, header: str) -> str:
        return self.cells.day(header)

    def _address(self, header: str, own: str) -> str:
        emails = self.roles.get("email", ())
        if header not in emails[:1]:
            return own
        cases = [f"WHEN {cell} LIKE '%@%' THEN {cell}" for cell in map(self.cells.text, emails) if len(emails) > 1]
        if "payee" in self.roles and (money := money_header(self.roles)):  # a refund goes from the shop to the buyer
            cases.insert(0, f"WHEN {self.number(money, 'DOUBLE')} < 0 THEN {self.cells.text(self.roles['payee'][0])}")
        return f"CASE {' '.join(cases)} ELSE {own} END" if cases else own


def customer_sql(choices: Choices, cells: Cells) -> str:
    roles = choices.columns
    value = joined_sql([cells.identifier(header) for header in roles["customer"]])
    if roles["customer"] == roles.get("phone"):
        return _phone_sql(value)
    nobody = [*_NOBODY, *(["0"] if choices.zero_is == "guest" else [])]
    address = _address_sql(value) if roles["customer"] == roles.get("email", ())[:1] else f"LOWER({value})"
    return (
        f"CASE WHEN {value} LIKE '%@%' THEN {address} WHEN LOWER({value}) NOT IN ({literals(nobody)}) THEN {value} END"
    )


def clue_columns(roles: Roles, cells: Cells) -> dict[str, str]:
    """SQL for each of the `CLUES` that the file has beside its customer column."""
    customer, columns = roles["customer"], {}
    if "email" in roles and roles["email"][:1] != customer:
        columns["email"] = _address_sql(cells.text(roles["email"][0]))
    if roles.get("phone", customer) != customer:
        columns["phone"] = _phone_sql(cells.identifier(roles["phone"][0]))
    names = (*roles.get("first_name", ()), *roles.get("last_name", ()))
    names = names if len(names) == 2 else roles.get("name", ())
    if names and not set(names) & set(customer):
        name = joined_sql([cells.text(header) for header in names])
        # One word is too common a name to tell a person by.
        columns["person"] = (
            f"CASE WHEN {name} LIKE '% %' AND LOWER({name}) NOT IN ({literals(_NOBODY)}) THEN {name} END"
        )
    return columns


def _address_sql(value: str) -> str:
    real = f"LOWER(SUBSTRING({value}, 1, STRPOS({value}, '@') - 1)) NOT IN ({literals(words.NO_ADDRESS)})"
    return f"CASE WHEN {value} LIKE '%@%' THEN CASE WHEN {real} THEN LOWER({value}) END END"


def _phone_sql(value: str) -> str:
    digits = reduce(lambda sql, mark: f"REPLACE({sql}, {literal(mark)}, '')", " -().'/", value)
    return f"CASE WHEN regexp_matches({digits}, '^[+]?0*[1-9][0-9]{{5,16}}$') THEN {digits} END"


def resolved_sql(values: dict[str, str], choices: Choices) -> tuple[str, str]:
    """Joins to add to `lines`, and the customer after them. `values` has the SQL of the customer and the clues.

    A buyer with only a weak clue takes the stronger ones from other rows with that clue, where those rows agree.
    """
    keys, values, joins = [key for key in ("customer", *CLUES) if key in values], dict(values), ""
    for place in range(len(keys) - 1, 0, -1):
        clue, stronger = keys[place], keys[:place]
        picks = ["MIN(customer) AS customer"] if clue == "email" else map(agreed_sql, stronger)
        unknown = " AND ".join(f"{values[key]} IS NULL" for key in stronger)
        joins += f""" LEFT JOIN (
            SELECT LOWER({clue}) AS clue, MIN({clue}) AS spelling, {", ".join(picks)} FROM lines
            WHERE LOWER({clue}) IN (SELECT LOWER({clue}) FROM lines WHERE customer IS NULL) GROUP BY LOWER({clue})
        ) AS by_{clue} ON CASE WHEN {unknown} THEN LOWER({values[clue]}) END = by_{clue}.clue"""
        values |= {key: f"COALESCE({values[key]}, by_{clue}.{key})" for key in stronger}
        values[clue] = f"COALESCE(by_{clue}.spelling, {values[clue]})"
    known = [values[key] for key in keys]
    if choices.shared_email == "one" and "email" in keys:
        joins += f""" LEFT JOIN (SELECT customer, MIN(email) AS email FROM lines GROUP BY customer) AS by_id
            ON {known[0]} = by_id.customer"""
        known.insert(0, "by_id.email")
    return joins, f"COALESCE({', '.join(known)})" if joins else known[0]


def judge_zero(database: Queries, roles: Roles, customer: str) -> Literal["guest", "customer"]:
    """Shops give every guest the id 0, but so does a list of customers that is counted from 0.

    `customer` is SQL for the id in `cells`.
    """
    [(zero, busiest)] = database.rows(
        f"""SELECT MAX(CASE WHEN id = '0' THEN n END), MAX(CASE WHEN id <> '0' THEN n END)
        FROM (SELECT {customer} AS id, COUNT(*) AS n FROM cells GROUP BY 1) AS ids"""
    )
    return "guest" if "email" in roles or (zero or 0) > 2 * (busiest or 0) else "customer"


def shared_addresses(database: Queries, roles: Roles, among: str = "TRUE") -> Doubt | None:
    """Some shops make a new id at each guest checkout. A couple who share an address are not worth a question."""
    grouped = f"""(SELECT email, COUNT(DISTINCT customer) AS ids, COUNT(*) AS n FROM lines
        WHERE email IS NOT NULL AND customer IS NOT NULL AND {among} GROUP BY email) AS addresses"""
    [(addresses, shared, ids, rows, most)] = database.rows(
        f"""SELECT COUNT(*), COUNT(CASE WHEN ids > 1 THEN 1 END), SUM(CASE WHEN ids > 1 THEN ids END),
            SUM(CASE WHEN ids > 1 THEN n END), MAX(ids) FROM {grouped}"""
    )
    if not shared or (ids - shared < max(2, 0.01 * addresses) and most < 5):
        return None
    [(address,)] = database.rows(f"SELECT MIN(email) FROM {grouped} WHERE ids = {int(most)}")
    # One address that holds most of those ids is the one that staff type for buyers who give none.
    stand_in = most >= 10 and 2 * most > ids and addresses > 5 * shared
    return Doubt(
        "shared_email",
        f"{count(int(ids), 'different id')} in {quoted(roles['customer'][0])} share their e-mail address with another, "
        f"such as the {most:,} under {quoted(address)}. Is each address one person?",
        (
            Answer(
                "One address is one customer",
                {"shared_email": "one"},
                f"{count(int(rows), 'row')} make {count(shared, 'customer')}",
                proposed=not stand_in,
            ),
            Answer(
                "Each id is a customer of its own",
                {"shared_email": "several"},
                f"{count(int(rows), 'row')} make {count(int(ids), 'customer')}",
                proposed=stand_in,
            ),
        ),
    )
