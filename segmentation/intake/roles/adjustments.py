"""What bears on an order's amount: its currency, refunds and disputes, and its cost."""

import re
from itertools import islice

from segmentation.common.formatting import quoted
from segmentation.intake.roles import headings
from segmentation.intake.roles.arithmetic import HOLDS, times
from segmentation.intake.roles.finder import Finder, Option
from segmentation.intake.roles.headings import HINT, fits, is_converted
from segmentation.intake.roles.profile import Formula
from segmentation.shop.choices import has_money
from segmentation.shop.vocabulary import CURRENCY_CODES


def _currencies(finder: Finder) -> list[str]:
    profile = finder.profile
    if named := finder.named("currency", where=lambda header: not profile[header].is_numeric):
        return named
    coded = [
        header
        for header in finder.spare("currency", "text")
        if profile[header].distinct < 100
        and profile[header].mostly(lambda value: bool(re.fullmatch(CURRENCY_CODES, value.upper())))
    ]
    return sorted(coded, key=lambda header: -profile[header].distinct)


def find_converted(finder: Finder) -> None:
    """With several currencies, the amount converted to one of them is the amount."""
    amounts = [h for h in finder.all_named("amount", *headings.topics()["amount"]) if finder.is_numeric(h)]
    converted = [header for header in amounts if is_converted(header) and not fits("subtotal", header)]
    originals = finder.named("amount", where=lambda header: finder.is_numeric(header) and not is_converted(header))
    currencies = [header for header in _currencies(finder) if not is_converted(header)] if originals else []
    if "amount" not in finder.roles and len(converted) == 1 and currencies:
        several = len(finder.text.values(currencies[0]).keys() - {""}) > 1
        finder.choose("amount", converted if several else originals)
    if any(map(is_converted, finder.roles.get("amount", ()))):
        refunds = finder.all_named("refund", "plain", HINT, where=finder.is_measure, or_blank=True)
        finder.take("refund", [header for header in refunds if is_converted(header)])
        taken = finder.roles.get("refund") or finder.named("refund", where=finder.is_numeric)
        if currencies and taken and not is_converted(taken[0]):
            finder.take("unconverted", originals)


def find_currency(finder: Finder, money: str) -> None:
    if "currency" in finder.roles:
        return
    currencies = _currencies(finder)
    if any(map(is_converted, finder.roles.get(money, ()))):
        own = finder.called("convertedcurrency", "basecurrency", "basecurrencycode")
        # A plain currency column then speaks of the amount before conversion, where the file has one.
        has_original = finder.roles.get("unconverted") or finder.named("amount", where=finder.is_numeric)
        currencies = own or ([] if has_original else currencies)
    finder.take("currency", currencies)


def find_refunds(finder: Finder) -> None:
    roles = finder.roles
    if has_money(finder.found()) and not any(fits("net_of_refunds", header) for header in roles.get("amount", ())):
        _find_refund(finder)
        disputed, outcomes = finder.named("dispute", where=finder.is_numeric), finder.named("dispute_status")
        if disputed and outcomes:
            finder.take("dispute", disputed)
            finder.take("dispute_status", outcomes)


def find_cancellations(finder: Finder) -> None:
    """The dates and flags that take back a whole order. Whether an unpaid order is a sale is the analyst's call."""

    def is_mixed(header: str) -> bool:
        return finder.is_flag(header) and finder.profile[header].distinct > 1

    marks = finder.named("cancelled", or_blank=True)[:1]
    if all(fits("in_part", header) for header in finder.roles.get("refund", ())):
        marks += (
            finder.named("refund", where=finder.is_flag) or finder.named("flag", "returned", where=finder.is_flag)
        )[:1]
    marks += finder.all_named("flag", "test", "deleted", "fraud", where=is_mixed)
    unpaid = finder.named("flag", "unpaid", where=is_mixed)[:1]
    if unpaid and not finder.roles.keys() & {"cancelled", "status"}:
        left_out, kept = (
            Option({"cancelled": (*unpaid, *marks)}, "Leave them out"),
            Option({"cancelled": (*marks,)}, "Count them"),
        )
        finder.ask("cancelled", f"{quoted(unpaid[0])} says no on some rows. Are those sales?", [left_out, kept])
    finder.take("cancelled", marks, len(marks))


def _find_refund(finder: Finder) -> None:
    profile, amount = finder.profile, finder.roles.get("amount", ())[:1]

    def is_still_in(refund: str) -> bool:
        """Not so where the amount is another column less the refund."""
        totals = finder.all_named("amount", where=finder.is_numeric) if profile[refund].zeros < 1 else []
        gaps = [(refund, way) for total in totals for own in amount for way in _gaps(total, own)]
        return max(profile.equal(gaps), default=0) < HOLDS

    if named := finder.named("refund", where=finder.is_measure, or_blank=True):
        finder.take("refund", [*filter(is_still_in, named)])
    elif "refund" not in finder.roles:
        hinted = finder.all_named("refund", HINT, where=lambda header: profile[header].is_money)
        # Under any header, a column that is mostly empty and otherwise often the whole amount gives money back.
        for paid in amount:
            unknown = islice(finder.unknown("refund", "number"), 24)
            rare = [h for h in unknown if profile[h].filled * (1 - profile[h].zeros) < 0.3 * profile[paid].filled]
            hinted += [header for header in rare if profile.equal([(header, times(paid))])[0] > 0.3]
        finder.propose("refund", [*filter(is_still_in, hinted)], Option({"refund": ()}, "Nothing is to be taken off"))


def _gaps(one: str, other: str) -> list[Formula]:
    return [lambda number: number(one) - number(other), lambda number: number(other) - number(one)]


def find_payment(finder: Finder) -> None:
    """A join of items to payments repeats each payment, and the payment's own number tells them apart."""
    order, amount = finder.roles.get("order"), finder.roles.get("amount")
    if order and amount and (payments := finder.named("payment")) and finder.profile.repeats(order):
        once = finder.profile.tally((*order, payments[0]), amount).agreement > 0.99
        if once and (fits("of_a_payment", amount[0]) or finder.profile.tally(order, amount).agreement < 1):
            finder.take("payment", payments)


def find_costs(finder: Finder) -> None:
    """The profit or the cost, and the price that shares an order's total out over its lines."""
    roles, profile = finder.roles, finder.profile
    if not has_money(finder.found()):
        return
    prices = finder.named("price", where=finder.is_numeric)
    quantities = [*roles.get("quantity", finder.named("quantity", where=finder.is_numeric))][:1]
    money = [*(roles.get("amount") or ()), *(roles.get("price") or prices)]

    def is_profit(header: str) -> bool:
        """A margin is as often a percentage, which does not grow with the sale."""
        is_sum = headings.tier("profit", header) == "plain" or profile.correlation(times(header), times(money[0])) > 0.3
        return finder.is_measure(header) and not profile[header].is_rate and is_sum

    def is_cost(header: str) -> bool:
        """Some shops call their prices costs."""
        if not finder.is_measure(header) or profile[header].zeros == 1:
            return False
        ways = [times(header), *(times(header, quantity) for quantity in quantities)]
        return max(profile.equal([(paid, way) for paid in money for way in ways])) < 0.2

    if not roles.get("cost"):
        finder.take("profit", finder.named("profit", where=is_profit))
    if not roles.get("profit"):
        finder.take("cost", finder.named("cost", where=is_cost))
    if roles.get("amount"):
        if prices and roles.get("order") and profile.repeats(roles["order"], share=0):
            finder.take("price", prices)
        if roles.get("price") or roles.get("cost"):
            finder.take("quantity", quantities)
