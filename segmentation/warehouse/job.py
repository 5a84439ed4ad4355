"""The whole job: the engine adds up the orders, a sample is fitted here, and the engine places everyone."""

from collections.abc import Sequence
from contextlib import nullcontext
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from segmentation.errors import SegmentationError
from segmentation.exports.drafting import drafting
from segmentation.intake.announcing import announce
from segmentation.project.keywords import Reading, choices_from, spelled_out, to_day
from segmentation.segments import fitting, points
from segmentation.segments.scaling import Scaling
from segmentation.warehouse import sql
from segmentation.warehouse.dialects import with_steps
from segmentation.warehouse.engine import Remote, connect
from segmentation.warehouse.outcome import Outcome, outcome_of, write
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
    if out and Path(out, "customers.csv").exists():
        raise SegmentationError(
            f"{out} holds a customers.csv, which would not match the new model. Pick another folder."
        )
    # The folder is made first, so that a bad one costs no work.
    with drafting(Path(out)) if out else nullcontext() as draft, connect(source, writing=bool(into)) as engine:
        look, choices = look_at(engine, table, choices)
        if into:
            engine.check_target(into, table, replace)
        found = read(look, choices, day, lookback, sample)
        announce(found.notes)
        fitted = fitting.fit(points.sweep(points.to_points(found.sample, chosen, scaling)), k)
        totals = over_everyone(fitted, Remote(engine, found.everyone))
        model, known = totals.model, found.sample.features
        select = sql.model_sql(model, table, engine.dialect, day, kinds=look.kinds)
        outcome = outcome_of(fitted, totals, select, found.notes, into)
        if draft:
            write(outcome, draft.path)
        if into:  # last, so that no later failure finds the old table gone
            steps = found.everyone | sql.distance_steps(model, known)
            engine.write(into, with_steps(steps, sql.result_sql(model, known)), replace)
    return outcome
