"""Each customer's contact details in one spelling, ready for any campaign tool."""

from typing import Any

import pandas as pd
import pyarrow as pa

from segmentation.campaigns import places
from segmentation.common import progress
from segmentation.common.database import Database, literal

_DETAILS = ("email", "phone", "first_name", "last_name", "name", "street", "city", "state", "zip")
# No bracket or bar, and no leading equals sign, so that an address is never a formula.
_EMAIL = r"[a-z0-9_+'-][a-z0-9._%+'&/=#-]*@[\pL\pN-]+(\.[\pL\pN-]+)+"
_NOT_DIALLED = r"(?i)\(0\)|(x|ext|#)\D*\d+\s*$|[^\d+]"
_TITLE = r"(?i)^((mr|mrs|ms|miss|mx|dr|prof|herr|frau|mme|mlle|sra?|dhr|mevr)\.? )+"
_SUFFIX = r"(?i)(,? (jr|sr|ii|iii|iv|phd|md|esq)\.?)+$"


def plain_sql(text: str) -> str:
    """SQL for text on one line that no spreadsheet would run. An apostrophe as a guard would reach the customer."""
    return rf"NULLIF(regexp_replace(regexp_replace({text}, '[\pZ\p{{Cc}}]+', ' ', 'g'), '^[=+@ -]+| $', '', 'g'), '')"


def _tidy_sql(column: str, rewritten: str) -> str:
    """Most values are one plain word, and skip the rewriting."""
    return rf"CASE WHEN regexp_full_match({column}, '[\pL\pN]+') THEN {column} ELSE {plain_sql(rewritten)} END"


def addresses(table: pd.DataFrame, phone_country: str | None = None) -> pd.DataFrame:
    """A row for each customer. What cannot be used is null.

    `mailbox` is the e-mail address without what Gmail ignores. A phone number with no country code takes the
    customer's own country, or else `phone_country`.

    >>> row = addresses(pd.DataFrame({"email": [" Jo.Ng+a@Gmail.com"], "name": ["Dr. Jo A. Ng"]})).iloc[0]
    >>> row["email"], row["mailbox"], row["first_name"], row["last_name"]
    ('jo.ng+a@gmail.com', 'jong@gmail.com', 'Jo', 'Ng')
    """
    progress.step("Tidying addresses", 0.1)
    given = _as_text(table, *_DETAILS) | {"country": _countries(table)}
    database = Database(given=pa.table(given))
    gmail = r"regexp_replace(split_part(email, '@', 1), '\.|\+.*', '', 'g') || '@' || split_part(email, '@', 2)"
    full = f"regexp_replace(regexp_replace({plain_sql('name')}, '{_SUFFIX}', ''), '^([^,]+), *([^,]+)$', '\\2 \\1')"
    first = f"COALESCE(regexp_replace(first_name, '{_TITLE}', ''), split_part(whole, ' ', 1))"
    last = rf"COALESCE(regexp_replace(last_name, '{_SUFFIX}', ''), regexp_extract(whole, ' (?:\pL\.? )*(.*)', 1))"
    tidy = database.frame(
        f"""SELECT email,
            CASE WHEN suffix(email, '@gmail.com') OR suffix(email, '@googlemail.com') THEN {gmail} ELSE email END
                AS mailbox,
            {_tidy_sql("first_name", first)} AS first_name, {_tidy_sql("last_name", last)} AS last_name,
            {plain_sql("street")} AS street, {_tidy_sql("city", "city")} AS city,
            {_tidy_sql("state", "state")} AS state, country,
            -- A spreadsheet drops the zeros in front of a US code.
            CASE WHEN country = 'US' AND length(zip) IN (3, 4) THEN lpad(zip, 5, '0') ELSE zip END AS zip
        FROM (
            SELECT CASE WHEN regexp_full_match(email, {literal(_EMAIL)}) THEN email END AS email,
                CASE WHEN first_name IS NULL AND last_name IS NULL THEN regexp_replace({full}, '{_TITLE}', '') END
                    AS whole,
                first_name, last_name, street, city, state, country, {_tidy_sql("zip", "zip")} AS zip
            FROM (SELECT * REPLACE (lower(trim(email)) AS email) FROM given))"""
    )
    return tidy.assign(phone=_phones(database, phone_country) if "phone" in table else given["phone"].to_pandas())


