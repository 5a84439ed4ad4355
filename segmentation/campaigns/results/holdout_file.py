"""Reads a `holdout.csv` back, as it was written or as a spreadsheet saved it."""

from collections.abc import Sequence

import pandas as pd

from segmentation.campaigns.holdout import GROUPS
from segmentation.common.formatting import listed, quoted
from segmentation.errors import SegmentationError
from segmentation.intake.files.opening import Data, read
from segmentation.intake.identity import customer_sql
from segmentation.intake.values.cells import ParsedCells
from segmentation.shop.choices import Choices

_USE_OURS = "Use the holdout.csv that came with the campaign's lists."
_ALLOWED = {"group": GROUPS, "reachable": ("yes", "no")}


def read_people(holdout: Data, segments: Sequence[str] = ()) -> pd.DataFrame:
    """Those to compare, in the form of `Record.people`. `segments` keeps only those that the campaign went to."""
    text = read(holdout)
    name, headers = quoted(text.parts[0].name), {header.lower(): header for header in text.headers}
    if missing := [quoted(column) for column in ("customer_id", "group") if column not in headers]:
        raise SegmentationError(f"{name} has no column {listed(missing, 'or')}. {_USE_OURS}")
    choices = Choices(columns={"customer": (headers["customer_id"],)})
    there = [column for column in ("segment", *_ALLOWED) if column in headers]
    cells = ParsedCells(text, choices, [headers[column] for column in ("customer_id", *there)], [])
    others = ", ".join(f"""COALESCE({cells.text(headers[column])}, '') AS "{column}\"""" for column in there)
    table = cells.database.frame(f"SELECT {customer_sql(choices, cells)} AS id, {others} FROM cells WHERE id NOTNULL")
    table = table.assign(
        **{column: usual for column, usual in (("segment", ""), ("reachable", "yes")) if column not in there}
    )
    for column, allowed in _ALLOWED.items():
        table[column] = table[column].str.lower()
        if len(odd := table[column][~table[column].isin(allowed)]):
            raise SegmentationError(
                f"In {name}, {quoted(column)} must be {' or '.join(allowed)}, not {quoted(odd.iloc[0])}. {_USE_OURS}"
            )
    if len(twice := table["id"][table["id"].duplicated()]):
        raise SegmentationError(f"{name} lists {quoted(twice.iloc[0])} more than once. {_USE_OURS}")
    found = {each.casefold(): each for each in table["segment"].unique()}
    if unknown := [quoted(each) for each in segments if each.casefold() not in found]:
        raise SegmentationError(f"{name} has no segment {unknown[0]}. It has {listed([*map(quoted, found.values())])}.")
    wanted = [found[each.casefold()] for each in segments] or list(found.values())
    table = table[(table["reachable"] == "yes") & table["segment"].isin(wanted)]
    if not (table["group"] == GROUPS[0]).any():
        raise SegmentationError(f"Nobody in {name} was sent the campaign, so there is nothing to measure.")
    return pd.DataFrame({"customer_id": table["id"], "segment": table["segment"], "held": table["group"] == GROUPS[1]})
