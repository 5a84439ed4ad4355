"""Customers who are kept out of a campaign, so that its effect can be measured."""

import math
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from segmentation.campaigns.address_book import LISTED, AddressBook, Mask
from segmentation.common.database import Database, literal
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation

MOST_PERCENT = 50
GROUPS = ("campaign", "holdout")
_latest: WeakKeyDictionary[Segmentation, tuple[tuple[str, float], Mask]] = WeakKeyDictionary()


def check_percent(percent: float | None) -> None:
    if percent and not 1 <= percent <= MOST_PERCENT:
        raise SegmentationError(
            f"The holdout is a percentage from 1 to {MOST_PERCENT}, not {percent:g}. For a tenth, give 10."
        )


def draw(result: Segmentation, campaign: str, percent: float) -> Mask:
    """Who is held out: that share of each segment. No tool, phone country or choice of audiences changes it.

    The lot is a hash of the campaign's name and the id, so it is the same in any row order and on any computer.
    """
    known = _latest.get(result)
    if not known or known[0] != (campaign, percent):
        known = _latest[result] = (campaign, percent), _draw(result, campaign, percent)
    return known[1]


def _draw(result: Segmentation, campaign: str, percent: float) -> Mask:
    book, labels = AddressBook.of(result.data), result.labels
    lot = f"CAST('0x' || sha256({literal(campaign + ' ')} || customer_id)[:15] AS BIGINT)"
    lots = Database(ids=result.data.table[["customer_id"]]).frame(f"SELECT {lot} AS lot FROM ids")["lot"].to_numpy()
    # The share is exact among those who can be e-mailed, and among those who may be reached in another way.
    kinds = np.select([book.outcomes("email", labels) == LISTED, book.agreed & ~book.has_email], [0, 1], 2)
    # One customer draws for each household.
    by_kind = np.argsort((kinds * (result.k + 1) + labels).astype(np.int8), kind="stable")
    draws = np.zeros(len(lots), bool)
    draws[by_kind[~pd.Index(book.households[by_kind]).duplicated()]] = True
    held = np.zeros(len(lots), bool)
    for position in range(result.k + 1):
        own, seen, taken = np.flatnonzero(draws & (labels == position)), 0, 0
        for kind in range(3):
            rows = own[kinds[own] == kind]
            seen += len(rows)
            if size := math.floor(seen * percent / 100 + 0.5) - taken:
                held[book.households[rows[np.argpartition(lots[rows], size - 1)[:size]]]] = True
                taken += size
    return held[book.households]


def column(held: Mask, names: tuple[str, str] = ("no", "yes")) -> pd.Categorical:
    return pd.Categorical.from_codes(held.astype(np.int8), names)