def homes(table: pd.DataFrame) -> pd.Series:
    """The same text for each spelling of a postal address. Null without a street, or with no town and no code."""

    def squashed(column: str) -> str:
        return rf"NULLIF(regexp_replace(lower(strip_accents({column})), '[^\pL\pN]+', '', 'g'), '')"

    postcode = squashed(r"ltrim(regexp_replace(zip, '^(\d{5})-\d{4}$', '\1'), '0')")
    street = r"regexp_replace(street, '(\d)\D(\d)', '\1x\2', 'g')"  # 1/23 is not 12/3
    query = f"SELECT {squashed(street)} || '|' || COALESCE({postcode}, {squashed('city')}) AS home FROM given"
    return Database(given=pa.table(_as_text(table, "street", "zip", "city"))).frame(query)["home"]


def phone_endings(table: pd.DataFrame) -> pd.Series:
    """The last seven digits of each phone number."""
    query = f"SELECT NULLIF(right(regexp_replace(phone, {literal(_NOT_DIALLED)}, '', 'g'), 7), '') AS ending FROM given"
    return Database(given=pa.table(_as_text(table, "phone"))).frame(query)["ending"]


def _as_text(table: pd.DataFrame, *details: str) -> dict[str, pa.Array]:
    return {
        detail: pa.array(table[detail]).cast(pa.large_string()) if detail in table else pa.nulls(len(table), "string")
        for detail in details
    }


def _countries(table: pd.DataFrame) -> pa.Array:
    if "country" not in table:
        return pa.nulls(len(table), "string")
    rows, names = pd.factorize(table["country"])
    return pa.array([places.country_code(str(name)) for name in names], "string").take(pa.array(rows, mask=rows < 0))


def _phones(database: Database, phone_country: str | None) -> pd.Series:
    """Parsing a million numbers takes 20 s. But how one is rewritten depends on its country, its length and its
    first digits, so one number of each such shape is parsed, and the others follow it.
    """
    progress.step("Tidying phone numbers", 0.25)
    database.run(
        rf"""CREATE TABLE phones AS
        SELECT digits, length(digits) AS size, regexp_extract(digits, '^(\+|0011|011|00)?\d{{0,4}}') AS head,
            CASE WHEN prefix(digits, '+') THEN '' ELSE COALESCE(country, {literal(phone_country or "")}) END AS region
        FROM (SELECT regexp_replace(phone, {literal(_NOT_DIALLED)}, '', 'g') AS digits, country FROM given)"""
    )
    rules = []
    for done, (region, size, head, example) in enumerate(
        shapes := database.rows("SELECT region, size, head, min(digits) FROM phones WHERE size > 3 GROUP BY ALL")
    ):
        progress.step("Tidying phone numbers", 0.25 + 0.2 * done / len(shapes))
        if parsed := _parsed(example, region):
            tail = example[len(head) :]
            rules.append((region, size, head, parsed.removesuffix(tail) if parsed.endswith(tail) else None))
    database.register("rules", _table(rules, region="string", size="int64", head="string", start="string"))
    # Where more than the first digits change, as with Argentina's mobiles, each number is parsed.
    odd = database.rows(
        "SELECT DISTINCT region, digits FROM phones JOIN rules USING (region, size, head) WHERE start IS NULL"
    )
    singly = [(region, digits, _parsed(digits, region)) for region, digits in odd]
    database.register("singly", _table(singly, region="string", digits="string", parsed="string"))
    return database.frame(
        """SELECT COALESCE(start || digits[length(head) + 1:], parsed) AS phone
        FROM phones LEFT JOIN rules USING (region, size, head) LEFT JOIN singly USING (region, digits)
        ORDER BY phones.rowid"""
    )["phone"]


def _parsed(digits: str, region: str) -> str | None:
    # 00 opens an international number nearly everywhere, so it needs no country.
    return places.e164(digits, region or None) or (places.e164(f"+{digits[2:]}", None) if digits[:2] == "00" else None)


def _table(rows: list[tuple[Any, ...]], **types: str) -> pa.Table:
    return pa.table({name: pa.array([row[i] for row in rows], kind) for i, (name, kind) in enumerate(types.items())})
