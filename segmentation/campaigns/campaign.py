"""Who goes on each list of a campaign, and why each of the others does not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation.analyses.customers.facts import Facts
from segmentation.campaigns import holdout, places
from segmentation.campaigns.address_book import HOLDOUT, LISTED, OUTCOMES, AddressBook, Mask, Way
from segmentation.campaigns.audiences import Audience, Members, Rows, members, tidy_name
from segmentation.campaigns.tools import TOOLS, check_columns
from segmentation.segments.fitting import Segmentation
from segmentation.shop.conditions import compare
from segmentation.shop.ids import positions


@dataclass(frozen=True, eq=False)
class Campaign:
    """Each mask has a value for every row of `result.data.table`."""

    result: Segmentation
    audiences: tuple[Members, ...]
    """A customer who is in several goes on the list of the first."""
    positions: tuple[int, ...]
    """The segments that were chosen."""
    name: str
    percent: float | None = None
    phone_country: str | None = None
    tools: tuple[str, ...] = ()
    """The keys in `TOOLS` of the lists that are made."""

    @classmethod
    def of(
        cls,
        result: Segmentation,
        segments: Sequence[str] | None = None,
        percent: float | None = None,
        phone_country: str | None = None,
        *,
        audiences: Sequence[Audience] = (),
        name: str | None = None,
        tools: Sequence[str] = (),
        facts: Facts | None = None,
    ) -> "Campaign":
        """With no `audiences`, each of the `segments` is one. With both, the audiences keep to those segments."""
        holdout.check_percent(percent)
        names = [segments] if isinstance(segments, str) else segments or result.model.names
        positions = tuple(sorted(set(map(result.model.position, names))))
        names = [result.model.names[position] for position in positions]
        if audiences:
            facts = facts or Facts(result)
            if segments:
                within = compare("segment", "in", *names)
                audiences = [replace(each, condition=each.condition & within) for each in audiences]
            lists = [members(audience, facts) for audience in audiences]
        else:
            lists = [
                Members(each, np.flatnonzero(result.labels == i), is_segment=True)
                for i, each in zip(positions, names, strict=True)
            ]
        country = places.known_country(phone_country) if phone_country else None
        name = usual_name(result) if name is None else tidy_name(name, "A campaign")
        return cls(result, tuple(lists), positions, name, percent or None, country).for_tools(tools)

    def for_tools(self, keys: Sequence[str]) -> "Campaign":
        """The same campaign, with lists for these tools. A key that is not a tool's is passed over."""
        tools = tuple(key for key in dict.fromkeys(keys) if key in TOOLS)
        for key in tools:
            check_columns(self.result, TOOLS[key])
        return replace(self, tools=tools)

    @property
    def has_consent(self) -> bool:
        return "consent" in self.result.data.table

    @property
    def book(self) -> AddressBook:
        return AddressBook.of(self.result.data)

    @cached_property
    def held(self) -> Mask:
        """Drawn from all customers, so that it is the same for any audience."""
        if not self.percent:
            return np.zeros(len(self.result.labels), bool)
        return holdout.draw(self.result, self.name, self.percent)

    @cached_property
    def customers(self) -> pd.DataFrame:
        return self.with_holdout(self.result.customers)

    def with_holdout(self, some: pd.DataFrame) -> pd.DataFrame:
        """Any list of customers, with a column for the holdout if there is one."""
        if not self.percent:
            return some
        held = positions(some["customer_id"], self.result.data.table["customer_id"][self.held]) >= 0
        return some.assign(holdout=holdout.column(held))

    @cached_property
    def ways(self) -> tuple[Way, ...]:
        """With no list for a tool, whoever has consent and any of the file's addresses can be reached."""
        addressed = {"email", "phone"} & set(self.result.data.table)
        return tuple(dict.fromkeys(TOOLS[key].way for key in self.tools)) or ("ads" if addressed else "id",)

    @cached_property
    def outcomes(self) -> dict[Way, NDArray[np.int8]]:
        """What would become of each customer in an audience. Only those who would be listed count as held out."""
        before = {way: self.book.outcomes(way, self.result.labels, self.phone_country) for way in self.ways}
        return {way: np.where(self.held & (each == LISTED), np.int8(HOLDOUT), each) for way, each in before.items()}

    @cached_property
    def considered(self) -> list[dict[Way, Rows]]:
        """Each audience's customers who are in no earlier one. With a top, those down to the last who is listed."""
        free, found = np.ones(len(self.result.labels), bool), []
        for audience in self.audiences:
            rows = audience.rows[free[audience.rows]]
            own = dict.fromkeys(self.ways, rows)
            for way in self.ways if audience.top else ():
                listed = np.flatnonzero(self.outcomes[way][rows] == LISTED)[: audience.top]
                own[way] = rows[: listed[-1] + 1] if len(listed) == audience.top else rows
            free[max(own.values(), key=len)] = False
            found.append(own)
        return found

    def listed(self, way: Way) -> list[Rows]:
        """Each audience's list."""
        return [own[way][self.outcomes[way][own[way]] == LISTED] for own in self.considered]

    def tally(self, way: Way) -> NDArray[np.intp]:
        """A row for each audience, and a column for each of `OUTCOMES`."""
        return np.array([np.bincount(self.outcomes[way][own[way]], minlength=len(OUTCOMES)) for own in self.considered])

    @cached_property
    def included(self) -> Mask:
        """The campaign's customers."""
        return self._who(range(len(OUTCOMES)))

    @cached_property
    def reachable(self) -> Mask:
        """Those who are on a list that is made, or would be if they were not held out."""
        return self._who([LISTED, HOLDOUT])

    @cached_property
    def groups(self) -> pd.DataFrame:
        """The content of `holdout.csv`. Only those who can be reached are to be compared."""
        groups = self.result.customers[["customer_id", "segment"]].assign(
            group=holdout.column(self.held, holdout.GROUPS), reachable=holdout.column(self.reachable)
        )
        return groups[self.included]

    def _who(self, outcomes: Sequence[int]) -> Mask:
        found = np.zeros(len(self.result.labels), bool)
        for own in self.considered:
            for way, rows in own.items():
                found[rows] |= np.isin(self.outcomes[way][rows], outcomes)
        return found


def usual_name(result: Segmentation) -> str:
    """It changes with the data, so that next month other people are held out."""
    if result.data.as_of:
        return f"Campaign {result.data.as_of}"
    figures = result.data.table[list(result.data.features)].round(2)
    return f"Campaign {int(pd.util.hash_pandas_object(figures, index=False).sum()) % 16**6:06X}"
