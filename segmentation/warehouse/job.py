"""The whole job: the engine adds up the orders, a sample is fitted here, and the engine places everyone."""

import dataclasses
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from segmentation.errors import SegmentationError
from segmentation.exports.drafting import drafting
from segmentation.forecast.model import HORIZON, check_horizon
from segmentation.intake.announcing import announce
from segmentation.intake.roles.assigning import is_order_file
from segmentation.project.keywords import Reading, choices_from, spelled_out, to_day
from segmentation.segments import fitting, points
from segmentation.segments.scaling import Scaling
from segmentation.shop.vocabulary import squash
from segmentation.warehouse import forecasting, sql
from segmentation.warehouse.dialects import with_steps
from segmentation.warehouse.engine import Remote, connect
from segmentation.warehouse.outcome import Outcome, outcome_of, write
from segmentation.warehouse.steps import without_idle_costs
from segmentation.warehouse.table_reading import SAMPLE, read
from segmentation.warehouse.table_roles import look_at
from segmentation.warehouse.totals import over_everyone


@spelled_out
def segment_warehouse(
    source: Any,
    table: str,
    k: int | None = None,
    *,
    out: str | PathLike[str] | None = None,
    into: str | None = None,
    replace: bool = False,
    sample: int | None = None,
    features: Sequence[str] | None = None,
    scaling: Scaling = "log",
    as_of: date | str | None = None,
    lookback: int | None = None,
    forecast: bool = False,
    horizon: int | None = None,
    **reading: Unpack[Reading],
) -> Outcome:
    """Segment a table where it lies. `source` is an address, a psycopg connection or a SparkSession.

    Only reads, unless `into` names a table for the result. `out` is a folder for the model, its SQL and a summary.
    The features of `sample` customers, by default 100,000, come back for the fit. The rest is as in `segment`.
    """
    if replace and not into:
        raise SegmentationError("There is no table to replace. Name one with --into (into= in Python).")
    sample = SAMPLE if sample is None else sample
    if sample < 100:
        raise SegmentationError(f"The sample must hold at least 100 customers, not {sample}.")
    choices, day = choices_from(**reading), to_day(as_of)
    chosen = [features] if isinstance(features, str) else features
    if forecast or horizon is not None or points.looks_ahead(chosen):
        horizon = check_horizon(HORIZON if horizon is None else horizon)
    if out and Path(out, "customers.csv").exists():
        raise SegmentationError(
            f"{out} holds a customers.csv, which would not match the new model. Pick another folder."
        )
    # The folder is made first, so that a bad one costs no work.
    with drafting(Path(out)) if out else nullcontext() as draft, connect(source, writing=bool(into)) as engine:
        look, choices = look_at(engine, table, choices)
        if into:
            engine.check_target(into, table, replace)
        if is_order_file(choices.columns):
            choices = without_idle_costs(choices, [squash(feature) for feature in chosen or ()])
        found = read(look, choices, day, lookback, sample, horizon)
        announce(found.notes)
        learnt, everyone = found.learnt, Remote(engine, found.everyone)
        drawn = points.to_points(found.sample, chosen, scaling)
        fitted = fitting.fit(points.sweep(dataclasses.replace(drawn, forecast=learnt.model if learnt else None)), k)
        totals = over_everyone(fitted, everyone)
        model, known = totals.model, found.sample.features
        select = sql.model_sql(model, table, engine.dialect, day, kinds=look.kinds)
        more = {"forecast": forecasting.summary(learnt, model, known, everyone, totals.currency)} if learnt else {}
        outcome = outcome_of(fitted, totals, select, found.notes, into, more)
        if draft:
            write(outcome, draft.path)
        if into:  # last, so that no later failure finds the old table gone
            steps = found.everyone | sql.distance_steps(model, known)
            engine.write(into, with_steps(steps, sql.result_sql(model, known)), replace)
    return outcome
