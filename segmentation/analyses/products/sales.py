"""Revenue and buyers for each segment and each product, or each value of any other detail of the lines."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation.analyses.products.charges import goods
from segmentation.segments.fitting import Segmentation
from segmentation.segments.naming import NOT_SEGMENTED
from segmentation.shop.lines import Lines, Whole, pairs

NOT_NAMED = "(not named)"
FEWEST_BUYERS = 5
_FLUKE = 0.001
"""How often a product may seem to have a companion when it has none. A page tries dozens of products."""
_HALF_BELIEVED = 20
"""With this many buyers, half of a product's lead in a segment is believed."""


@dataclass(frozen=True)
class Companion:
    """Of a segment's `buyers` of one product, `both` also bought the `other`."""

    product: int
    other: int
    buyers: int
    both: int
    usual_share: float
    """The share of the whole segment that bought the other."""


@dataclass(frozen=True, eq=False)
class Sales:
    """Tables have a row for each segment, a last one for those not segmented, and a column for each name."""

    result: Segmentation
    title: str

    @property
    def lines(self) -> Lines:
        return self.result.data.lines

    @property
    def names(self) -> list[str]:
        return self.lines.coded(self.title).names

    @cached_property
    def goods(self) -> NDArray[np.bool_]:
        return goods(self.names)

    @cached_property
    def revenue(self) -> NDArray[np.float64]:
        return self._sums(self.lines.revenue)

    @cached_property
    def profit(self) -> NDArray[np.float64]:
        return self._sums(np.nan_to_num(self.lines.profit))

    @cached_property
    def margin(self) -> NDArray[np.float64]:
        """Over the lines whose profit is known."""
        covered = self._sums(self.lines.revenue * ~np.isnan(self.lines.profit))
        return self.profit / np.where(covered > 0, covered, np.nan)

    @cached_property
    def buyers(self) -> NDArray[np.int_]:
        return self._table(*self._bought)

    @property
    def size(self) -> NDArray:
        """What products are ranked by: revenue, or buyers where the file has no money."""
        return self.revenue if self.revenue.any() else self.buyers

    @cached_property
    def first_buyers(self) -> NDArray[np.int_]:
        """The customers whose first order held each product."""
        return self._table(*self._pairs(self.lines.on_first_day))

    @cached_property
    def lift(self) -> NDArray[np.float64]:
        """A product's share of the segment's spend over its share of everyone's. Without money, of their purchases."""
        size = np.maximum(self.size, 0) * self.goods
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.nan_to_num(size / size.sum(axis=1, keepdims=True) / (size.sum(axis=0) / size.sum()))

    @cached_property
    def typical(self) -> NDArray[np.float64]:
        """The lift, shrunk toward 1 where buyers are few."""
        return 1 + (self.lift - 1) * self.buyers / (self.buyers + _HALF_BELIEVED)

    def top(self, values: NDArray, most: int) -> list[int]:
        """The real products with the highest values above zero."""
        values = np.where(self.goods, values, 0)
        return [int(code) for code in np.argsort(-values, kind="stable")[:most] if values[code] > 0]

    def companions(self, segment: int, products: list[int]) -> list[Companion]:
        """For each product, what its buyers in the segment are most unusually keen on, if that is beyond chance."""
        from scipy.special import bdtrc

        customer, code = self._bought
        own = (self.result.labels[customer] == segment) & self.goods[code]
        customer, code, buyers, found = customer[own], code[own], self.buyers[segment], []
        for product in products:
            has = np.zeros(len(self.result.labels), bool)
            has[customer[code == product]] = True
            both = np.bincount(code[has[customer]], minlength=len(buyers))
            # Those who buy a lot buy more of everything, so expect the others in step with their baskets.
            reach = (both.sum() - both[product]) / max(1, len(code) - both[product])
            keenness = (both - buyers * reach) / np.sqrt(np.maximum(buyers * reach * (1 - reach), 1))
            keenness[(both < FEWEST_BUYERS) | (both * self._size(segment) <= buyers * both[product])] = 0
            keenness[product] = 0
            other = int(keenness.argmax())
            by_chance = bdtrc(both[other] - 1, buyers[other], reach) * np.count_nonzero(buyers)
            if keenness[other] > 0 and by_chance < _FLUKE:
                usual = buyers[other] / self._size(segment)
                found.append(Companion(product, other, int(both[product]), int(both[other]), usual))
        return found

    def table(self) -> pd.DataFrame:
        """Every segment and product, with charges and unnamed lines, so that it adds up to the receipt."""
        segment, code = np.nonzero((self.buyers > 0) | (self.revenue != 0))
        order = np.lexsort((code, -self.revenue[segment, code].round(6), segment))
        cell = segment[order], code[order]
        columns = {
            "segment": np.array([*self.result.model.names, NOT_SEGMENTED], object)[cell[0]],
            "product": np.array([NOT_NAMED, *self.names[1:]], object)[cell[1]],
            "revenue": self.revenue[cell].round(6),
            "buyers": self.buyers[cell],
            "first_order_buyers": self.first_buyers[cell],
            "typical": np.where(self.goods[cell[1]], self.typical[cell].round(2), np.nan),
        }
        return pd.DataFrame(columns | ({"profit": self.profit[cell].round(6)} if self.lines.orders.has_profit else {}))

    def _size(self, segment: int) -> int:
        return self.result.profiles[segment].customers

    @cached_property
    def _counted(self) -> NDArray[np.bool_]:
        return self.lines.within(self.result.data.lookback)

    @cached_property
    def _bought(self) -> tuple[Whole, Whole]:
        return self._pairs(self._counted & self.lines.purchase)

    def _pairs(self, rows: NDArray[np.bool_]) -> tuple[Whole, Whole]:
        return pairs(self.lines.customer[rows], self.lines.coded(self.title).codes[rows])

    def _sums(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return self._table(self.lines.customer, self.lines.coded(self.title).codes, values * self._counted)

    def _table(self, customer: Whole, code: Whole, weights: NDArray[np.float64] | None = None) -> NDArray:
        rows, columns = self.result.k + 1, len(self.names)
        cells = self.result.labels[customer].astype(np.intp) * columns + code
        return np.bincount(cells, weights, rows * columns).reshape(rows, columns)
