"""An order file's spare numbers, sorted by what their headers and values say that they may be."""

from functools import cached_property
from itertools import islice

from segmentation.intake.roles import headings
from segmentation.intake.roles.arithmetic import Arithmetic, times
from segmentation.intake.roles.finder import Finder
from segmentation.intake.roles.headings import HINT, fits, names, tier

MOST_UNKNOWN = 6


class Numbers:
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
        numbers = islice(self.finder.unknown("amount", "number"), 4 * MOST_UNKNOWN if self.named else None)
        return sorted(numbers, key=self.likeness, reverse=True)

    def likeness(self, header: str) -> tuple[bool, bool, bool, float]:
        column = self.profile[header]
        is_plausible = not (column.is_serial or column.is_rate) and column.distinct > 1
        return is_plausible, column.zeros < 0.5, column.is_money, column.typical * column.filled

    @cached_property
    def sums(self) -> list[str]:
        return [h for h in self.unknown if self.likeness(h)[0] and not self.profile[h].is_count][:MOST_UNKNOWN]

    @cached_property
    def counts(self) -> list[str]:
        """The columns that may say how many, though no header plainly does. `Amount` also means that."""
        maybe = [*self.finder.called("amount"), *self.finder.all_named("quantity", HINT), *self.unknown]
        if any(fits("of_one_unit", header) for header in self.prices):
            maybe += self.finder.all_named("order_size")
        else:  # beside how many items an order has, a bare price is the order's
            maybe = [header for header in maybe if not fits("order_size", header)]
        counts = [h for h in dict.fromkeys(maybe) if self.profile[h].is_count and self.profile[h].zeros < 0.05]
        counts = [h for h in counts if self.profile[h].distinct > 1 and not headings.is_label(h)][:MOST_UNKNOWN]
        # A till's or a clerk's number is small too, but it stays the same within an order.
        return sorted((h for h in counts if not self.is_orders_own(h)), key=lambda h: self.profile.mean(times(h)))[:3]

    @cached_property
    def reductions(self) -> list[str]:
        """The columns with unknown or vague headers that look like discounts: rates, or numbers that are often zero."""
        varied = [header for header in (*self.unknown, *self.hinted) if self.profile[header].distinct > 1]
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

    def is_unit_price(self, header: str, quantity: str) -> bool:
        column, check = self.profile[header], self.arithmetic
        if check.holds_the_quantity(header, quantity, surely=False) or fits("amount", header):
            return False
        is_listed = 2 * column.distinct < column.filled and not self.is_orders_own(header)
        return is_listed or fits("price", header) or fits("of_one_unit", header)

    def is_orders_own(self, header: str) -> bool:
        order = self.finder.roles.get("order", ())
        return bool(order) and not self.profile[order[0]].is_unique and self.profile.determines(order[0], header)

    def is_orders_sum(self, header: str) -> bool:
        """Whether a column repeats one sum of money on each line of an order. A rate may well be repeated."""
        order, column = self.finder.roles.get("order"), self.profile[header]
        tally = self.profile.tally(order, (header,)) if order and column.is_money else None
        return tally is not None and tally.rows - tally.keys >= 3 and tally.agreement > 0.95

    def is_small(self, header: str) -> bool:
        return self.profile[header].is_count or self.profile[header].is_rate

    def larger_than(self, header: str) -> list[str]:
        others = [
            h
            for h in (*self.named, *self.hinted, *self.sums, *self.finder.all_named("cost"))
            if self.profile[h].is_money
        ]
        return [h for h in others if self.profile[h].typical > 2 * self.profile[header].typical]

    def lacks_discount(self, header: str) -> bool:
        given = self.discounts and self.profile[self.discounts[0]].zeros < 1
        return bool(given) and fits("before_discount", header) and not self.is_orders_own(header)

    def is_before_discount(self, total: str, price: str) -> bool:
        if not (self.quantities and self.discounts and names("discount", self.discounts[0])):
            return False
        is_full = self.arithmetic.share(total, times(price, self.quantities[0])) > 0.99
        is_net = tier("price", price) == "final" or tier("amount", total) in ("net_sales", "net", "final", "paid")
        return is_full and not is_net and self.profile[self.discounts[0]].zeros < 0.98
