"""The sentences about a campaign's lists, shared by the page and the command line."""

from typing import Any

import numpy as np

from segmentation.campaigns import holdout_size
from segmentation.campaigns.address_book import LISTED, NO_CONSENT, OUTCOMES
from segmentation.campaigns.audiences import Audience, Rows
from segmentation.campaigns.campaign import Campaign
from segmentation.campaigns.tools import TOOLS, Tool
from segmentation.common.formatting import count, listed, money, quoted
from segmentation.shop.conditions import sentence
from segmentation.shop.customers import Customers
from segmentation.shop.features import MONETARY

_WHY = ("without consent", "in the holdout of {:g}%", "with no usable address", "with a duplicate address")
_SMALL_FOR_META = 100
NO_CONSENT_COLUMN = (
    "The file has no consent column, so nobody is left out for lack of it. Check that you may contact these customers."
)
_AD_CONSENT = (
    "For people in the European Economic Area, Google needs consent to advertising, which consent to e-mail is not. "
    "Check that you have it."
)


def reach(campaign: Campaign, tool: Tool) -> str:
    totals = campaign.tally(tool.way).sum(axis=0)
    if any(audience.top for audience in campaign.audiences):
        return f"{count(totals[LISTED], 'customer')} can go to {tool.title}."
    return f"{totals[LISTED]:,} of {count(totals.sum(), 'customer')} can go to {tool.title}."


def headline(campaign: Campaign, tool: Tool) -> str:
    data, rows = campaign.result.data, np.concatenate(campaign.listed(tool.way))
    if MONETARY not in data.features or not len(rows):
        return reach(campaign, tool)
    lately = f" in {count(data.lookback, 'day')}" if data.lookback else ""
    return f"{reach(campaign, tool)} They have spent {spent(data, rows)}{lately}."


def spent(data: Customers, rows: Rows) -> str:
    return money(np.nansum(data.table[MONETARY].to_numpy()[rows]), data.currency, short=True)


def described(audience: Audience, currency: str | None) -> str:
    best = f", the best {audience.top:,}" if audience.top else ""
    return f"{sentence(audience.condition, currency)}{best}."


def left_out(campaign: Campaign, tool: Tool) -> str:
    totals = campaign.tally(tool.way).sum(axis=0)
    reasons = [f"{n:,} {why.format(campaign.percent)}" for n, why in zip(totals[1:], _WHY, strict=True) if n]
    return f"Left out: {listed(reasons)}." if reasons else ""


def cautions(campaign: Campaign, key: str) -> list[str]:
    """What to know before sending these lists."""
    tool, table, said = TOOLS[key], campaign.result.data.table, []
    if tool.way == "ads" and "phone" in table:
        unread = table["phone"].notna().to_numpy() & (campaign.book.phones(campaign.phone_country) < 0)
        if size := int((unread & campaign.included & (campaign.outcomes["ads"] != NO_CONSENT)).sum()):
            said.append(
                f"{count(size, 'phone number')} could not be read. "
                "For those with no country code, set a default country for phone numbers."
            )
    if not campaign.has_consent:
        said.append(NO_CONSENT_COLUMN)
    sizes = list(zip(campaign.audiences, campaign.tally(tool.way)[:, LISTED], strict=True))
    for audience, size in sizes:
        said += audience.notes
        if not len(audience.rows):
            said.append(f"No customer is in {quoted(audience.name)}, so its list is empty.")
        elif audience.top and size < audience.top:
            said.append(f"{quoted(audience.name)} has only {size:,} who can be listed, not {audience.top:,}.")
    if key == "meta" and (small := [quoted(each.name) for each, size in sizes if 0 < size < _SMALL_FOR_META]):
        said.append(f"Meta advises against lists of under {_SMALL_FOR_META} people, such as {listed(small)}.")
    return said + [_AD_CONSENT] * (key == "google")


def overlap(campaign: Campaign) -> str:
    seen, twice = (np.zeros(len(campaign.held), bool) for _ in range(2))
    for audience, own in zip(campaign.audiences, campaign.considered, strict=True):
        twice[audience.rows] |= seen[audience.rows]
        seen[max(own.values(), key=len)] = True
    if not (size := int(twice.sum())):
        return ""
    return f"{count(size, 'customer')} in several audiences {'counts' if size == 1 else 'count'} in the first only."


def summary(campaign: Campaign, days: int = holdout_size.USUAL_DAYS) -> dict[str, Any]:
    """For `summary.json` and the command line. Empty when no list, audience or holdout was asked for."""
    unsent = [] if campaign.tools else [each for each in campaign.audiences if not each.is_segment]
    if not (campaign.tools or campaign.percent or unsent):
        return {}
    tools = {key: TOOLS[key] for key in campaign.tools}
    notes = [f"{reach(campaign, tool)} {left_out(campaign, tool)}".strip() for tool in tools.values()]
    notes += [*(caution for key in tools for caution in cautions(campaign, key)), overlap(campaign)]
    if unsent:
        sizes = listed([f"{quoted(each.name)} ({count(len(each.rows), 'customer')})" for each in unsent])
        notes += [note for each in unsent for note in each.notes]
        notes.append(f"No list was written for {sizes}. For one, export to {listed(list(TOOLS), 'or', most=9)}.")
    if campaign.percent:
        advice = holdout_size.advice(campaign, days)
        notes.append(f"{advice.verdict} {advice.explanation}".strip())
    content = {
        "name": campaign.name,
        "segments": [campaign.result.model.names[position] for position in campaign.positions],
        "audiences": {audience.name: len(audience.rows) for audience in campaign.audiences},
        "holdout_percent": campaign.percent,
        "lists": {
            key: dict(zip(OUTCOMES, campaign.tally(tool.way).sum(axis=0).tolist(), strict=True))
            for key, tool in tools.items()
        },
        "notes": list(dict.fromkeys(filter(None, notes))),
    }
    return {"campaign": content}
