"""The columns that each campaign tool imports."""

from collections.abc import Callable
from dataclasses import dataclass

from segmentation.campaigns import places
from segmentation.campaigns.address_book import Way
from segmentation.campaigns.addresses import plain_sql
from segmentation.common.database import literal, literals
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation
from segmentation.segments.scoring import LOST_CONSENT
from segmentation.shop.customers import Customers
from segmentation.shop.features import CHANCE, EXPECTED_SPEND, FREQUENCY, MONETARY, OVERDUE, RECENCY, RFM

_LONGEST_TAG = 100
_MONEY = f"TRY_CAST({MONETARY} AS DECIMAL(18, 2))"

_AHEAD = {
    "Chance to Order": (CHANCE, f"TRY_CAST({CHANCE} AS DECIMAL(4, 3))"),
    "Expected Spend": (EXPECTED_SPEND, f"TRY_CAST({EXPECTED_SPEND} AS DECIMAL(18, 2))"),
    "Overdue": (OVERDUE, f"CAST({OVERDUE} AS VARCHAR)"),
}
FIGURES = (*RFM, CHANCE, EXPECTED_SPEND, OVERDUE)
"""The columns of the customer list that a tool's SQL may ask for."""


def _klaviyo(result: Segmentation, _audience: str) -> dict[str, str]:
    data = result.data
    columns = {"Email": "email", "First Name": "first_name", "Last Name": "last_name"}
    columns["Customer Segment"] = plain_sql("CAST(segment AS VARCHAR)")
    if data.as_of and RECENCY in data.features:
        columns["Last Order Date"] = f"{literal(data.as_of)} - TRY_CAST({RECENCY} AS INTEGER)"
    if FREQUENCY in data.features:
        columns["Orders"] = f"printf('%.15g', CAST({FREQUENCY} AS DOUBLE))"
    if MONETARY in data.features:
        columns["Spend"] = _MONEY
    return columns | {title: sql for title, (column, sql) in _AHEAD.items() if column in result.customers}


def _mailchimp(_result: Segmentation, audience: str) -> dict[str, str]:
    tag = audience.replace(",", " -").replace('"', "")[:_LONGEST_TAG]  # a comma would start a second tag
    return {
        "Email Address": "email",
        "First Name": "first_name",
        "Last Name": "last_name",
        "Tags": plain_sql(literal(tag)),
    }


def _google(_result: Segmentation, _audience: str) -> dict[str, str]:
    return {
        "Email": "sha256(mailbox)",
        "Phone": "sha256(phone)",
        "First Name": "sha256(nfc_normalize(lower(first_name)))",
        "Last Name": "sha256(nfc_normalize(lower(last_name)))",
        "Country": "country",
        "Zip": "zip",
    }


def _meta(result: Segmentation, _audience: str) -> dict[str, str]:
    def letters(column: str) -> str:
        return rf"NULLIF(regexp_replace(nfc_normalize(lower({column})), '[^\pL\pM]', '', 'g'), '')"

    state, states = letters("state"), places.us_states()
    us_state = f"[{literals(states.values())}][list_position([{literals(states)}], {state})]"
    postcode = "replace(lower(zip), ' ', '')"
    normal = {
        "email": "email",
        "phone": "phone[2:]",
        "fn": letters("first_name"),
        "ln": letters("last_name"),
        "zip": f"CASE WHEN country = 'US' THEN {postcode}[:5] ELSE split_part({postcode}, '-', 1) END",
        "ct": letters("strip_accents(city)"),
        "st": f"COALESCE(CASE WHEN COALESCE(country, 'US') = 'US' AND length(state) > 2 THEN {us_state} END, {state})",
        "country": "lower(country)",
    }
    value = {"value": f"greatest({_MONEY}, 0)"} if MONETARY in result.data.features else {}
    return {title: f"sha256({sql})" for title, sql in normal.items()} | value


def _post(_result: Segmentation, _audience: str) -> dict[str, str]:
    return {
        "First Name": "first_name",
        "Last Name": "last_name",
        "Street": "street",
        "City": "city",
        "State": "state",
        "Postal Code": "zip",
        "Country": "country_as_written",
        "Customer ID": "customer_id",
    }


@dataclass(frozen=True)
class Tool:
    title: str
    label: str
    """In the menu of tools."""
    columns: Callable[[Segmentation, str], dict[str, str]]
    """The SQL for each header, given the segments and the audience's name."""
    way: Way
    most_bytes: int | None = None
    """None for a file that people open in a spreadsheet."""


TOOLS = {
    "klaviyo": Tool("Klaviyo", "Klaviyo", _klaviyo, "email", 50 * 10**6),
    "mailchimp": Tool("Mailchimp", "Mailchimp", _mailchimp, "email", 100 * 10**6),
    "google": Tool("Google Customer Match", "Google", _google, "ads", 100 * 10**6),
    "meta": Tool("Meta", "Meta", _meta, "ads", 100 * 10**6),
    "post": Tool("the post", "Letters", _post, "post"),
    "ids": Tool("your CRM", "Your CRM", lambda _result, _audience: {"customer_id": "customer_id"}, "id"),
}


def lacking(data: Customers, tool: Tool) -> str | None:
    """What the tool needs and the file does not have, and the role that would supply it."""
    has = set(data.table).__contains__
    needs = {
        "email": (has("email"), "e-mail addresses", "e-mail"),
        "ads": (has("email") or has("phone"), "e-mail addresses or phone numbers", "e-mail or phone"),
        "post": (has("street") and (has("zip") or has("city")), "streets with a postal code or city", "street"),
        "id": ("customer" in data.choices.columns, "customer ids", "customer"),
    }
    met, what, role = needs[tool.way]
    subject = tool.title if tool.most_bytes else f"A list for {tool.title}"
    fix = f"Use an export that has them, or give the {role} role to the column that does."
    return None if met else f"{subject} needs {what}, and the file has none. {fix}"


def check_columns(result: Segmentation, tool: Tool) -> None:
    if LOST_CONSENT in result.mismatches:
        raise SegmentationError(f"{LOST_CONSENT} Export it with that column, give another its role, or fit afresh.")
    if lack := lacking(result.data, tool):
        raise SegmentationError(lack)
