"""What the tabs share, worked out while the analyst is still looking at the cards. It all outlives a change of K."""

from collections.abc import Callable, Iterator
from functools import partial

from segmentation.analyses.forecast.section import tested_for
from segmentation.campaigns import holdout_size
from segmentation.campaigns.address_book import AddressBook
from segmentation.segments.fitting import Segmentation
from segmentation.shop.conditions import parse

FEWEST, MOST = 50_000, 2_000_000
"""With fewer customers a tab is quick anyway. With more, memory is spent only on the tabs that are opened."""


def steps(result: Segmentation) -> Iterator[Callable[[], object]]:
    data = result.data
    if not FEWEST <= len(data.table) <= MOST:
        return
    yield partial(parse, "true")  # which loads the parser
    if data.orders:
        yield lambda: data.numbered
        yield partial(tested_for, result)
        yield lambda: (data.lines.first_day, data.lines.revenue, data.lines.order_key)
        yield from (partial(data.lines.coded, title) for title in data.orders.details)
        yield partial(holdout_size.ordering_rates, data, holdout_size.USUAL_DAYS)
    yield lambda: AddressBook.of(data).households
