"""How a file is read, in words and rows that the analyst can check. The dashboard only draws this."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

from segmentation.common.formatting import quoted
from segmentation.errors import Doubt
from segmentation.intake.customer_table import CustomerTable
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.order_file import History
from segmentation.shop.choices import CONTACT_ROLES, ROLES, Choices, Roles

LOG = logging.getLogger("segmentation.reading")


@dataclass(frozen=True)
class Preview:
    roles: Roles

    @property
    def sentence(self) -> str:
        return roles_sentence(self.roles)


def preview_of(text: TextTable, choices: Choices, source: History | CustomerTable | None) -> Preview:
    return Preview(source.choices.columns if source else choices.columns)


def roles_sentence(roles: Roles) -> str:
    """
    >>> roles_sentence({"customer": ("Mail",), "amount": ("Web", "Store")})
    'Columns: Customer is “Mail”; Amount is “Web” + “Store”.'
    """
    said = [
        f"{ROLES[role]} is {(', ' if role in ('status', 'category', *CONTACT_ROLES) else ' + ').join(map(quoted, own))}"
        for role, own in roles.items()
    ]
    return f"Columns: {'; '.join(said)}." if said else "Columns: none has a role, and the numbers are the features."


def reading_notes(choices: Choices, accepted: tuple[Doubt, ...]) -> Iterator[str]:
    yield roles_sentence(choices.columns)
    for doubt in accepted:
        if answer := doubt.proposal:
            yield f"Accepted: {answer.label}{f' ({answer.effect})' * bool(answer.effect)}."


def announce(notes: tuple[str, ...]) -> None:
    """Tell a Python caller which column had which role. As a log record it reaches standard error, and can be muted."""
    LOG.warning("\n".join(note for note in notes if note.startswith(("Columns:", "Accepted:"))))
