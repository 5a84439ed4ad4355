"""The printed SQL on ZetaSQL, which is the engine behind BigQuery's dialect."""

import pandas as pd
import pyarrow as pa
import pytest
from zetasql import types
from zetasql.api import CatalogBuilder, PreparedQuery, TableBuilder, Value

import segmentation
from segmentation.warehouse.sql import model_sql
from tests.warehouse import shops

KINDS = types.TypeKind


def column_of(cells):
    if pa.types.is_timestamp(cells.type):
        return KINDS.TYPE_TIMESTAMP, lambda when: Value.timestamp(when if when.tzinfo else when.tz_localize("UTC"))
    if pa.types.is_date(cells.type):
        return KINDS.TYPE_DATE, lambda day: Value.date(day.year, day.month, day.day)
    if pa.types.is_floating(cells.type):  # BigQuery has only 8-byte floats
        return KINDS.TYPE_DOUBLE, Value.double
    return (KINDS.TYPE_INT64, Value.int64) if pa.types.is_integer(cells.type) else (KINDS.TYPE_STRING, Value.string)


def few(table):
    """The engine is a slow reference build. These rows keep their orders whole."""
    if "order_id" not in table:
        return table.head(200)
    return table[table["order_id"].str.fullmatch(r".1?\d?\d").fillna(False) | (table.index < 20)].reset_index(drop=True)


def run(sql, frame, name="orders"):
    table, columns = TableBuilder(name), []
    for title, column in frame.items():
        kind, value = column_of(pa.array(column))
        table.add_column(title, kind)
        column = column.astype(str).astype(float) if column.dtype == "float32" else column
        columns.append([types.Value() if pd.isna(cell) else value(cell).to_proto() for cell in column])
    rows = [types.TableData.Row(cell=list(row)) for row in zip(*columns, strict=True)]
    language = types.LanguageOptions.maximum_features()
    language.product_mode = types.ProductMode.PRODUCT_EXTERNAL
    functions = types.ZetaSQLBuiltinFunctionOptions(language_options=language)
    zone = str(getattr(frame.dtypes.get("order_date"), "tz", "UTC"))
    query = (
        PreparedQuery.builder()
        .set_sql(sql)
        .set_analyzer_options(types.AnalyzerOptions(language_options=language, default_timezone=zone))
        .set_catalog(CatalogBuilder("shop").add_table(table.build()).with_builtin_functions(functions).build())
        .set_table_content({name: types.TableContent(table_data=types.TableData(row=rows))})
    )
    with query.prepare() as prepared:
        found = [[plain(cell) for cell in row.cell] for row in prepared.execute().content.table_data.row]
        return pd.DataFrame(found, columns=[column.name for column in prepared.columns])


def plain(cell):
    proto = cell.to_proto()
    field = proto.WhichOneof("value")
    value = getattr(proto, field) if field else None
    return int.from_bytes(value, "little", signed=True) / 10**9 if field == "numeric_value" else value


@pytest.mark.parametrize("case", shops.CASES)
def test_every_customer_gets_the_segment_that_python_gives(case):
    make, settings = shops.CASES[case]
    model, table = segmentation.segment(make(), **settings).model, few(make())
    result = segmentation.score(model, table, as_of=settings.get("as_of"), forecast=bool(model.forecast), accept=True)
    shops.assert_same(run(model_sql(result.model, "orders", "bigquery", settings.get("as_of")), table), result)


def test_a_table_may_have_the_name_of_its_column():
    table = few(shops.orders()).rename(columns={"amount": "sales"})
    result = segmentation.segment(table, 3, columns={"amount": "sales"}, accept=True)
    shops.assert_same(run(model_sql(result.model, "sales", "bigquery"), table, "sales"), result)


def test_a_tie_goes_to_the_first_segment():
    table, result = shops.tied()
    shops.assert_same(run(model_sql(result.model, "customers", "bigquery"), table, "customers"), result)


def test_names_stay_data():
    frame, fitted = shops.odd()
    result = segmentation.score(fitted.model, frame := few(frame), accept=True)
    shops.assert_same(run(model_sql(result.model, "it's; odd", "bigquery"), frame, "it's; odd"), result)
