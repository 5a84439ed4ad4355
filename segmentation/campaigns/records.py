"""A campaign as it was sent: who was listed, and who was held out. A record never changes."""

import base64
import hashlib
import json
import math
import zlib
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

import pandas as pd

from segmentation.campaigns.audiences import tidy_name
from segmentation.campaigns.campaign import Campaign
from segmentation.campaigns.holdout_size import USUAL_DAYS
from segmentation.common import formatting
from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError

MOST_DAYS = 730
_MOST_BYTES = 10**9


@dataclass(frozen=True)
class Record:
    name: str
    sent: date
    packed: str = field(repr=False)
    """`people`, compressed, so that a project with a million of them is still quick to save."""
    days: int = USUAL_DAYS
    """How long orders count towards the result. The send date is the first of these days."""
    cost: float | None = None
    audiences: tuple[str, ...] = ()
    fingerprint: str = ""
    """Of the data, the audiences and the holdout that its lists were made from. Records are compared by it."""
    invented: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", tidy_name(self.name, "A campaign"))
        check_terms(self.sent, self.days, self.cost)

    @property
    def last_day(self) -> date:
        return self.sent + timedelta(self.days - 1)

    def people(self) -> pd.DataFrame:
        """`customer_id`, the `segment` that each was in, and whether they were `held` out."""
        try:
            groups = json.loads(zlib.decompressobj().decompress(base64.b64decode(self.packed), _MOST_BYTES))
            parts = [
                pd.DataFrame({"customer_id": pd.array(ids, "str"), "segment": str(segment), "held": bool(held)})
                for segment, held, ids in groups
            ]
            return pd.concat(parts, ignore_index=True)
        except (ValueError, TypeError, RecursionError, zlib.error):
            raise SegmentationError(
                f"The record of {quoted(self.name)} is damaged. Measure it from its holdout.csv."
            ) from None


def pack(people: pd.DataFrame) -> str:
    by_group = people.groupby(["segment", "held"], observed=True)["customer_id"]
    groups = [(segment, bool(held), ids.tolist()) for (segment, held), ids in by_group]
    return base64.b64encode(zlib.compress(json.dumps(groups).encode(), 3)).decode()


def check_terms(sent: date | None, days: int, cost: float | None) -> None:
    if not 1 <= days <= MOST_DAYS or days != int(days):
        raise SegmentationError(f"A campaign is measured over 1 to {MOST_DAYS} whole days, not {days}.")
    if cost is not None and not (math.isfinite(cost) and cost >= 0):
        raise SegmentationError(f"The cost is what the whole campaign cost: 0 or more, not {cost:g}.")
    if sent and not 1900 < sent.year < 2200:
        raise SegmentationError(f"The send date cannot be in the year {sent.year}. Check how it is written.")


def record_of(campaign: Campaign, sent: date, days: int = USUAL_DAYS, cost: float | None = None) -> Record:
    data = campaign.result.data
    if "customer" not in data.choices.columns:
        raise SegmentationError("These customers have no ids, so a campaign to them cannot be recorded or measured.")
    if (known := data.newest_order) and sent < known:
        raise SegmentationError(
            f"The lists are made from orders up to {formatting.day(known)}, so they cannot have been sent on "
            f"{formatting.day(sent)}. Pick that day or a later one."
        )
    people = campaign.result.customers[["customer_id", "segment"]].assign(held=campaign.held)[campaign.reachable]
    if people.empty:
        raise SegmentationError("Nobody is on these lists, so there is no campaign to record.")
    digest = hashlib.sha256(f"{data.as_of} {[each.top for each in campaign.audiences]}".encode())
    for values in (campaign.held, *(each.rows for each in campaign.audiences)):
        digest.update(values.tobytes())
    names = tuple(each.name for each in campaign.audiences)
    return Record(campaign.name, sent, pack(people), days, cost, names, digest.hexdigest()[:16])


def recorded(records: tuple[Record, ...], new: Record) -> tuple[Record, ...]:
    """The records with one more. The same campaign's list for a second tool leaves its record as it is."""
    if not (old := next((each for each in records if each.name.casefold() == new.name.casefold()), None)):
        return (*records, new)
    if old != replace(new, packed=old.packed):
        raise SegmentationError(
            f"{quoted(old.name)} is already recorded, as sent on {formatting.day(old.sent)}, and a record never "
            "changes. Give this campaign another name."
        )
    return records
