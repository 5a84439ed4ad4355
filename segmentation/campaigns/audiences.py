"""Whom a campaign is for: a name and a condition, which is worked out again on each export."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from segmentation.analyses.customers.facts import ANY_DETAIL, Facts
from segmentation.analyses.forecast.section import tested_for
from segmentation.analyses.moves.migration import PREVIOUS
from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.shop.choices import CONTACT_ROLES
from segmentation.shop.conditions import EVERYONE, Condition, Group, compare, parse
from segmentation.shop.features import CHANCE, EXPECTED_SPEND, MONETARY, RECENCY

Rows = NDArray[np.intp]
LONGEST_NAME = 60
_UNPROVEN = (
    "The forecast has not shown that it can tell who will buy in this shop, so a list that is picked by it may be no "
    "better than chance. Pick by spend or by recency instead."
)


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
    """On values in its condition that nobody has, and on a forecast that cannot be relied on."""
    is_segment: bool = False


def tidy_name(name: str, of: str) -> str:
    name = " ".join("".join(each if each.isprintable() else " " for each in name or "").split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise SegmentationError(f"{of} needs a name of 1 to {LONGEST_NAME} characters.")
    return name


def members(audience: Audience, facts: Facts) -> Members:
    try:
        notes, rows = facts.check(audience.condition), facts.rows(audience.condition)
        by = facts.name(audience.by) if audience.by else usual_ranking(facts)
        asked = {by, *facts.named(audience.condition).columns}
        if asked & {CHANCE, EXPECTED_SPEND} and facts.result.can_forecast and not trusts_forecast(facts):
            notes.append(_UNPROVEN)
        if audience.top:
            if facts.kinds[by] != "number":
                raise SegmentationError(f"{quoted(by)} is not a number, so it cannot say who is best. Pick another.")
            values = facts.column(by).to_numpy(float, na_value=np.nan)[rows]
            rows = rows[np.argsort(values if by == RECENCY else -values, kind="stable")]
    except SegmentationError as error:
        raise SegmentationError(f"In the audience {quoted(audience.name)}: {error}") from None
    return Members(audience.name, rows, audience.top, tuple(notes))


def usual_ranking(facts: Facts) -> str:
    return MONETARY if MONETARY in facts.kinds else facts.result.model.features[0]


def trusts_forecast(facts: Facts) -> bool:
    tested = tested_for(facts.result) if facts.result.can_forecast else ""
    return not isinstance(tested, str) and tested.has_signal


def of_group(group: Group) -> Audience:
    """Its name may reach a slide, so it is not taken from a title that could name a customer."""
    personal = {"customer_id", ANY_DETAIL, *CONTACT_ROLES} - {"country", "consent"}
    title = "" if personal & set(group.condition.columns) else group.title
    return Audience(textwrap.shorten(title, LONGEST_NAME, placeholder="") or "Chosen customers", group.condition)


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
    return replace(audience, condition=audience.condition.renamed("segment", segments).renamed(PREVIOUS, segments))
