"""Which column had which role, and what was accepted, in the lines that every run prints."""

import logging
from collections.abc import Iterator

from segmentation.common.formatting import quoted
from segmentation.errors import Doubt
from segmentation.shop.choices import ROLES, SUMMED_ROLES, Choices, Roles

LOG = logging.getLogger("segmentation.reading")


def roles_sentence(roles: Roles) -> str:
    """
    >>> roles_sentence({"customer": ("Mail",), "amount": ("Web", "Store")})
    'Columns: Customer is “Mail”; Amount is “Web” + “Store”.'
    """
    said = [
        f"{ROLES[role]} is {(' + ' if role in SUMMED_ROLES else ', ').join(map(quoted, headers))}"
        for role, headers in roles.items()
        if headers
    ]
    return f"Columns: {'; '.join(said)}." if said else "Columns: none has a role, and the numbers are the features."


def reading_notes(choices: Choices, accepted: tuple[Doubt, ...]) -> Iterator[str]:
    yield roles_sentence(choices.columns)
    for doubt in accepted:
        if answer := doubt.proposal:
            yield f"Accepted: {answer.label}{f' ({answer.effect})' * bool(answer.effect)}."


def announce(notes: tuple[str, ...]) -> None:
    """Tell a Python caller. As a log record it reaches standard error, and can be muted."""
    LOG.warning("\n".join(note for note in notes if note.startswith(("Columns:", "Accepted:"))))
