"""From a table of text to an order history or a customer table, or else to one stop with every doubt."""

from dataclasses import replace

from segmentation.errors import Question, SegmentationError
from segmentation.intake.announcing import reading_notes
from segmentation.intake.customer_table import CustomerTable, read_table
from segmentation.intake.doubts import Checks, Doubts
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.filters import filter_reading
from segmentation.intake.order_file import History, read_history
from segmentation.intake.preview import preview_of
from segmentation.intake.roles import assigning
from segmentation.shop.choices import Choices

ASSUMED_ENCODING, WESTERN_NAMES = "cp1252", "western-names"
"""The alphabet changes no figure, so it is asked about only when names go on a list. `accept` answers beforehand."""
_NEEDED = ("customer", "order", "date", "amount", "price", "quantity", "recency", "frequency", "monetary")


def understand(text: TextTable, choices: Choices, answers: Choices | None = None) -> History | CustomerTable:
    """Read a table by the analyst's choices. `answers` settles only what would otherwise be asked."""
    doubts = Doubts(choices, answers)
    if choices.accept and any(part.encoding == ASSUMED_ENCODING for part in text.parts):
        choices = choices.given({"confirm": (WESTERN_NAMES,)})
    if choices.columns.get("amount"):  # one that the analyst or a model named is not second-guessed
        doubts.ignored.add("mostly-zero")
    for doubt in text.doubts:
        choices = choices.given(doubts.ask(doubt))
    roles, about_roles = assigning.find_roles(text, choices.columns)
    for doubt in about_roles:
        choices = choices.given(doubts.ask(doubt))
    if choices.columns.items() - roles.items() - {(role, ()) for role in choices.columns}:
        roles = assigning.find_roles(text, choices.columns)[0]
    where, absent = filter_reading.for_file(choices.where, text, roles, answers.where if answers else ())
    choices = replace(choices.with_found(roles), where=where, accept=False)
    try:
        source, settings = doubts.settle(choices, lambda choices: _read(text, choices))
    except SegmentationError:
        if not doubts.open:  # otherwise it may only follow from a wrong guess
            raise
        source = None
    if doubts.open or not source:
        preview = preview_of(text, choices, None if doubts.guessed else source)
        raise Question(*map(preview.with_effect, doubts.open.values()), preview=preview)
    accepted = tuple(doubts.accepted.values())
    notes = (*reading_notes(source.choices, accepted), *(match.sentence for match in text.matches))
    source = replace(source, notes=(*notes, *absent, *source.notes), broken=[*text.broken, *source.broken])
    return replace(source, choices=source.choices.given(settings), accepted=accepted)


def _read(text: TextTable, choices: Choices) -> tuple[History | CustomerTable, Checks]:
    roles = {role: headers for role, headers in choices.columns.items() if headers}
    assigning.check_roles(text, roles)
    text.require_in_every_file([header for role in _NEEDED for header in roles.get(role, ())])
    choices = replace(choices, columns=roles)
    return read_history(text, choices) if assigning.is_order_file(roles) else (read_table(text, choices), ())
