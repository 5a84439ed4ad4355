"""Campaign lists in the columns that each tool imports."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from segmentation.campaigns import holdout, places
from segmentation.campaigns.addresses import plain_sql
from segmentation.campaigns.campaign import LISTED, Campaign
from segmentation.common import progress
from segmentation.common.database import Database, literal, literals, name
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation
from segmentation.segments.scoring import LOST_CONSENT
from segmentation.shop import csv_files
from segmentation.shop.customers import Customers
from segmentation.shop.features import FREQUENCY, MONETARY, RECENCY, RFM

_LONGEST_TAG = 100
_MONEY = f"TRY_CAST({MONETARY} AS DECIMAL(18, 2))"


def _klaviyo(data: Customers, segment: str) -> dict[str, str]:
    columns = {"Email": "email", "First Name": "first_name", "Last Name": "last_name"}
    columns["Customer Segment"] = plain_sql(literal(segment))
    if data.as_of and RECENCY in data.features:
        columns["Last Order Date"] = f"{literal(data.as_of)} - TRY_CAST({RECENCY} AS INTEGER)"
    if FREQUENCY in data.features:
        columns["Orders"] = f"printf('%.15g', CAST({FREQUENCY} AS DOUBLE))"
    return columns | ({"Spend": _MONEY} if MONETARY in data.features else {})


def _mailchimp(_data: Customers, segment: str) -> dict[str, str]:
    tag = segment.replace(",", " -").replace('"', "")[:_LONGEST_TAG]  # a comma would start a second tag
    return {
        "Email Address": "email",
        "First Name": "first_name",
        "Last Name": "last_name",
        "Tags": plain_sql(literal(tag)),
    }


def _google(_data: Customers, _segment: str) -> dict[str, str]:
    return {
        "Email": "sha256(mailbox)",
        "Phone": "sha256(phone)",
        "First Name": "sha256(nfc_normalize(lower(first_name)))",
        "Last Name": "sha256(nfc_normalize(lower(last_name)))",
        "Country": "country",
        "Zip": "zip",
    }


def _meta(data: Customers, _segment: str) -> dict[str, str]:
    def letters(column: str) -> str:
        return rf"NULLIF(regexp_replace(nfc_normalize(lower({column})), '[^\pL\pM]', '', 'g'), '')"

    state = letters("state")
    us_state = f"[{literals(places.US_STATES.values())}][list_position([{literals(places.US_STATES)}], {state})]"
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
    value = {"value": f"greatest({_MONEY}, 0)"} if MONETARY in data.features else {}
    return {title: f"sha256({sql})" for title, sql in normal.items()} | value


@dataclass(frozen=True)
class Tool:
    title: str
    columns: Callable[[Customers, str], dict[str, str]]
    """The SQL for each header, given the data and the segment's name."""
    for_ads: bool
    """An ad platform gets hashes, and knows people by their phone number too."""
    most_bytes: int


TOOLS = {
    "klaviyo": Tool("Klaviyo", _klaviyo, False, 50 * 10**6),
    "mailchimp": Tool("Mailchimp", _mailchimp, False, 100 * 10**6),
    "google": Tool("Google Customer Match", _google, True, 100 * 10**6),
    "meta": Tool("Meta", _meta, True, 100 * 10**6),
}


def check_columns(result: Segmentation, tool: Tool) -> None:
    data = result.data
    if LOST_CONSENT in result.mismatches:
        raise SegmentationError(f"{LOST_CONSENT} Export it with that column, give another its role, or fit afresh.")
    if "email" not in data.table and not (tool.for_ads and "phone" in data.table):
        needed = "e-mail addresses or phone numbers" if tool.for_ads else "e-mail addresses"
        raise SegmentationError(
            f"{tool.title} needs {needed}, and the file has none. Use an export that has them, "
            "or give the e-mail role to the column that does."
        )


def write_lists(campaign: Campaign, key: str, folder: Path) -> None:
    """A file for each chosen segment, in a folder named after the tool."""
    tool, names = TOOLS[key], csv_files.file_names(campaign.result.model.names)
    check_columns(campaign.result, tool)
    if not campaign.tally(tool.for_ads)[list(campaign.positions), LISTED].any():
        raise SegmentationError(
            f"Nobody in the chosen segments can go to {tool.title}: none has both consent and a usable address. "
            "Check which columns hold them, or choose other segments."
        )
    (folder / key).mkdir(parents=True, exist_ok=True)
    database = Database()
    for done, position in enumerate(campaign.positions):
        progress.step(f"Writing the lists for {tool.title}", 0.55 + 0.45 * done / len(campaign.positions))
        query = _query(database, campaign, tool, position)
        path = folder / key / f"{names[position]}.csv"
        database.run(f"COPY ({query}) TO {literal(str(path.resolve()))} (FORMAT csv, HEADER, COMPRESSION 'none')")
        _split(path, tool.most_bytes)


def previews(campaign: Campaign, tool: Tool, rows: int = 3) -> list[pd.DataFrame]:
    """The first lines of each segment's file, as text."""
    database = Database()
    queries = (_query(database, campaign, tool, position, rows) for position in range(campaign.result.k))
    return [database.frame(f"SELECT CAST(COLUMNS(*) AS VARCHAR) FROM ({query})").fillna("") for query in queries]


def write_holdout(campaign: Campaign, folder: Path) -> None:
    """Who is in which group. Only those who can be reached are to be compared."""
    result = campaign.result
    groups = result.customers[["customer_id", "segment"]].assign(
        group=holdout.groups(campaign.held, ("campaign", "holdout")),
        reachable=holdout.groups(campaign.reachable, ("no", "yes")),
    )
    csv_files.write_csv(groups[result.labels < result.k], folder / "holdout.csv")


def _query(database: Database, campaign: Campaign, tool: Tool, position: int, most: int | None = None) -> str:
    """Hand one segment's listed customers to the database, and return the SQL for their file."""
    data = campaign.result.data
    rows = np.flatnonzero((campaign.outcomes(tool.for_ads) == LISTED) & (campaign.result.labels == position))[:most]
    listed = campaign.addresses.iloc[rows].assign(
        barred=campaign.barred_phones[rows] if tool.for_ads else True,
        **{feature: data.table[feature].to_numpy()[rows] for feature in RFM if feature in data.features},
    )
    columns = tool.columns(data, campaign.result.model.names[position])
    cells = ", ".join(f"{sql} AS {name(title)}" for title, sql in columns.items())
    source = "SELECT * REPLACE (CASE WHEN NOT barred THEN phone END AS phone) FROM listed"
    database.register("listed", listed)
    return f"SELECT {cells} FROM ({source})"


def _split(path: Path, most_bytes: int) -> None:
    """Cut a file that is too large into parts, each with the header. No cell of ours holds a line break."""
    if path.stat().st_size <= most_bytes:
        return
    with path.open("rb") as whole:
        header, rest = whole.readline(), b""
        for part in count(1):
            block = rest + whole.read(most_bytes - len(header) - len(rest))
            if not (end := block.rfind(b"\n") + 1):
                break
            with path.with_suffix(f".part{part}.csv").open("wb") as file:
                file.writelines([header, memoryview(block)[:end]])
            rest = block[end:]
    path.unlink()
