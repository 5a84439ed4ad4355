"""The analyst's filters: conditions that each keep either rows of the file or whole customers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from segmentation.common.database import literal
from segmentation.common.formatting import listed
from segmentation.shop.conditions import Column, Condition, all_of, compare, parse, sentence, to_sql
from segmentation.shop.conditions.wording import title
from segmentation.shop.features import ORDER_FEATURES, PROFIT
from segmentation.shop.order_dates import DATED_BY

Filters = tuple[Condition, ...]
Where = str | Condition | Sequence[str | Condition]

FILTERED = "Left out by your filter"
FIGURES = {f"customer.{figure}": figure for figure in (*ORDER_FEATURES, PROFIT, *DATED_BY)}
"""How a filter names a customer's figure once it is read, so that it is never taken for a column of a file."""


def written(where: Where = (), exclude: Mapping[str, Iterable[str]] | None = None) -> Filters:
    """The filters that `where` and `exclude` say, one for each thing that must hold.

    >>> [str(each) for each in written("frequency > 1 and monetary < 9", {"Channel": ["staff"]})]
    ['frequency > 1', 'monetary < 9', 'not "Channel" = \\'staff\\'']
    """
    asked = [parse(each) for each in ([where] if isinstance(where, str | Condition) else where)]
    asked += [~compare(column, "in", *values) for column, values in (exclude or {}).items() if column and values]
    return tuple(dict.fromkeys(all_of(asked).terms))


def is_on_customers(term: Condition) -> bool:
    return bool(FIGURES.keys() & term.columns)


def reasons(where: Filters, *, customers: bool) -> dict[Condition, str]:
    """The filters on customers or else on rows, each with its line in the receipt. Values could name someone."""
    found, seen = {}, Counter[str]()
    for term in where:
        about = listed([title(FIGURES[column]) if column in FIGURES else column for column in term.columns])
        seen[about] += 1
        found[term] = f"{FILTERED} on {about}" + (f" ({seen[about]})" if seen[about] > 1 else "")
    if len(where) == 1 and where[0].test == "not":  # as `exclude` writes it
        found[where[0]] = FILTERED
    return {term: reason for term, reason in found.items() if is_on_customers(term) == customers}


def said(term: Condition, currency: str | None = None) -> str:
    if not is_on_customers(term):
        return sentence(term, headers=True)
    return sentence(term.map(lambda each: replace(each, column=FIGURES.get(each.column, each.column))), currency)


def figures_sql(term: Condition, as_of: str) -> str:
    """Whether a customer meets a filter. `as_of` is SQL for a date."""

    def column_of(comparison: Condition) -> Column:
        figure = FIGURES[comparison.column]
        if figure in DATED_BY:
            return Column(f"({as_of} - CAST({DATED_BY[figure]} AS INTEGER))", "date")
        return Column(figure, "number")

    return to_sql(term, column_of)


def keeping_sql(customers: str, where: Filters, as_of: str) -> str:
    """A query of customers, without those whom a filter leaves out on that day."""
    if not (terms := reasons(where, customers=True)):
        return customers
    return f"SELECT * FROM ({customers}) AS everyone WHERE {figures_sql(all_of(terms), as_of)}"


def why_sql(where: Filters, as_of: str) -> str | None:
    """SQL for why a filter leaves a customer out, or for NULL. None where no filter is on customers."""
    terms = reasons(where, customers=True)
    cases = [f"WHEN NOT {figures_sql(term, as_of)} THEN {literal(reason)}" for term, reason in terms.items()]
    return f"CASE {' '.join(cases)} END" if cases else None


def row_reason_sql(reason: str, everyone: str, where: Filters, as_of: str) -> str:
    """For DuckDB: why a row of `marked` is left out, by its own `reason` or as its customer among `everyone` is."""
    why = why_sql(where, as_of)
    return (
        f"COALESCE({reason}, (SELECT {why} FROM ({everyone}) WHERE customer_id = marked.customer))" if why else reason
    )
