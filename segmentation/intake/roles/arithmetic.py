"""How an order file's numbers relate: total = quantity x price, less a discount, plus tax and shipping."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from segmentation.intake.roles.profile import Formula, Profile

HOLDS = 0.9
"""The share of rows on which a sum must come out."""
_ENOUGH_ROWS = 30


def times(*headers: str) -> Formula:
    return (
        (lambda number: number(headers[0]) * number(headers[1])) if headers[1:] else lambda number: number(headers[0])
    )


def plus(*headers: str) -> Formula:
    return lambda number: sum(map(number, headers[1:]), number(headers[0]))


def less(full: Formula, discount: str) -> Iterator[Formula]:
    """A discount as an amount, with either sign, as a rate and as a percentage."""
    yield lambda number: full(number) - number(discount)
    yield lambda number: full(number) + number(discount)
    yield lambda number: full(number) * (1 - number(discount))
    yield lambda number: full(number) * (1 - number(discount) / 100)


@dataclass(frozen=True)
class Arithmetic:
    profile: Profile
    quantities: Sequence[str]
    discounts: Sequence[str]
    additions: Sequence[tuple[str, ...]]
    """The sets of columns, such as tax and shipping, that may be added to the goods."""

    def share(self, total: str, formula: Formula) -> float:
        return self.profile.equal([(total, formula)])[0]

    def follows(self, total: str, part: str) -> bool:
        """Whether a column is another one, taken further towards what was paid."""
        factors = [(part,), *((part, quantity) for quantity in self.quantities if quantity not in (total, part))]
        same, *shares = self.profile.equal([(total, way) for each in factors for way in self._ways(total, *each)])
        return max(shares, default=0) >= HOLDS and max(shares) > same

    def is_for_all_units(self, total: str, price: str, quantity: str) -> bool:
        """Whether a column follows from a price times the quantity, and not as well from the price alone."""
        one, every = (
            max(self.profile.equal([(total, way) for way in self._ways(total, *factors)]))
            for factors in ((price,), (price, quantity))
        )
        return every >= HOLDS and every > one

    def _ways(self, total: str, *factors: str) -> Iterator[Formula]:
        used, goods = {total, *factors}, [times(*factors)]
        for discount in (header for header in self.discounts if header not in used):
            as_amount, as_negative, *as_rates = less(goods[0], discount)
            goods += [as_negative if self.profile[discount].numbers.sum() < 0 else as_amount, *as_rates]
        yield from goods
        for net, added in product(goods, (added for added in self.additions if not used & set(added))):
            yield _with(net, plus(*added))

    def is_nearer(self, header: str, one: Formula, other: Formula) -> bool:
        """Whether a column is about as large as one formula, and more so than the other."""
        own, near, far = (abs(self.profile.mean(formula)) for formula in (times(header), one, other))
        return 0.6 * near < own < 1.5 * near and abs(own - near) <= abs(own - far)

    def holds_the_quantity(self, price: str, quantity: str, *, surely: bool) -> bool:
        """Whether a price is for all the units. Divided by the quantity, such prices fall back on a price list."""
        if self.profile[price].filled < _ENOUGH_ROWS:
            return False
        listed = self.profile.variety(lambda n: n(price) / n(quantity)) < 0.7 * self.profile.variety(times(price))
        chance = 0.2 + 2 / self.profile[price].filled ** 0.5
        return listed or (not surely and self.profile.correlation(times(price), times(quantity)) > chance)


def _with(goods: Formula, added: Formula) -> Formula:
    return lambda number: goods(number) + added(number)
