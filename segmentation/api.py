"""The Python entry points. The command line is a thin layer on them."""

from collections.abc import Mapping, Sequence
from datetime import date
from os import PathLike
from typing import Any

import pandas as pd

from segmentation.analyses.moves import migration
from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.intake.files.opening import Data, read
from segmentation.intake.preview import announce
from segmentation.intake.reading import understand
from segmentation.segments import fitting, points, scoring
from segmentation.segments.fitting import Segmentation
from segmentation.segments.model import Model
from segmentation.segments.model_file import load_model
from segmentation.segments.scaling import Scaling
from segmentation.shop.choices import Choices


def segment(
    data: Data,
    k: int | None = None,
    *,
    features: Sequence[str] | None = None,
    scaling: Scaling = "log",
    as_of: date | str | None = None,
    lookback: int | None = None,
    **reading: Any,
) -> Segmentation:
    """Segment the customers in a file, several files or a DataFrame.

    `k` defaults to the suggested one. `reading` takes the fields of `Choices`, such as `columns` and `date_order`.

    >>> from segmentation.common.resources import SAMPLE_RFM
    >>> segment(SAMPLE_RFM)
    <Segmentation: VIP 60, Regular 80, Dormant 60>
    """
    choices, day = choices_from(**reading), to_day(as_of)
    source = understand(read(data, choices.sheet, choices.encoding), choices)
    announce(source)
    customers = source.customers(day, lookback)
    chosen = [features] if isinstance(features, str) else features
    return fitting.fit(points.sweep(points.to_points(customers, chosen, scaling)), k)


def score(
    model: Model | str | PathLike[str], data: Data, *, as_of: date | str | None = None, **reading: Any
) -> Segmentation:
    """Put the customers in `data` in the segments of a saved model. Nothing is fitted.

    >>> from segmentation.common.resources import SAMPLE_RFM
    >>> score(segment(SAMPLE_RFM).model, SAMPLE_RFM)
    <Segmentation: VIP 60, Regular 80, Dormant 60>
    """
    model = model if isinstance(model, Model) else load_model(model)
    choices, day = choices_from(**reading), to_day(as_of)
    understood = scoring.understand_like(model, scoring.read_like(model, data, choices), choices)
    announce(understood.source)
    return scoring.place(model, scoring.customers_like(model, understood, day), understood.mismatches)


def compare(
    result: Segmentation, previous: Data | None = None, *, since: date | str | None = None
) -> migration.Changes:
    """Who moved since an earlier `customers.csv`, since a day of the same order history, or else in a refit."""
    return migration.compare(result, previous, since=to_day(since, "earlier date"))


def choices_from(
    columns: Mapping[str, str | Sequence[str] | None] | None = None,
    count_status: str | Sequence[str] = (),
    skip_status: str | Sequence[str] = (),
    confirm: str | Sequence[str] = (),
    exclude: Mapping[str, str | Sequence[str]] | None = None,
    **answers: Any,
) -> Choices:
    """`Choices` from keyword arguments, where one name may stand for a list of one."""
    if len(exclude or {}) > 1:
        raise SegmentationError("Rows can be left out by one column only. Give several values of the same column.")
    column, values = next(iter((exclude or {}).items()), (None, ()))
    return Choices(
        columns={role: _several(headers) for role, headers in (columns or {}).items()},
        count_status=_several(count_status),
        skip_status=_several(skip_status),
        confirm=_several(confirm),
        exclude_column=column,
        exclude_values=_several(values),
        **answers,
    )


def to_day(value: date | str | None, what: str = "as-of date") -> date | None:
    try:
        day = date.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise SegmentationError(
            f"Write the {what} as year-month-day, such as 2025-12-31, not {quoted(str(value))}."
        ) from None
    return None if day is None else pd.Timestamp(day).date()


def _several(names: str | Sequence[str] | None) -> tuple[str, ...]:
    return () if names is None else (names,) if isinstance(names, str) else tuple(map(str, names))
