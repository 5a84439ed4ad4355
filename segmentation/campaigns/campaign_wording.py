"""The sentences about campaign lists and the holdout, shared by the page and the command line."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segmentation.campaigns import destinations, holdout
from segmentation.campaigns.campaign import LISTED, NO_CONSENT, OUTCOMES, Campaign
from segmentation.campaigns.destinations import TOOLS, Tool
from segmentation.common.formatting import count, listed

HEADINGS = ("Listed", "No consent", "Holdout", "No address", "Duplicate")
_WHY = ("without consent", "in the holdout", "with no usable address", "with a duplicate address")
NO_CONSENT_COLUMN = (
    "The file has no consent column, so nobody is left out for lack of it. Check that you may contact these customers."
)
CONSENT = (
    "Only those whose latest answer is yes are listed. An address is left out when anyone who shares it "
    "refused or is held out."
)


@dataclass(frozen=True, eq=False)
class Reach:
    """The counts behind the sentences, for every segment. Small enough to keep, unlike the campaign's addresses."""

    tally: NDArray[np.intp]
    unread_phones: NDArray[np.intp]

    @classmethod
    def of(cls, campaign: Campaign, tool: Tool) -> "Reach":
        result = campaign.result
        destinations.check_columns(result, tool)
        unread = np.zeros(len(result.labels), bool)
        if tool.for_ads and "phone" in result.data.table:
            given = result.data.table["phone"].notna().to_numpy()
            unread = given & (campaign.outcomes(True) != NO_CONSENT) & campaign.addresses["phone"].isna().to_numpy()
        return cls(campaign.tally(tool.for_ads), np.bincount(result.labels[unread], minlength=result.k))

    def totals(self, positions: Sequence[int]) -> list[int]:
        return self.tally[list(positions)].sum(axis=0).tolist()

    def sentence(self, tool: Tool, positions: Sequence[int]) -> str:
        totals = self.totals(positions)
        return f"{totals[LISTED]:,} of {count(sum(totals), 'customer')} can go to {tool.title}."

    def left_out(self, positions: Sequence[int]) -> str | None:
        reasons = [f"{n:,} {why}" for n, why in zip(self.totals(positions)[1:], _WHY, strict=True) if n]
        return f"Left out: {listed(reasons)}." if reasons else None

    def phone_caution(self, positions: Sequence[int]) -> str | None:
        if not (unread := int(self.unread_phones[list(positions)].sum())):
            return None
        return (
            f"{count(unread, 'phone number')} could not be read. "
            "For those with no country code, set a default country for phone numbers."
        )


def group_sizes(campaign: Campaign) -> NDArray[np.intp]:
    """For each segment, how many of those who can be reached are held out, and how many are not."""
    labels, k = campaign.result.labels, campaign.result.k
    groups = (campaign.held, ~campaign.held)
    return np.column_stack([np.bincount(labels[group & campaign.reachable], minlength=k)[:k] for group in groups])


def points(held: int, contacted: int) -> str | None:
    """
    >>> points(1000, 9000), points(100, 900), points(3, 27)
    ('4.7 points', '15 points', None)
    """
    if (gap := holdout.detectable(held, contacted)) is None:
        return None
    return f"{math.ceil(gap * 100) if gap >= 0.1 else math.ceil(gap * 1000) / 10:g} points"


def holdout_sentence(sizes: NDArray[np.intp], positions: Sequence[int]) -> str:
    held, contacted = sizes[list(positions)].sum(axis=0).tolist()
    start = f"Of those who can be reached, {held:,} {'is' if held == 1 else 'are'} held out against {contacted:,}."
    if not (gap := points(held, contacted)):
        return f"{start} That is too few to detect an effect."
    return f"{start} That can detect a change of about {gap} in the percentage who order (80% power, 95% confidence)."


def lines(campaign: Campaign, export: Sequence[str]) -> list[str]:
    """What the command line says about the lists that it wrote."""
    said: list[str | None] = []
    reaches = {TOOLS[key]: Reach.of(campaign, TOOLS[key]) for key in export if key in TOOLS}
    for tool, reach in reaches.items():
        said.append(f"{reach.sentence(tool, campaign.positions)} {reach.left_out(campaign.positions) or ''}".strip())
    said += dict.fromkeys(reach.phone_caution(campaign.positions) for reach in reaches.values())
    if reaches and not campaign.has_consent:
        said.append(NO_CONSENT_COLUMN)
    if campaign.percent:
        said.append(holdout_sentence(group_sizes(campaign), campaign.positions))
    return list(filter(None, said))


def summary(campaign: Campaign, export: Sequence[str]) -> dict[str, Any]:
    """The same for `summary.json`. Empty when no list and no holdout was asked for."""
    lists = {
        key: dict(zip(OUTCOMES, Reach.of(campaign, TOOLS[key]).totals(campaign.positions), strict=True))
        for key in export
        if key in TOOLS
    }
    if not lists and not campaign.percent:
        return {}
    content = {
        "segments": [campaign.result.model.names[position] for position in campaign.positions],
        "holdout_percent": campaign.percent,
        "lists": lists,
        "notes": lines(campaign, export),
    }
    return {"campaign": content}
