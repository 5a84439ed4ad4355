"""Reads a `holdout.csv` back, as it was written or as a spreadsheet saved it."""

from collections.abc import Sequence

import pandas as pd

from segmentation.campaigns.holdout import GROUPS
from segmentation.common.formatting import listed, quoted
from segmentation.errors import SegmentationError
from segmentation.intake.files.opening import Data
from segmentation.intake.own_lists import read_list

_USE_OURS = "Use the holdout.csv that came with the campaign's lists."
_ALLOWED = {"group": GROUPS, "reachable": ("yes", "no")}
_USUAL = {"segment": "", "reachable": "yes"}


def read_people(holdout: Data, segments: Sequence[str] = ()) -> pd.DataFrame:
    """Those to compare, in the form of `Record.people`. `segments` keeps only those that the campaign went to."""
    title, table = read_list(holdout, "group", ("segment", "reachable"), _USE_OURS)
    name = quoted(title)
    table = table.fillna("").assign(**{column: usual for column, usual in _USUAL.items() if column not in table})
    for column, allowed in _ALLOWED.items():
        table[column] = table[column].str.lower()
        if len(odd := table[column][~table[column].isin(allowed)]):
            raise SegmentationError(
                f"In {name}, {quoted(column)} must be {' or '.join(allowed)}, not {quoted(odd.iloc[0])}. {_USE_OURS}"
            )
    found = {each.casefold(): each for each in table["segment"].unique()}
    if unknown := [quoted(each) for each in segments if each.casefold() not in found]:
        raise SegmentationError(f"{name} has no segment {unknown[0]}. It has {listed([*map(quoted, found.values())])}.")
    wanted = [found[each.casefold()] for each in segments] or list(found.values())
    table = table[(table["reachable"] == "yes") & table["segment"].isin(wanted)]
    if not (table["group"] == GROUPS[0]).any():
        raise SegmentationError(f"Nobody in {name} was sent the campaign, so there is nothing to measure.")
    return pd.DataFrame({"customer_id": table["id"], "segment": table["segment"], "held": table["group"] == GROUPS[1]})
