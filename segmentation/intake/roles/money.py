"""Which columns give what the customer paid: an amount, or else a price times a quantity, less a discount."""

from functools import cached_property
from itertools import islice

from segmentation.common.formatting import listed, quoted
from segmentation.intake.roles import headings
from segmentation.intake.roles.arithmetic import HOLDS, Arithmetic, times
from segmentation.intake.roles.finder import MOST_OFFERED, Finder, Option
from segmentation.intake.roles.headings import HINT, fits, names, tier

_NO_MONEY = Option({"amount": (), "price": ()}, "No column holds money", "segments rest on recency and frequency")
_WHICH = "Which is what the customer paid?"
_MOST_UNKNOWN = 6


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


class _Money:
    """A file's spare numbers, by what their headers say."""

    def __init__(self, finder: Finder) -> None:
        self.finder, self.profile = finder, finder.profile
        self.named = finder.all_named("amount", where=lambda h: finder.is_numeric(h) and not fits("order_size", h))
        self.prices = finder.all_named("price", "final", "plain", HINT, where=finder.is_numeric)
        self.quantities = list(finder.roles.get("quantity", finder.named("quantity", where=finder.is_numeric)))
        self.discounts = finder.all_named("discount", "plain", HINT, where=finder.is_measure)
        hinted = finder.all_named("amount", HINT, where=finder.is_measure)
        self.hinted = [h for h in hinted if not (names("price", h) or headings.is_label(h) or fits("not_money", h))]
        # Beside a fee, the net is what the shop received.
        if finder.all_named("fee") and any(not fits("received", h) for h in self.named + self.hinted):
            self.named, self.hinted = ([h for h in own if not fits("received", h)] for own in (self.named, self.hinted))

    @cached_property
    def unknown(self) -> list[str]:
        """The numbers under headers that say nothing, those most like an order's money first."""
        numbers = islice(self.finder.unknown("amount", "number"), 4 * _MOST_UNKNOWN if self.named else None)
        return sorted(numbers, key=self._likeness, reverse=True)

    def _likeness(self, header: str) -> tuple[bool, bool, bool, float]:
        column = self.profile[header]
        is_plausible = not (column.is_serial or column.is_rate) and column.distinct > 1
        return is_plausible, column.zeros < 0.5, column.is_money, column.typical * column.filled

    @cached_property
    def sums(self) -> list[str]:
        return [h for h in self.unknown if self._likeness(h)[0] and not self.profile[h].is_count][:_MOST_UNKNOWN]

    @cached_property
    def counts(self) -> list[str]:
        """The columns that may say how many, though no header plainly does. `Amount` also means that."""
        maybe = [*self.finder.called("amount"), *self.finder.all_named("quantity", HINT), *self.unknown]
        if any(fits("of_one_unit", header) for header in self.prices):
            maybe += self.finder.all_named("order_size")
        else:  # beside how many items an order has, a bare price is the order's
            maybe = [header for header in maybe if not fits("order_size", header)]
        counts = [h for h in dict.fromkeys(maybe) if self.profile[h].is_count and self.profile[h].zeros < 0.05]
        counts = [h for h in counts if self.profile[h].distinct > 1 and not headings.is_label(h)][:_MOST_UNKNOWN]
        # A till's or a clerk's number is small too, but it stays the same within an order.
        return sorted((h for h in counts if not self._is_orders_own(h)), key=lambda h: self.profile.mean(times(h)))[:3]

    @cached_property
    def reductions(self) -> list[str]:
        """The columns with unknown headers that look like discounts: rates, or numbers that are often zero."""
        varied = [header for header in self.unknown if self.profile[header].distinct > 1]
        rates = [header for header in varied if self.profile[header].is_rate]
        return [*dict.fromkeys(rates + [header for header in varied if self.profile[header].zeros > 0.2])][:2]

    @cached_property
    def arithmetic(self) -> Arithmetic:
        taxes, charges = (self.finder.all_named(topic, where=self.finder.is_measure)[:3] for topic in ("tax", "charge"))
        added: list[tuple[str, ...]] = [
            (header,) for header in (*taxes, *charges, *self.sums[:3]) if header not in self.reductions
        ]
        added += [(*tax, *charges[:n]) for tax in (*zip(taxes), taxes) for n in (0, 1, len(charges))]
        discounts = self.discounts[:2] or self.reductions
        return Arithmetic(
            self.profile, self.quantities[:1] or self.counts, discounts, [*filter(None, dict.fromkeys(added))]
        )

    def find_amount(self) -> None:
        if self.named:
            self._from_named()
        elif self.prices and self.quantities:
            self._beside_price()
        elif self.hinted:
            best, *rivals = self._furthest(sorted(self.hinted, key=self._likeness, reverse=True), self.sums)
            others = [h for h in (*self.sums, *self.prices) if h != best and not self.arithmetic.follows(best, h)]
            if rivals or others or best not in self.hinted or self._is_small(best) or self._lacks_discount(best):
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
        elif self._is_small(best) and (larger := self._larger_than(best)):
            question = f"{quoted(best)} does not look like money, and {quoted(larger[0])} does. {_WHICH}"
            finder.ask("amount", question, [*map(self._amount, [*larger[:3], best])])
        elif price and len(equals) == 1 and self._is_before_discount(best, price):
            question = f"{quoted(best)} is quantity times price, before {quoted(self.discounts[0])}. {_WHICH}"
            finder.ask("amount", question, [self._priced(price, self.quantities[0]), self._amount(best)])
        else:
            finder.choose("amount", sorted(equals, key=lambda h: (self._likeness(h), h in self.named), reverse=True))

    def _furthest(self, best: list[str], others: list[str]) -> list[str]:
        """Of the best named columns, or those worked out from them, the ones from which no other is worked out."""
        pool = list(dict.fromkeys([*best, *others]))[: 2 * _MOST_UNKNOWN]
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
        totals = [h for h in dict.fromkeys([*self.hinted, *self.prices, *self.sums]) if h != unit]
        totals = [h for h in totals if check.is_nearer(h, full, times(unit)) or check.follows(h, unit)]
        totals = [h for h in totals if check.share(h, full) < 1 and check.share(h, times(unit)) < HOLDS]
        if not totals:
            return
        best = self._furthest(totals, [])[0]
        if check.follows(best, unit) and not headings.says_nothing(best):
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
            finder.take("discount", [header for header in self.discounts if names("discount", header)])
            kept = Option({"discount": ()}, "There is no discount to take off")
            finder.propose("discount", self.discounts or [h for h in self.reductions if self.profile[h].is_rate], kept)
            if "discount" not in finder.roles and self.reductions:
                question = f"{quoted(self.reductions[0])} is often zero. Is it a discount?"
                finder.ask("discount", question, [kept, *(finder.option("discount", h) for h in self.reductions)])

    def guess(self, likely: list[str] | None = None) -> None:
        """No header plainly names the money, so the values have to."""
        if not likely:
            costs = self.finder.all_named("cost", where=self.finder.is_measure)
            pool = self.prices or sorted([*costs, *self.sums], key=self._likeness, reverse=True)
            likely = list(dict.fromkeys([*self._furthest(pool[:1], pool), *pool, *self.sums]))
        if not likely:
            few = [header for header in self.finder.spare("amount", "number") if self.profile[header].is_money]
            few += [h for h in self.unknown if h not in few and (self._likeness(h)[0] or h in self.counts)]
            if few:
                question = f"No header names the amount. Is {listed([quoted(h) for h in few[:3]], 'or')} money?"
                self.finder.ask("amount", question, [_NO_MONEY, *map(self._amount, few[:3])])
            return
        best, options = likely[0], [*map(self._amount, likely[:MOST_OFFERED]), _NO_MONEY]
        if "price" in self.finder.roles:
            pass
        elif self._lacks_discount(best):
            options.insert(0, self._priced(best, None))
        elif not any(self.arithmetic.follows(best, other) for other in likely[1:]):
            for quantity in (self.quantities or self.counts)[:1]:
                options.insert(0 if self._is_unit_price(best, quantity) else 1, self._priced(best, quantity))
        self.finder.ask("amount", f"No header plainly names the amount. {_WHICH}", options)

    def _is_unit_price(self, header: str, quantity: str) -> bool:
        column, check = self.profile[header], self.arithmetic
        if check.holds_the_quantity(header, quantity, surely=False) or fits("amount", header):
            return False
        is_listed = 2 * column.distinct < column.filled and not self._is_orders_own(header)
        return is_listed or fits("price", header) or fits("of_one_unit", header)

    def _is_orders_own(self, header: str) -> bool:
        order = self.finder.roles.get("order", ())
        return bool(order) and self.profile.repeats(order) and self.profile.determines(order[0], header)

    def _is_small(self, header: str) -> bool:
        return self.profile[header].is_count or self.profile[header].is_rate

    def _larger_than(self, header: str) -> list[str]:
        others = [
            h
            for h in (*self.named, *self.hinted, *self.sums, *self.finder.all_named("cost"))
            if self.profile[h].is_money
        ]
        return [h for h in others if self.profile[h].typical > 2 * self.profile[header].typical]

    def _lacks_discount(self, header: str) -> bool:
        given = self.discounts and self.profile[self.discounts[0]].zeros < 1
        return bool(given) and fits("before_discount", header) and not self._is_orders_own(header)

    def _is_before_discount(self, total: str, price: str) -> bool:
        if not (self.quantities and self.discounts and names("discount", self.discounts[0])):
            return False
        is_full = self.arithmetic.share(total, times(price, self.quantities[0])) > 0.99
        is_net = tier("price", price) == "final" or tier("amount", total) in ("net_sales", "net", "final", "paid")
        return is_full and not is_net and self.profile[self.discounts[0]].zeros < 0.98

    def _amount(self, header: str) -> Option:
        return self.finder.option("amount", header)

    def _priced(self, price: str, quantity: str | None) -> Option:
        factors = (quantity, price) if quantity else (price,)
        label, effect = f"Amount is {' times '.join(map(quoted, factors))}", self.finder.worth(times(*factors))
        if self.discounts and tier("price", price) != "final":
            label, effect = f"{label}, less {quoted(self.discounts[0])}", f"{effect}, before the discount"
        return Option({"price": (price,), "quantity": factors[:-1], "amount": ()}, label, effect)
