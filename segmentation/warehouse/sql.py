"""A model as one SELECT, which puts every customer of a table in a named segment."""

from collections.abc import Mapping, Sequence
from datetime import date

from segmentation.common.database import double, literal, name
from segmentation.common.formatting import listed, quoted
from segmentation.errors import SegmentationError
from segmentation.intake.roles.assigning import is_order_file
from segmentation.project.keywords import to_day
from segmentation.segments.model import Model
from segmentation.segments.naming import NOT_SEGMENTED
from segmentation.segments.scaling import Scale
from segmentation.shop.features import FORECAST_FEATURES, OVERDUE, PROFIT, RECENCY, RFM
from segmentation.warehouse import DIALECTS, steps
from segmentation.warehouse.cells import CastCells, Kind
from segmentation.warehouse.dialects import Steps, table_sql, translate, with_steps

_HEADING = """\
-- One row a customer, with the segment whose centre is nearest. The centres and names are frozen.
-- Dates must be stored as dates or timestamps, and amounts as numbers.
"""


def model_sql(
    model: Model,
    table: str,
    dialect: str,
    as_of: date | str | None = None,
    *,
    kinds: Mapping[str, Kind] | None = None,
) -> str:
    """The SELECT of `customer_id`, `segment` and the features, from a table with the columns the model was fitted on.

    Recency counts up to the table's latest order, unless `as_of` is given. `kinds` are the columns' types, if known.
    """
    if dialect not in DIALECTS:
        raise SegmentationError(f"The dialect must be {listed(DIALECTS, 'or')}, not {quoted(dialect)}.")
    cells, choices, day = CastCells(table_sql(table), kinds), model.choices, to_day(as_of)
    features: Sequence[str]
    if is_order_file(choices.columns):
        choices = steps.without_idle_costs(choices, model.features)
        features = steps.features_of(choices, model.forecast)
        if others := [quoted(feature) for feature in model.features if feature not in features]:
            raise SegmentationError(
                f"This model takes {listed(others)} from a second file, and its SQL reads only a table of orders. "
                "Fit on the orders' own features, or on a table with one row a customer."
            )
        found = steps.order_steps(cells, choices) | steps.order_customers(choices, day, model.lookback, model.forecast)
    else:
        dated = model.baseline.as_of is not None
        if day and not dated:
            raise SegmentationError("This model reads a customer table without dates. Leave the as-of date out.")
        headers = steps.rfm_headers(choices.columns)
        headers |= {f: (f.removesuffix(" (in file)"),) for f in model.features if f not in headers}
        features = list(headers)
        found = steps.table_steps(cells, choices, headers, dated) | steps.table_customers(choices, features, dated, day)
    query = with_steps(found | distance_steps(model, features), result_sql(model, features))
    return _HEADING + translate(query, dialect, pretty=True) + "\n"


def distance_steps(model: Model, features: Sequence[str]) -> Steps:
    """From `customers` to `distances`, which adds the squared distance to each centre."""
    columns = steps.stored(features)
    scaled = {f"scaled_{columns[each.feature]}": _scaled_sql(each, columns[each.feature]) for each in model.scales}
    distances = [
        " + ".join(f"POWER({_less(column, at)}, 2)" for column, at in zip(scaled, segment.centre, strict=True))
        for segment in model.segments
    ]
    return {
        "scaled": f"SELECT *, {', '.join(f'{sql} AS {column}' for column, sql in scaled.items())} FROM customers",
        "distances": f"""SELECT *, {", ".join(f"{sql} AS distance_{i}" for i, sql in enumerate(distances, 1))}
            FROM scaled""",
    }


def nearest_sql(model: Model, features: Sequence[str], labels: Sequence[str]) -> str:
    """The label of a row of `distances`: one for each segment, then one for nobody's. A tie goes to the first."""
    columns, k = steps.stored(features), len(model.segments)
    of_orders = [RECENCY, *{PROFIT} & {*model.features}]
    needed = of_orders if is_order_file(model.choices.columns) else model.features
    cases = [f"WHEN {' OR '.join(f'{columns[feature]} IS NULL' for feature in needed)} THEN {labels[k]}"]
    for i in range(1, k):
        later = ", ".join(f"distance_{j}" for j in range(i + 1, k + 1))
        cases.append(f"WHEN distance_{i} <= {later if i == k - 1 else f'LEAST({later})'} THEN {labels[i - 1]}")
    return f"CASE {' '.join(cases)} ELSE {labels[k - 1]} END"


def result_sql(model: Model, features: Sequence[str]) -> str:
    segment = nearest_sql(model, features, [literal(title) for title in (*model.names, NOT_SEGMENTED)])
    shown = [
        column if column == feature else f"{column} AS {name(feature)}"
        for feature, column in steps.stored(features).items()
        if feature in (*RFM, *model.features) or (model.forecast and feature in FORECAST_FEATURES)
    ]
    shown += [OVERDUE] if model.forecast else []
    return f"SELECT customer_id, {segment} AS segment, {', '.join(shown)} FROM distances"


def _scaled_sql(scale: Scale, column: str) -> str:
    value = f"LN(1 + GREATEST({column}, 0) / {double(scale.log_unit)})" if scale.log_unit else column
    return f"({_less(value, scale.shift)}) / {double(scale.spread)}"


def _less(sql: str, value: float) -> str:
    return f"{sql} {'+' if value < 0 else '-'} {double(abs(value))}"
