"""Who can be reached in which way, and who is the same person. No audience and no holdout plays a part here."""

import threading
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation.campaigns.addresses import addresses, homes, phone_endings
from segmentation.common import progress
from segmentation.common.threads import shared_property
from segmentation.shop.customers import Customers

Mask = NDArray[np.bool_]
Codes = NDArray[np.intp]
"""A number for each different address, and -1 for none."""
Way = Literal["email", "ads", "post", "id"]
"""Ad platforms know people by their e-mail address, or else by their phone number."""

OUTCOMES = ("listed", "no_consent", "holdout", "no_address", "duplicate")
LISTED, NO_CONSENT, HOLDOUT, NO_ADDRESS, DUPLICATE = range(len(OUTCOMES))

_LARGEST_HOUSEHOLD = 6
"""A street address or phone number that more customers have is an office's, or a stand-in."""
_books: WeakKeyDictionary[Customers, "AddressBook"] = WeakKeyDictionary()
_opening: WeakKeyDictionary[Customers, threading.Lock] = WeakKeyDictionary()


class AddressBook:
    """Addresses are kept as numbers, which are small and quick to compare.

    Its rows are the customers, followed by those who refused marketing and are not among them.
    """

    def __init__(self, data: Customers) -> None:
        self._size, self._parts = len(data.table), [data.table]
        self._agreed, self._refused = np.ones(self._size, bool), np.zeros(self._size, bool)
        if "consent" in data.table:
            self._parts.append(others := data.other_refusals())
            self._agreed = data.table["consent"].isin(["yes"]).to_numpy()
            self._refused = np.append(data.table["consent"].isin(["no"]), np.ones(len(others), bool))
        self._phones: dict[str | None, Codes] = {}
        self._outcomes: dict[tuple[Way, str | None], tuple[NDArray[np.int8], NDArray[np.int8]]] = {}

    @staticmethod
    def of(data: Customers) -> "AddressBook":
        with _opening.setdefault(data, threading.Lock()):
            if data not in _books:
                _books[data] = AddressBook(data)
            return _books[data]

    def outcomes(self, way: Way, labels: NDArray[np.int8], phone_country: str | None = None) -> NDArray[np.int8]:
        """What would become of each customer if nobody were held out. An address stays with its best segment."""
        key = (way, phone_country if way == "ads" else None)
        known = self._outcomes.get(key)
        if not known or not np.array_equal(known[0], labels):
            known = self._outcomes[key] = labels, self._decide(way, labels, phone_country)
        return known[1]

    def phones(self, phone_country: str | None) -> Codes:
        return self._all_phones(phone_country)[: self._size]

    def barred_phones(self, phone_country: str | None, held: Mask) -> Mask:
        """Numbers that go to no tool, because someone who has the same one refused or is held out."""
        phones = self.phones(phone_country)
        return self._refusing(self._all_phones(phone_country)) | (_shared_with(phones, held) & self.has_email)

    @property
    def has_email(self) -> Mask:
        return self._mailboxes[: self._size] >= 0

    @property
    def agreed(self) -> Mask:
        return self._agreed

    @shared_property
    def households(self) -> Codes:
        """The same number for customers whom one message would reach together, whichever way it is sent."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        # How a number ends does not depend on the country that it is read in.
        endings = _codes(phone_endings(self._columns("phone")))[: self._size]
        endings = np.where(_shared_with(endings, ~self.has_email), endings, -1)
        links = [_links(self._mailboxes[: self._size], self._size)]
        links += [_links(codes[: self._size], _LARGEST_HOUSEHOLD) for codes in (endings, self._homes)]
        rows, firsts = np.concatenate(links, axis=1)
        graph = coo_array((np.ones(len(rows), bool), (rows, firsts)), shape=(self._size, self._size))
        return connected_components(graph, directed=False)[1]

    def _decide(self, way: Way, labels: NDArray[np.int8], phone_country: str | None) -> NDArray[np.int8]:
        by_mail, mailboxes = self.has_email, self._mailboxes[: self._size]
        refused, addressed, keys = ~self._agreed | self._refusing(self._mailboxes), by_mail, [mailboxes]
        if way == "ads":
            phones = self.phones(phone_country)
            refused |= ~by_mail & self._refusing(self._all_phones(phone_country))
            addressed = by_mail | (phones >= 0)
        elif way == "post":
            refused |= self._refusing(self._homes)
            addressed, keys = self._homes[: self._size] >= 0, [mailboxes, self._homes[: self._size]]
        elif way == "id":
            addressed = np.ones(self._size, bool)
        progress.step("Checking consent and duplicates", 0.5)
        outcomes = np.select([refused, ~addressed], [NO_CONSENT, NO_ADDRESS], LISTED).astype(np.int8)
        best_first = np.argsort(labels, kind="stable")
        for codes in keys:
            _mark_repeats(outcomes, codes, best_first)
        if way == "ads":
            outcomes[(outcomes == LISTED) & ~by_mail & _shared_with(phones, ~refused & by_mail)] = DUPLICATE
            _mark_repeats(outcomes, np.where(by_mail, -1, phones), best_first)
        return outcomes

    def _refusing(self, codes: Codes) -> Mask:
        return _shared_with(codes, self._refused)[: self._size]

    @shared_property
    def _mailboxes(self) -> Codes:
        return _codes(addresses(self._columns("email"))["mailbox"])

    @shared_property
    def _homes(self) -> Codes:
        return _codes(homes(self._columns("street", "zip", "city")))

    def _all_phones(self, phone_country: str | None) -> Codes:
        if phone_country not in self._phones:
            self._phones[phone_country] = _codes(addresses(self._columns("phone", "country"), phone_country)["phone"])
        return self._phones[phone_country]

    def _columns(self, *wanted: str) -> pd.DataFrame:
        there = [column for column in wanted if column in self._parts[0]]
        return pd.concat([part[there].astype("str") for part in self._parts], ignore_index=True)


def _codes(values: pd.Series) -> Codes:
    return pd.factorize(values)[0]


def _mark_repeats(outcomes: NDArray[np.int8], codes: Codes, best_first: NDArray[np.intp]) -> None:
    rows = best_first[((outcomes == LISTED) & (codes >= 0))[best_first]]
    outcomes[rows[pd.Index(codes[rows]).duplicated()]] = DUPLICATE


def _links(codes: Codes, most: int) -> NDArray[np.intp]:
    """Each row that shares its address with up to so many, over one of those rows."""
    sizes = np.bincount(codes + 1)[codes + 1]
    rows = np.flatnonzero((codes >= 0) & (sizes > 1) & (sizes <= most))
    one_of = np.zeros(codes.max() + 1, np.intp)
    one_of[codes[rows]] = rows
    return np.stack([rows, one_of[codes[rows]]])


def _shared_with(codes: Codes, group: Mask) -> Mask:
    """Who has the same address as someone in the group."""
    taken = np.zeros(codes.max() + 2, bool)
    taken[codes[group]] = True
    taken[-1] = False
    return taken[codes]
