"""From a table of text to an order history or a customer table."""

from dataclasses import replace

from segmentation.errors import Question
from segmentation.intake.customer_table import CustomerTable, read_table
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.order_file import History, read_history
from segmentation.intake.roles import columns
from segmentation.shop.choices import Choices

_NEEDED = ("customer", "order", "date", "amount", "price", "quantity", "recency", "frequency", "monetary")


def understand(text: TextTable, choices: Choices, answers: Choices | None = None) -> History | CustomerTable:
    """Read a table by the analyst's choices. `answers` settles only what would otherwise be asked."""
    roles, question = columns.find_roles(text, choices.columns)
    columns.check_roles(text, roles)
    if question:
        raise question
    text.require_in_every_file([header for role in _NEEDED for header in roles.get(role, ())])
    excluded = choices.exclude_column and text.header(choices.exclude_column)
    choices = replace(choices, columns=roles, exclude_column=excluded)
    while True:
        try:
            return read_history(text, choices) if columns.is_order_file(roles) else read_table(text, choices)
        except Question as asked:
            if not (answer := getattr(answers, asked.option, None)):
                raise
            choices = choices.answered(asked.option, answer)
