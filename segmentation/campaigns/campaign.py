"""Who goes on a campaign list, and why each of the others does not."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation.campaigns import holdout, places
from segmentation.campaigns.addresses import addresses
from segmentation.common import progress
from segmentation.segments.fitting import Segmentation

Rows = NDArray[np.bool_]

OUTCOMES = ("listed", "no_consent", "holdout", "no_address", "duplicate")
"""A customer who is left out for several reasons counts under the first."""
LISTED, NO_CONSENT, HOLDOUT, NO_ADDRESS, DUPLICATE = range(len(OUTCOMES))


@dataclass(frozen=True, eq=False)
class Campaign:
    """Each mask has a value for every row of `result.data.table`."""

    result: Segmentation
    positions: tuple[int, ...]
    """The segments that get a list. They never change what happens to a customer."""
    percent: float | None = None
    phone_country: str | None = None
    _outcomes: dict[bool, NDArray[np.int8]] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(
        cls,
        result: Segmentation,
        segments: Sequence[str] | None = None,
        percent: float | None = None,
        phone_country: str | None = None,
    ) -> "Campaign":
        holdout.check_percent(percent)
        names = [segments] if isinstance(segments, str) else segments or result.model.names
        positions = tuple(sorted(set(map(result.model.position, names))))
        return cls(result, positions, percent or None, places.known_country(phone_country) if phone_country else None)

    @property
    def has_consent(self) -> bool:
        return "consent" in self.result.data.table

    @cached_property
    def addresses(self) -> pd.DataFrame:
        return addresses(self.result.data.table, self.phone_country)

    @cached_property
    def reachable(self) -> Rows:
        """Those who would be on a list if nobody were held out. A file with no addresses goes by consent alone."""
        if not {"email", "phone"} & set(self.result.data.table):
            return self._agreed
        return self._decide(True, np.zeros(len(self.result.labels), bool)) == LISTED

    @cached_property
    def held(self) -> Rows:
        if not self.percent:
            return np.zeros(len(self.result.labels), bool)
        # Whoever shares an address with a reachable customer shares their lot.
        followers = self._same_address(self.reachable, self._phones) & ~self.reachable
        drawn = holdout.draw(self.result, self.percent, self.reachable, ~self.reachable & ~followers)
        return drawn | (followers & self._same_address(drawn, self._phones))

    @cached_property
    def customers(self) -> pd.DataFrame:
        return self.with_holdout(self.result.customers)

    def with_holdout(self, some: pd.DataFrame) -> pd.DataFrame:
        """Any list of customers, with a column for the holdout if there is one."""
        if not self.percent:
            return some
        held = some["customer_id"].isin(self.result.data.table["customer_id"][self.held]).to_numpy()
        return some.assign(holdout=holdout.groups(held, ("no", "yes")))

    def outcomes(self, by_phone: bool) -> NDArray[np.int8]:
        """What becomes of each customer, in a tool that goes by e-mail address, or by phone number too."""
        if by_phone not in self._outcomes:
            self._outcomes[by_phone] = self._decide(by_phone, self.held)
        return self._outcomes[by_phone]

    def tally(self, by_phone: bool) -> NDArray[np.intp]:
        """A row for each segment, and a column for each of `OUTCOMES`."""
        cells = self.result.labels.astype(np.intp) * len(OUTCOMES) + self.outcomes(by_phone)
        return np.bincount(cells, minlength=(self.result.k + 1) * len(OUTCOMES)).reshape(-1, len(OUTCOMES))[:-1]

    @cached_property
    def barred_phones(self) -> Rows:
        """Numbers that go to no tool, because someone who has the same one refused or is held out."""
        return _shared_with(self._phones, self._refused | self.held)

    @cached_property
    def _agreed(self) -> Rows:
        return self._answered("yes") if self.has_consent else np.ones(len(self.result.labels), bool)

    @cached_property
    def _refused(self) -> Rows:
        if not self.has_consent:
            return np.zeros(len(self.result.labels), bool)
        refused, data = self._answered("no"), self.result.data
        if len(others := data.other_refusals()):
            theirs = addresses(others, self.phone_country)
            for way in ("mailbox", "phone"):
                refused = refused | self.addresses[way].isin(theirs[way].dropna()).to_numpy()
        return refused

    def _answered(self, answer: str) -> Rows:
        return self.result.data.table["consent"].isin([answer]).to_numpy()

    @cached_property
    def _mailboxes(self) -> NDArray[np.intp]:
        return pd.factorize(self.addresses["mailbox"])[0]

    @cached_property
    def _phones(self) -> NDArray[np.intp]:
        return pd.factorize(self.addresses["phone"])[0]

    def _same_address(self, group: Rows, phones: NDArray[np.intp]) -> Rows:
        mailboxes = self._mailboxes
        return group | np.where(mailboxes >= 0, _shared_with(mailboxes, group), _shared_with(phones, group))

    def _decide(self, by_phone: bool, held: Rows) -> NDArray[np.int8]:
        mailboxes, labels = self._mailboxes, self.result.labels
        phones = self._phones if by_phone else np.full(len(labels), -1)
        progress.step("Checking consent and duplicates", 0.5)
        by_mail = mailboxes >= 0
        outcomes = np.select(
            [
                ~self._agreed | self._same_address(self._refused, phones),
                self._same_address(held, phones),
                ~by_mail & (phones < 0),
            ],
            [NO_CONSENT, HOLDOUT, NO_ADDRESS],
            LISTED,
        ).astype(np.int8)
        outcomes[(outcomes == LISTED) & ~by_mail & _shared_with(phones, (outcomes == LISTED) & by_mail)] = DUPLICATE
        # An address stays with the best segment that has it, so that nobody gets two campaigns.
        rows = np.flatnonzero(outcomes == LISTED)
        rows = rows[np.argsort(labels[rows], kind="stable")]
        outcomes[rows[pd.Index(np.where(by_mail, mailboxes, -1 - phones)[rows]).duplicated()]] = DUPLICATE
        return outcomes


def _shared_with(codes: NDArray[np.intp], group: Rows) -> Rows:
    """Who has the same address as someone in the group. The code -1 is no address."""
    taken = np.zeros(len(codes) + 1, bool)
    taken[codes[group]] = True
    taken[-1] = False
    return taken[codes]
