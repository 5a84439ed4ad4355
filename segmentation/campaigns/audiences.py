"""Whom a campaign is for: a name and a condition, which is worked out again on each export."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from segmentation.analyses.customers.facts import Facts
from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.shop.conditions import EVERYONE, Condition, compare, parse
from segmentation.shop.features import MONETARY, RECENCY

Rows = NDArray[np.intp]
LONGEST_NAME = 60


@dataclass(frozen=True)
class Audience:
    """With `top`, its list has that many people, after consent and the holdout: the best by the column `by`."""

    name: str
    condition: Condition = EVERYONE
    top: int | None = None
    by: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", tidy_name(self.name, "An audience"))
        object.__setattr__(self, "condition", parse(self.condition))
        if self.top is not None and (self.top < 1 or self.top != int(self.top)):
            raise SegmentationError(f"The best how many? Give a whole number from 1 up, not {self.top}.")
        if self.by and not self.top:
            raise SegmentationError(f"The best how many by {quoted(self.by)}? Give a number as the top, such as 500.")


@dataclass(frozen=True, eq=False)
class Members:
    """An audience on one export."""

    name: str
    rows: Rows
    """Positions in the table of customers. With `top`, the best come first."""
    top: int | None = None
    notes: tuple[str, ...] = ()
    """On values in its condition that nobody has."""


def tidy_name(name: str, of: str) -> str:
    name = " ".join("".join(each if each.isprintable() else " " for each in name or "").split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise SegmentationError(f"{of} needs a name of 1 to {LONGEST_NAME} characters.")
    return name


def members(audience: Audience, facts: Facts) -> Members:
    try:
        notes, rows = facts.check(audience.condition), facts.rows(audience.condition)
        if audience.top:
            by = facts.name(audience.by) if audience.by else usual_ranking(facts)
            if facts.kinds[by] != "number":
                raise SegmentationError(f"{quoted(by)} is not a number, so it cannot say who is best. Pick another.")
            values = facts.column(by).to_numpy(float, na_value=np.nan)[rows]
            rows = rows[np.argsort(values if by == RECENCY else -values, kind="stable")]
    except SegmentationError as error:
        raise SegmentationError(f"In the audience {quoted(audience.name)}: {error}") from None
    return Members(audience.name, rows, audience.top, tuple(notes))


def usual_ranking(facts: Facts) -> str:
    return MONETARY if MONETARY in facts.kinds else facts.result.model.features[0]


def of_segment(name: str) -> Audience:
    return Audience(name, compare("segment", "in", name))


def from_keywords(
    audiences: Mapping[str, Condition | str] | Sequence[Audience] | None, top: int | None, by: str | None
) -> tuple[Audience, ...]:
    """`top` and `by` hold for each audience. With no audience, they pick the best of everyone."""
    if isinstance(audiences, Mapping):
        audiences = [Audience(name, parse(condition)) for name, condition in audiences.items()]
    if top is not None or by:
        audiences = [replace(each, top=top, by=by) for each in audiences or [Audience(f"Best {top}")]]
    check_names(audiences or ())
    return tuple(audiences or ())


def check_names(audiences: Sequence[Audience]) -> None:
    names = [audience.name.casefold() for audience in audiences]
    if twice := next((each.name for each in audiences if names.count(each.name.casefold()) > 1), None):
        raise SegmentationError(f"Two audiences are called {quoted(twice)}. Give each its own name.")


def renamed(audience: Audience, segments: Mapping[str, str]) -> Audience:
    """The same people, after segments have been given new names."""
    names = {old.casefold(): new for old, new in segments.items()}

    def follow(comparison: Condition) -> Condition:
        if comparison.column.casefold() not in ("segment", "previous_segment") or comparison.test != "in":
            return comparison
        return replace(comparison, values=tuple(names.get(str(each).casefold(), each) for each in comparison.values))

    return replace(audience, condition=audience.condition.map(follow))
