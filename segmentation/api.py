"""The Python entry points. The command line is a thin layer on them.

A keyword goes to the field of `Project` or of `Choices` that has its name, so a new one is a line in a signature.
"""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from os import PathLike
from typing import Any, Literal

from segmentation.analyses.moves import migration
from segmentation.campaigns.holdout_size import USUAL_DAYS
from segmentation.campaigns.records import Record, pack
from segmentation.campaigns.results import measuring
from segmentation.campaigns.results.holdout_file import read_people
from segmentation.errors import SegmentationError
from segmentation.intake.announcing import announce
from segmentation.intake.files.opening import Data, read
from segmentation.intake.reading import understand
from segmentation.project import running
from segmentation.project.keywords import Names, to_day
from segmentation.project.project import Project
from segmentation.segments.fitting import Segmentation
from segmentation.segments.model import Model
from segmentation.segments.model_file import load_model
from segmentation.segments.scaling import Scaling
from segmentation.shop.filters import Where


def segment(
    data: Data,
    k: int | None = None,
    *,
    features: Names | None = None,
    scaling: Scaling = "log",
    as_of: date | str | None = None,
    lookback: int | None = None,
    forecast: bool = False,
    horizon: int | None = None,
    columns: Mapping[str, Names | None] | None = None,
    accept: bool = False,
    confirm: Names = (),
    currency: str | None = None,
    amount_is: Literal["line", "order"] | None = None,
    cost_is: Literal["line", "unit", "order"] | None = None,
    discount_is: Literal["amount", "rate", "percent"] | None = None,
    no_currency: Literal["same", "skip", "only"] | None = None,
    shared_email: Literal["one", "several"] | None = None,
    zero_is: Literal["guest", "customer"] | None = None,
    count_status: Names = (),
    skip_status: Names = (),
    refund_status: Names = (),
    skip_day: Names = (),
    skip_amount: Names = (),
    skip_customer: Names = (),
    where: Where | None = None,
    exclude: Mapping[str, Names] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    overlap: Literal["once", "both"] | None = None,
    prefer_file: str | None = None,
    leading_zeros: Literal["restore", "keep"] | None = None,
) -> Segmentation:
    """Segment the customers in a file, several files or a DataFrame.

    `k` defaults to the suggested one. The keywords are the options of `segmentation fit`.

    >>> from segmentation.common.resources import SAMPLE_RFM
    >>> segment(SAMPLE_RFM)
    <Segmentation: VIP 60, Regular 80, Dormant 60>
    """
    return _result_of(Project.of(**locals()))


def score(
    model: Model | str | PathLike[str],
    data: Data,
    *,
    as_of: date | str | None = None,
    forecast: bool = False,
    horizon: int | None = None,
    columns: Mapping[str, Names | None] | None = None,
    accept: bool = False,
    confirm: Names = (),
    currency: str | None = None,
    amount_is: Literal["line", "order"] | None = None,
    cost_is: Literal["line", "unit", "order"] | None = None,
    discount_is: Literal["amount", "rate", "percent"] | None = None,
    no_currency: Literal["same", "skip", "only"] | None = None,
    shared_email: Literal["one", "several"] | None = None,
    zero_is: Literal["guest", "customer"] | None = None,
    count_status: Names = (),
    skip_status: Names = (),
    refund_status: Names = (),
    skip_day: Names = (),
    skip_amount: Names = (),
    skip_customer: Names = (),
    where: Where | None = None,
    exclude: Mapping[str, Names] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    overlap: Literal["once", "both"] | None = None,
    prefer_file: str | None = None,
    leading_zeros: Literal["restore", "keep"] | None = None,
) -> Segmentation:
    """Put the customers in `data` in the segments of a saved model. Nothing is fitted.

    >>> from segmentation.common.resources import SAMPLE_RFM
    >>> score(segment(SAMPLE_RFM).model, SAMPLE_RFM)
    <Segmentation: VIP 60, Regular 80, Dormant 60>
    """
    model = model if isinstance(model, Model) else load_model(model)
    if model.forecast and model.uses_forecast and horizon not in (None, model.forecast.horizon):
        raise SegmentationError(
            f"This model's segments rest on a forecast of {model.forecast.horizon} days. Leave the horizon out, "
            "or fit a new model."
        )
    return _result_of(Project.of(**locals()))


def compare(
    result: Segmentation, previous: Data | None = None, *, since: date | str | None = None
) -> migration.Changes:
    """Who moved since an earlier `customers.csv`, since a day of the same order history, or else in a refit."""
    return migration.compare(result, previous, since=to_day(since, "earlier date"))


def measure(
    holdout: Data,
    data: Data | Segmentation,
    *,
    sent: date | str,
    days: int = USUAL_DAYS,
    cost: float | None = None,
    campaign: str | None = None,
    segments: Names = (),
    **reading: Any,
) -> measuring.CampaignResult:
    """What a campaign earned, from its `holdout.csv` and orders that reach past the day it was `sent`.

    `segments` are those that it went to, if not to all in the file. `reading` takes the keywords of `segment` that
    say how to read `data`.
    """
    if not (day := to_day(sent, "send date")):
        raise SegmentationError("Give the day on which the campaign was sent, such as 2025-12-31.")
    people = read_people(holdout, [segments] if isinstance(segments, str) else segments)
    record = Record(campaign or f"Campaign {day}", day, pack(people), days, cost)
    if isinstance(data, Segmentation):
        return measuring.measure(record, data.data)
    project = Project.of(data, **reading)
    source = understand(read(project.data, project.choices.sheet, project.choices.encoding), project.choices)
    announce(source.notes)
    return measuring.measure(record, source.customers())


def _result_of(project: Project) -> Segmentation:
    done = running.run(project)
    if done.source:
        announce(done.source.notes)
    return replace(done.result, project=done.project)
