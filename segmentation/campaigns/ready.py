"""Audiences that most shops want, offered where the data has people for them."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from segmentation.analyses.customers.facts import Facts
from segmentation.analyses.forecast.section import LATE
from segmentation.analyses.moves.migration import PREVIOUS
from segmentation.analyses.retention import section as retention
from segmentation.campaigns.audiences import LONGEST_NAME, Audience, of_group, trusts_forecast
from segmentation.common.formatting import about
from segmentation.errors import SegmentationError
from segmentation.shop.conditions import compare
from segmentation.shop.features import EXPECTED_SPEND, MONETARY, RECENCY

_BEST, _LAPSED_DAYS = 500, 180


def ready_audiences(facts: Facts) -> list[Audience]:
    found = []
    for audience in _candidates(facts):
        with suppress(SegmentationError):  # it asks for something that this data cannot say
            found += [audience] * (facts.count(audience.condition) > (audience.top or 0))
    return found


def _candidates(facts: Facts) -> Iterator[Audience]:
    result = facts.result
    if MONETARY not in result.data.features:
        return
    best = result.model.names[0]
    is_best, short = compare("segment", "in", best), best[: LONGEST_NAME - 20]
    yield Audience("Overdue VIPs" if best == "VIP" else f"Overdue in {short}", is_best & LATE.condition)
    yield of_group(LATE)
    with suppress(SegmentationError):
        yield from (of_group(each.group) for each in retention.section(result).actions)
    yield Audience(f"Slipped from {short}", compare(PREVIOUS, "in", best) & ~is_best)
    if (spend := np.nanquantile(result.data.table[MONETARY], 0.75)) > 0:
        big = compare(MONETARY, ">=", about(spend))
        yield Audience("Lapsed big spenders", big & compare(RECENCY, ">", _LAPSED_DAYS))
    by = EXPECTED_SPEND if EXPECTED_SPEND in facts.kinds and trusts_forecast(facts) else MONETARY
    yield Audience(f"Best {_BEST} by {'spend' if by == MONETARY else 'expected spend'}", top=_BEST, by=by)
