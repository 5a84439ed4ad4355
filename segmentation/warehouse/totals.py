"""A fit on the sample, with its figures and names taken again from every customer."""

import math
from dataclasses import replace

import sqlglot

from segmentation.segments.fitting import Segmentation, named_segments
from segmentation.segments.profiles import Profile, habits
from segmentation.segments.totals import Totals, standings_of
from segmentation.shop.features import MONETARY
from segmentation.warehouse import sql, steps
from segmentation.warehouse.engine import Remote


def over_everyone(fitted: Segmentation, customers: Remote) -> Totals:
    """A name is a claim about a segment's members, so it is earned on the engine's figures, not the sample's."""
    found, whole, unplaced = _profiles(fitted, customers)
    model = fitted.model
    standings = standings_of(found, whole, model.features, fitted.apart)
    segments = named_segments(standings, model.centres, [each.colour for each in model.segments])
    shares = tuple(each.customers / whole.customers for each in found)
    baseline = replace(model.baseline, customers=whole.customers, shares=shares)
    model = replace(model, segments=segments, baseline=baseline)
    return Totals(model, found, whole, unplaced, fitted.currency, fitted.apart)


def _profiles(fitted: Segmentation, customers: Remote) -> tuple[tuple[Profile, ...], Profile, int]:
    """Each segment's profile, that of all of them together, and how many customers are in none."""
    features, profiled, k = fitted.data.features, fitted.points.profiled, fitted.k
    columns = [steps.stored(features)[feature] for feature in profiled]
    figures = [f"{figure}(CAST({column} AS DOUBLE))" for figure in ("MEDIAN", "AVG") for column in columns]
    named = {feature: sqlglot.column(column) for feature, column in zip(profiled, columns, strict=True)}
    tests = habits(named, fitted.points.shop_gap)
    figures += [f"COUNT(CASE WHEN {test.sql()} THEN 1 END)" for test in tests.values()]
    revenue = "COALESCE(SUM(CAST(monetary AS DECIMAL(38, 6))), 0)" if MONETARY in profiled else "NULL"
    unknown = "COUNT(*) - COUNT(monetary)" if MONETARY in profiled else "0"
    place = sql.nearest_sql(fitted.model, features, [str(i) for i in range(k + 1)])
    rows = Remote(customers.engine, customers.steps | sql.distance_steps(fitted.model, features)).rows(
        f"""SELECT placed, place, COUNT(*), {revenue}, {unknown}, {", ".join(figures)}
        FROM (SELECT *, place < {k} AS placed FROM (SELECT *, {place} AS place FROM distances) AS places) AS flagged
        GROUP BY placed, ROLLUP (place)"""
    )
    found = {}
    for placed, position, size, money, blank_spend, *values in rows:
        numbers = [math.nan if value is None else float(value) for value in values]
        median, mean = (dict(zip(profiled, numbers[start:], strict=False)) for start in (0, len(profiled)))
        shares = {habit: having / size for habit, having in zip(tests, numbers[2 * len(profiled) :], strict=True)}
        total = None if money is None else float(money)
        found[placed, position] = Profile(size, median, mean, total, blank_spend, shares)
    blank = dict.fromkeys(profiled, math.nan)
    nobody = Profile(0, blank, blank, 0.0 if MONETARY in profiled else None)
    segments = tuple(found.get((True, i), nobody) for i in range(k))
    return segments, found[True, None], found.get((False, k), nobody).customers
