"""The roles found so far. A role is taken where header and values agree, and is otherwise proposed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from segmentation.common.formatting import count, listed, quoted
from segmentation.errors import Answer, Doubt
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.roles import headings
from segmentation.intake.roles.profile import Formula
from segmentation.shop.choices import ROLES, SUMMED_ROLES, Roles
from segmentation.shop.vocabulary import squash

Test = Callable[[str], bool]
MOST_OFFERED = 5


@dataclass(frozen=True)
class Option:
    """One answer to a question about columns."""

    roles: Roles
    label: str
    effect: str = ""


def spare_columns(text: TextTable, roles: Roles) -> list[str]:
    taken = {header for headers in roles.values() for header in headers}
    return [header for header in text.headers if header not in taken]


class Finder:
    """Fills the roles that are still open. The first column taken for a role keeps it."""

    def __init__(self, text: TextTable, roles: Roles) -> None:
        self.text, self.profile, self.roles = text, text.profile, dict(roles)
        self.doubts: dict[str, Doubt] = {}
        self._by_topic = headings.by_topic(text.headers)

    def found(self) -> Roles:
        return {role: self.roles[role] for role in ROLES if self.roles.get(role)}

    def is_spare(self, header: str, role: str) -> bool:
        allowed = role not in ROLES or self.text.may_be(header, role)
        return allowed and not any(header in headers for headers in self.roles.values())

    def all_named(self, topic: str, *tiers: str, where: Test = bool, or_blank: bool = False) -> list[str]:
        """The spare columns whose headers fit these tiers of a topic, or else any but a hint. The best come first."""
        tiers = tiers or tuple(tier for tier in headings.topics()[topic] if tier != headings.HINT)
        return [
            header
            for tier in tiers
            for header in self._by_topic.get((topic, tier), ())
            if self.is_spare(header, topic) and (where(header) if self.profile[header].filled else or_blank)
        ]

    def named(self, topic: str, *tiers: str, where: Test = bool, or_blank: bool = False) -> list[str]:
        """Those of `all_named` that fit best."""
        fitting = self.all_named(topic, *tiers, where=where, or_blank=or_blank)
        return [header for header in fitting if headings.tier(topic, header) == headings.tier(topic, fitting[0])]

    def called(self, *names: str) -> list[str]:
        spare = spare_columns(self.text, self.roles)
        return [header for name in names for header in spare if squash(header) == name]

    def spare(self, role: str, *kinds: str) -> Iterator[str]:
        """The spare columns with values of these kinds."""
        for header in spare_columns(self.text, self.roles):
            if self.text.may_be(header, role) and self.profile[header].kind in kinds:
                yield header

    def unknown(self, role: str, *kinds: str) -> Iterator[str]:
        """Those of `spare` whose headers say nothing, so that only their values can."""
        return filter(headings.says_nothing, self.spare(role, *kinds))

    def take(self, role: str, headers: Sequence[str], most: int = 1) -> None:
        if role not in self.roles and headers:
            self.roles[role] = tuple(headers[:most])

    def choose(self, role: str, headers: Sequence[str]) -> None:
        """Take one of equally well named columns, and ask if it matters which."""
        if role not in self.roles and len(headers) > 1 and self.profile.differ(headers):
            question = f"{listed([quoted(header) for header in headers])} could each be the {ROLES[role].lower()}."
            self.ask(role, f"{question} Which one should be used?", [self.option(role, h) for h in headers])
        self.take(role, headers)

    def propose(self, role: str, headers: Sequence[str], *others: Option) -> None:
        """Ask whether the first of these columns has a role that no header plainly names."""
        if role not in self.roles and headers:
            what = ROLES[role].lower()
            question = f"No header plainly names the {what}. By its values it is {quoted(headers[0])}. Is that right?"
            self.ask(role, question, [*(self.option(role, header) for header in headers[:MOST_OFFERED]), *others])

    def ask(self, role: str, question: str, options: Sequence[Option]) -> None:
        """Go on with the first option, which is the one proposed."""
        answers = (
            Answer(each.label, {f"column:{own}": headers for own, headers in each.roles.items()}, each.effect, not i)
            for i, each in enumerate(options)
        )
        self.doubts[role] = Doubt(f"column:{role}", question, tuple(answers))
        self.roles |= options[0].roles

    def option(self, role: str, *headers: str) -> Option:
        column = self.profile[headers[0]]
        effect = f"such as {'; '.join(quoted(value) for value in dict.fromkeys(column.spread(3)))}"
        if role in SUMMED_ROLES and role not in ("price", "discount"):
            effect = self.worth(lambda number: sum(map(number, headers[1:]), number(headers[0])))
        elif role in ("customer", "order") and self.profile.all_rows:
            effect = f"{count(self.profile.tally(headers, ()).keys, role)}, {effect}"
        return Option({role: headers}, f"{ROLES[role]} is {' + '.join(map(quoted, headers))}", effect)

    def worth(self, formula: Formula) -> str:
        mean, rows = self.profile.mean(formula), self.profile.all_rows
        return f"about {mean * rows:,.0f} on {count(rows, 'row')}" if rows else f"about {mean:,.2f} a row"

    def is_numeric(self, header: str) -> bool:
        return self.profile[header].is_numeric

    def is_flag(self, header: str) -> bool:
        return self.profile[header].kind == "flag"

    def is_measure(self, header: str) -> bool:
        return self.is_numeric(header) and not self.is_flag(header)
