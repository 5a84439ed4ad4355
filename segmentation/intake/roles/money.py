"""Which columns give what the customer paid: an amount, or else a price times a quantity, less a discount."""

from functools import partial

from segmentation.common.formatting import listed, quoted
from segmentation.intake.roles import headings
from segmentation.intake.roles.arithmetic import HOLDS, times
from segmentation.intake.roles.finder import MOST_OFFERED, Finder, Option
from segmentation.intake.roles.headings import fits, names, tier
from segmentation.intake.roles.numbers import MOST_UNKNOWN, Numbers

_NO_MONEY = Option({"amount": (), "price": ()}, "No column holds money", "segments rest on recency and frequency")
_WHICH = "Which is what the customer paid?"


def find_money(finder: Finder) -> None:
    if not (finder.roles.get("amount") or finder.roles.get("price")):
        money = _Money(finder)
        if "amount" not in finder.roles:
            money.find_amount()
        if not finder.roles.get("amount") and "price" not in finder.roles:
            money.find_price()
        if not finder.roles.keys() & {"amount", "price"}:
            money.guess()
    if finder.roles.get("price") and not finder.roles.get("amount"):
        _Money(finder).complete_price()


class _Money(Numbers):
    """Takes or proposes the roles that these numbers allow."""

    def find_amount(self) -> None:
        if self.named:
            self._from_named()
        elif self.prices and self.quantities:
            self._beside_price()
        elif self.hinted:
            best, *rivals = self._furthest(sorted(self.hinted, key=self.likeness, reverse=True), self.sums)
            others = [h for h in (*self.sums, *self.prices) if h != best and not self.arithmetic.follows(best, h)]
            if rivals or others or best not in self.hinted or self.is_small(best) or self.lacks_discount(best):
                self.guess(list(dict.fromkeys([best, *rivals, *self.hinted, *others])))
            self.finder.take("amount", [best])

    def _from_named(self) -> None:
        finder, top = self.finder, tier("amount", self.named[0])
        equals = [header for header in self.named if tier("amount", header) == top]
        if top != "net_sales":
            equals = self._furthest(equals, [*self.named, *self.hinted, *self.sums])
        best = equals[0]
        price = self.prices[0] if self.prices else None
        if price and not self.quantities and best in self.counts and not self.profile[price].is_count:
            if fits("of_one_unit", price):
                finder.take("quantity", [best])
            else:
                question = f"{quoted(best)} holds small whole numbers, so it may say how many. {_WHICH}"
                finder.ask("amount", question, [self._priced(price, best), self._amount(best), self._amount(price)])
        elif best not in self.named + self.hinted:
            question = f"{quoted(best)} is worked out from {quoted(self.named[0])}. {_WHICH}"
            finder.ask("amount", question, [self._amount(best), self._amount(self.named[0])])
        elif self.is_small(best) and (larger := self.larger_than(best)):
            question = f"{quoted(best)} does not look like money, and {quoted(larger[0])} does. {_WHICH}"
            finder.ask("amount", question, [*map(self._amount, [*larger[:3], best])])
        elif price and len(equals) == 1 and self.is_before_discount(best, price):
            question = f"{quoted(best)} is quantity times price, before {quoted(self.discounts[0])}. {_WHICH}"
            finder.ask("amount", question, [self._priced(price, self.quantities[0]), self._amount(best)])
        else:
            finder.choose("amount", sorted(equals, key=lambda h: (self.likeness(h), h in self.named), reverse=True))

    def _furthest(self, best: list[str], others: list[str]) -> list[str]:
        """Of the best named columns, or those worked out from them, the ones from which no other is worked out."""
        pool = list(dict.fromkeys([*best, *others]))[: 2 * MOST_UNKNOWN]
        reached, ends = list(best), []
        for header in reached:
            later = [other for other in pool if other != header and self.arithmetic.follows(other, header)]
            reached += [other for other in later if other not in reached]
            ends += [header] * (not later)
        if len(ends) > 1 and not self.quantities:  # `Amount` times `Price` may give `Total`
            ends = [end for end in ends if any(self.arithmetic.follows(end, price) for price in self.prices)] or ends
        return ends or best

    def _beside_price(self) -> None:
        """With a quantity and a unit price, another column may still hold the row's total, after a discount."""
        quantity = self.quantities[0]
        unit = min(self.prices, key=lambda header: (not fits("of_one_unit", header), self.profile[header].typical))
        full, check = times(unit, quantity), self.arithmetic
        is_total = partial(check.is_for_all_units, price=unit, quantity=quantity)
        totals = [h for h in dict.fromkeys([*self.hinted, *self.prices, *self.sums]) if h != unit]
        # `Total Cost` may be the buyer's.
        costs = self.finder.all_named("cost", where=self.finder.is_measure)
        totals += [header for header in costs if check.share(header, full) > 0.2 or is_total(header)]
        totals = [h for h in totals if check.is_nearer(h, full, times(unit)) or is_total(h)]
        self.prices = [header for header in self.prices if header not in totals]
        totals = [h for h in totals if check.share(h, full) < 1 and check.share(h, times(unit)) < HOLDS]
        if not totals:
            return
        best = self._furthest(totals, [])[0]
        if is_total(best) and not headings.says_nothing(best):
            self.finder.take("amount", [best])
        elif self.profile.correlation(times(best), full) > 0.8:
            question = f"{quoted(best)} is close to {quoted(quantity)} times {quoted(unit)}, but not equal. {_WHICH}"
            self.finder.ask("amount", question, [self._amount(best), self._priced(unit, quantity)])

    def find_price(self) -> None:
        finder, prices = self.finder, [h for h in self.prices if tier("price", h) == tier("price", self.prices[0])]
        if not prices:
            return
        price, quantity = prices[0], next(iter(self.quantities or finder.roles.get("quantity", ())), None)
        may_ask = "amount" not in finder.roles
        if (
            may_ask
            and quantity
            and self.arithmetic.holds_the_quantity(price, quantity, surely=fits("of_one_unit", price))
        ):
            question = f"{quoted(price)} grows with {quoted(quantity)}, so it may be for all the units. {_WHICH}"
            finder.ask("amount", question, [self._amount(price), self._priced(price, quantity)])
        elif may_ask and not quantity and (totals := [h for h in self.sums if self.arithmetic.follows(h, price)]):
            self.guess([*self._furthest(totals, self.sums), price])
        elif names("price", price) or quantity or not may_ask:
            finder.choose("price", prices)

    def complete_price(self) -> None:
        finder, price = self.finder, self.finder.roles["price"][0]
        finder.choose("quantity", self.quantities)
        finder.propose("quantity", self.counts, Option({"quantity": ()}, "Each row is for one unit"))
        if tier("price", price) != "final":
            named = [header for header in self.discounts if names("discount", header)]
            kept = Option({"discount": ()}, "No discount is taken off")
            if named and "discount" not in finder.roles and self.is_orders_sum(named[0]):
                question = f"{quoted(named[0])} is the same on all the rows of an order. Is it given on each of them?"
                finder.ask("discount", question, [kept, finder.option("discount", named[0])])
            finder.take("discount", named)
            finder.propose("discount", self.discounts or [h for h in self.reductions if self.profile[h].is_rate], kept)
            if "discount" not in finder.roles and self.reductions:
                question = f"{quoted(self.reductions[0])} is often zero. Is it a discount?"
                finder.ask("discount", question, [kept, *(finder.option("discount", h) for h in self.reductions)])

    def guess(self, likely: list[str] | None = None) -> None:
        """No header plainly names the money, so the values have to."""
        if not likely:
            costs = self.finder.all_named("cost", where=self.finder.is_measure)
            pool = self.prices or sorted([*costs, *self.sums], key=self.likeness, reverse=True)
            likely = list(dict.fromkeys([*self._furthest(pool[:1], pool), *pool, *self.sums]))
        if not likely:
            few = [header for header in self.finder.spare("amount", "number") if self.profile[header].is_money]
            few += [h for h in self.unknown if h not in few and (self.likeness(h)[0] or h in self.counts)]
            if few:
                question = f"No header names the amount. Is {listed([quoted(h) for h in few[:3]], 'or')} money?"
                self.finder.ask("amount", question, [_NO_MONEY, *map(self._amount, few[:3])])
            return
        best, options = likely[0], [*map(self._amount, likely[:MOST_OFFERED]), _NO_MONEY]
        if "price" in self.finder.roles:
            pass
        elif self.lacks_discount(best):
            options.insert(0, self._priced(best, None))
        elif not any(self.arithmetic.follows(best, other) for other in likely[1:]):
            for quantity in (self.quantities or self.counts)[:1]:
                options.insert(0 if self.is_unit_price(best, quantity) else 1, self._priced(best, quantity))
        self.finder.ask("amount", f"No header plainly names the amount. {_WHICH}", options)

    def _amount(self, header: str) -> Option:
        return self.finder.option("amount", header)

    def _priced(self, price: str, quantity: str | None) -> Option:
        factors = (quantity, price) if quantity else (price,)
        label, effect = f"Amount is {' times '.join(map(quoted, factors))}", self.finder.worth(times(*factors))
        if self.discounts and tier("price", price) != "final":
            label, effect = f"{label}, less {quoted(self.discounts[0])}", f"{effect}, before the discount"
        return Option({"price": (price,), "quantity": factors[:-1], "amount": ()}, label, effect)
