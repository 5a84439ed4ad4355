"""The contact details, consent and categories that travel with each customer to the exports."""

from collections.abc import Iterable

from segmentation.common.database import literals
from segmentation.intake.counting import Cells
from segmentation.shop import vocabulary as words
from segmentation.shop.choices import CONTACT_ROLES, Roles
from segmentation.shop.features import ORDER_FEATURES

CONTACTS = tuple(role for role in CONTACT_ROLES if role != "opt_out")
_OURS = {"customer_id", "segment", "not_segmented_because", "holdout", *ORDER_FEATURES, *CONTACTS}


def column_names(headers: Iterable[str]) -> dict[str, str]:
    """What the file's own columns are called in our tables, where ours keep their names."""
    return {header: f"{header} (in file)" if header.lower() in _OURS else header for header in headers}


def contact_columns(roles: Roles, cells: Cells) -> dict[str, str]:
    """SQL for each contact detail that the file has. Consent is 'yes', 'no' or blank."""
    columns = {}
    for role in CONTACTS:
        if role in roles and role != "consent":
            value = cells.text(roles[role][0])
            if role in ("phone", "zip"):  # Shopify marks these as text with an apostrophe
                value = f"ltrim({cells.identifier(roles[role][0])}, '''')"
                value = f"CASE WHEN LOWER({value}) NOT LIKE '%e+%' THEN {value} END"  # rounded by a spreadsheet
            blanks = [blank for blank in words.BLANKS if blank != "na" or role != "country"]  # NA is Namibia
            columns[role] = f"CASE WHEN lower({value}) NOT IN ({literals(blanks)}) THEN {value} END"
    agreed = [f"lower({cells.text(header)})" for header in roles.get("consent", ())]
    left = [f"lower({cells.text(header)})" for header in roles.get("opt_out", ())]
    if agreed or left:
        # An answer that we do not know is never taken for a yes.
        refusals = [f"{answer} NOT IN ({literals([*words.YES, *words.BLANKS])})" for answer in agreed]
        refusals += [f"{answer} NOT IN ({literals([*words.NO, *words.BLANKS])})" for answer in left]
        agreements = [f"{answer} IN ({literals(words.YES)})" for answer in agreed] or ["TRUE"]
        columns["consent"] = (
            f"CASE WHEN {' OR '.join(refusals)} THEN 'no' WHEN {' OR '.join(agreements)} THEN 'yes' END"
        )
    return columns


def latest_sql(column: str, is_consent: bool) -> str:
    """A customer's latest filled value. Within one day a refusal wins, and row order never decides."""
    within_day = f"CAST({column} = 'no' AS BIGINT)" if is_consent else f"CAST(hash({column}) >> 32 AS BIGINT)"
    return f"arg_max({column}, COALESCE(day - DATE '1970-01-01', 0) * 4294967296 + {within_day})"
