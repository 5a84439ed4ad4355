"""What is particular to a shop system's export. The facts are in `words/vendors.toml`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from segmentation.intake.files.text_table import Part, TextTable
from segmentation.intake.roles.finder import Finder
from segmentation.intake.roles.headings import data_file
from segmentation.shop.vocabulary import squash

_OF_THE_AMOUNT = ("unconverted", "refund", "price")


@dataclass(frozen=True)
class Vendor:
    name: str
    headers: list[list[str]]
    statuses: list[list[str]] = field(default_factory=list)
    roles: dict[str, list[str]] = field(default_factory=dict)
    no_sale: list[str] = field(default_factory=list)
    sale: list[str] = field(default_factory=list)
    in_json: dict[str, str] = field(default_factory=dict)
    refusal: str | None = None

    def give_roles(self, finder: Finder) -> None:
        """What bears on the amount holds only for the vendor's own amount, not for one that the analyst picked."""
        for role, headers in self.roles.items():
            amount = set(map(squash, finder.roles.get("amount", ())))
            if role in _OF_THE_AMOUNT and not amount & set(map(squash, self.roles["amount"])):
                continue
            if role != "amount" or not finder.roles.get("price"):
                present = [h for h in finder.called(*map(squash, headers)) if finder.profile[h].filled]
                finder.take(role, present, len(present) if role == "status" else 1)


@cache
def _vendors() -> list[Vendor]:
    return [Vendor(name, **facts) for name, facts in data_file("words/vendors.toml").items()]


def vendor_of(text: TextTable | Part, statuses: Iterable[str] = ()) -> Vendor | None:
    """The vendor that a table's headers point to, or else its statuses."""
    headers, seen = set(map(squash, text.headers)), set(statuses)
    by_headers = (each for each in _vendors() if any(set(map(squash, mark)) <= headers for mark in each.headers))
    by_statuses = (each for each in _vendors() if any(set(mark) <= seen for mark in each.statuses))
    return next(by_headers, None) or next(by_statuses, None)
