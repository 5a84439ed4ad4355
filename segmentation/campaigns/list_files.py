"""Writes a campaign's lists, and the file that says who was held out."""

from itertools import count
from pathlib import Path

import pandas as pd

from segmentation.campaigns import alphabet
from segmentation.campaigns.addresses import addresses
from segmentation.campaigns.audiences import Rows
from segmentation.campaigns.campaign import Campaign
from segmentation.campaigns.tools import FIGURES, TOOLS, Tool
from segmentation.common import progress
from segmentation.common.database import Database, literal, name
from segmentation.errors import Question, SegmentationError
from segmentation.shop import csv_files

HOLDOUT_FILE = "holdout.csv"


def write_lists(campaign: Campaign, key: str, folder: Path) -> None:
    """A file for each audience, in a folder named after the tool."""
    tool = TOOLS[key]
    lists = campaign.listed(tool.way)
    if not any(map(len, lists)):
        notes = "".join(f"{note} " for audience in campaign.audiences for note in audience.notes)
        why = (
            "none has both consent and a usable address. Check which columns hold them"
            if campaign.included.any()
            else f"no customer is in them. {notes}Check their conditions"
        )
        raise SegmentationError(
            f"Nobody in the chosen audiences can go to {tool.title}: {why}, or choose other customers."
        )
    if doubt := alphabet.doubt(campaign, tool):
        raise Question(doubt)
    (folder / key).mkdir(parents=True, exist_ok=True)
    for done, (title, rows) in enumerate(zip(file_names(campaign), lists, strict=True)):
        progress.step(f"Writing the lists for {tool.title}", 0.55 + 0.45 * done / len(lists))
        database, query = _query(campaign, tool, campaign.audiences[done].name, rows)
        path = folder / key / title
        if tool.most_bytes:
            database.run(f"COPY ({query}) TO {literal(str(path.resolve()))} (FORMAT csv, HEADER, COMPRESSION 'none')")
            _split(path, tool.most_bytes)
        else:
            csv_files.write_csv(database.frame(query), path)


def write_holdout(campaign: Campaign, folder: Path) -> None:
    if campaign.percent:
        csv_files.write_csv(campaign.groups, folder / HOLDOUT_FILE)


def file_names(campaign: Campaign) -> list[str]:
    return [f"{title}.csv" for title in csv_files.file_names([each.name for each in campaign.audiences])]


def first_lines(campaign: Campaign, tool: Tool, position: int, most: int = 3) -> pd.DataFrame:
    """The top of one audience's file, as text."""
    rows = campaign.listed(tool.way)[position][:most]
    database, query = _query(campaign, tool, campaign.audiences[position].name, rows)
    return database.frame(f"SELECT CAST(COLUMNS(*) AS VARCHAR) FROM ({query})").fillna("")


def _query(campaign: Campaign, tool: Tool, audience: str, rows: Rows) -> tuple[Database, str]:
    """A database that holds one list's customers, and the SQL for their file."""
    data, customers, by_phone = campaign.result.data, campaign.result.customers, tool.way == "ads"
    table = data.table.iloc[rows].reset_index(drop=True)
    listed = addresses(table if by_phone else table.drop(columns="phone", errors="ignore"), campaign.phone_country)
    listed = listed.assign(
        customer_id=table["customer_id"],
        segment=customers["segment"].array[rows],
        country_as_written=table.get("country", listed["country"]),
        barred=campaign.book.barred_phones(campaign.phone_country, campaign.held)[rows] if by_phone else True,
        **{column: customers[column].array[rows] for column in FIGURES if column in customers},
    )
    cells = ", ".join(f"{sql} AS {name(title)}" for title, sql in tool.columns(campaign.result, audience).items())
    source = "SELECT * REPLACE (CASE WHEN NOT barred THEN phone END AS phone) FROM listed"
    return Database(listed=listed), f"SELECT {cells} FROM ({source})"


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
