"""Keywords as Python callers write them, as the values that a project holds."""

import difflib
import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, Literal, ParamSpec, TypedDict, TypeVar

import pandas as pd

from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.shop import filters
from segmentation.shop.choices import LISTS, Choices

Names = str | Sequence[str]
"""One name may stand for a list of one."""

P = ParamSpec("P")
T = TypeVar("T")


class Reading(TypedDict, total=False):
    """The keywords that say how data is read and filtered. Each is also an option on the command line."""

    columns: Mapping[str, Names | None] | None
    accept: bool
    confirm: Names
    currency: str | None
    amount_is: Literal["line", "order"] | None
    cost_is: Literal["line", "unit", "order"] | None
    discount_is: Literal["amount", "rate", "percent"] | None
    no_currency: Literal["same", "skip", "only"] | None
    shared_email: Literal["one", "several"] | None
    sales_are: Literal["positive", "negative"] | None
    zero_is: Literal["guest", "customer"] | None
    count_status: Names
    skip_status: Names
    refund_status: Names
    skip_day: Names
    skip_amount: Names
    skip_customer: Names
    where: filters.Where | None
    exclude: Mapping[str, Names] | None
    sheet: str | None
    encoding: str | None
    date_order: Literal["dmy", "mdy", "ymd"] | None
    decimal: Literal["point", "comma"] | None
    overlap: Literal["once", "both"] | None
    prefer_file: str | None
    leading_zeros: Literal["restore", "keep"] | None
    swapped_dates: Literal["restore", "keep"] | None
    file_in_cents: Literal["divide", "keep"] | None


def spelled_out(function: Callable[P, T]) -> Callable[P, T]:
    """Name each keyword of `Reading` in the function's signature, and refuse any other with the nearest one."""
    signature = inspect.signature(function)
    *named, _reading = signature.parameters.values()
    for name, kind in Reading.__annotations__.items():
        default = None if name in ("columns", "where") else getattr(Choices, name, None)
        named.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind))
    signature = signature.replace(parameters=named)

    @functools.wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> T:
        for name in keywords.keys() - signature.parameters.keys():
            hint = "".join(
                f". Did you mean {near!r}?" for near in difflib.get_close_matches(name, signature.parameters, 1)
            )
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}{hint}")
        return function(*arguments, **keywords)

    checked.__signature__ = signature  # type: ignore[attr-defined]
    return checked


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
