"""The Python entry points. The command line is a thin layer on them.

A keyword goes to the field of `Project` or of `Choices` that has its name, so a new one is a line in a signature.
"""

from datetime import date
from os import PathLike
from typing import Unpack

from segmentation.analyses.moves import migration
from segmentation.campaigns.holdout_size import USUAL_DAYS
from segmentation.campaigns.records import Record, pack
from segmentation.campaigns.results import measuring
from segmentation.campaigns.results.holdout_file import read_people
from segmentation.errors import SegmentationError
from segmentation.intake.announcing import announce
from segmentation.intake.files.opening import Data, read
from segmentation.intake.reading import understand
from segmentation.project.keywords import Names, Reading, spelled_out, to_day
from segmentation.project.project import Project
from segmentation.project.running import run
from segmentation.project.scripting import check_horizon_of, result_of
from segmentation.segments.fitting import Segmentation
from segmentation.segments.model import Model
from segmentation.segments.model_file import load_model
from segmentation.segments.scaling import Scaling


@spelled_out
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
    **reading: Unpack[Reading],
) -> Segmentation:
    """Segment the customers in a file, several files or a DataFrame.

    `k` defaults to the suggested one. The keywords are the options of `segmentation fit`.

    >>> from segmentation.common.resources import SAMPLE_RFM
    >>> segment(SAMPLE_RFM)
    <Segmentation: VIP 60, Regular 80, Dormant 60>
    """
    settings = {"k": k, "features": features, "scaling": scaling, "lookback": lookback}
    return result_of(run(Project.of(data, as_of=as_of, forecast=forecast, horizon=horizon, **settings, **reading)))


@spelled_out
def score(
    model: Model | str | PathLike[str],
    data: Data,
    *,
    as_of: date | str | None = None,
    forecast: bool = False,
    horizon: int | None = None,
    **reading: Unpack[Reading],
) -> Segmentation:
    """Put the customers in `data` in the segments of a saved model. Nothing is fitted.

    >>> from segmentation.common.resources import SAMPLE_RFM
    >>> score(segment(SAMPLE_RFM).model, SAMPLE_RFM)
    <Segmentation: VIP 60, Regular 80, Dormant 60>
    """
    model = model if isinstance(model, Model) else load_model(model)
    check_horizon_of(model, horizon)
    return result_of(run(Project.of(data, model=model, as_of=as_of, forecast=forecast, horizon=horizon, **reading)))


def compare(
    result: Segmentation, previous: Data | None = None, *, since: date | str | None = None
) -> migration.Changes:
    """Who moved since an earlier `customers.csv`, or since a day of the same order history.

    With neither: since the last export was added to a project, or else in a refit.
    """
    if previous is None and since is None and result.against is not None:
        return migration.changes_of(result)
    return migration.compare(result, previous, since=to_day(since, "earlier date"))


@spelled_out
def measure(
    holdout: Data,
    data: Data | Segmentation,
    *,
    sent: date | str,
    days: int = USUAL_DAYS,
    cost: float | None = None,
    campaign: str | None = None,
    segments: Names = (),
    **reading: Unpack[Reading],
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
