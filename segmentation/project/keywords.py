"""Keywords as Python callers write them, as the values that a project holds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import pandas as pd

from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.shop import filters
from segmentation.shop.choices import LISTS, Choices

Names = str | Sequence[str]
"""One name may stand for a list of one."""


def choices_from(
    columns: Mapping[str, str | Sequence[str] | None] | None = None,
    where: filters.Where | None = None,
    exclude: Mapping[str, str | Sequence[str]] | None = None,
    **answers: Any,
) -> Choices:
    """`Choices` from keyword arguments, where one name may stand for a list of one."""
    answers |= {option: _several(answers[option]) for option in LISTS if option in answers}
    return Choices(
        columns={role: _several(headers) for role, headers in (columns or {}).items()},
        where=filters.written(where or (), {column: _several(values) for column, values in (exclude or {}).items()}),
        **answers,
    )


def with_answers(choices: Choices, given: Choices) -> Choices:
    """The choices with whatever is said in `given`. Its lists and roles are added to theirs."""
    said = {name: value for name, value in vars(given).items() if value != getattr(Choices(), name)}
    return replace(choices.given(said), columns=choices.columns | given.columns)


def to_day(value: date | str | None, what: str = "as-of date") -> date | None:
    try:
        day = date.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise SegmentationError(
            f"Write the {what} as year-month-day, such as 2025-12-31, not {quoted(str(value))}."
        ) from None
    return None if day is None else pd.Timestamp(day).date()


def _several(names: str | Sequence[str] | None) -> tuple[str, ...]:
    return (
        ()
        if names is None
        else (str(names),)
        if isinstance(names, str | float | int | date)
        else tuple(map(str, names))
    )
