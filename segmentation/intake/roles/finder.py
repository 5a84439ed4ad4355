"""Finds a column for each role, from its header and what its values look like."""

import re
from collections.abc import Callable

from segmentation.common.formatting import listed, quoted
from segmentation.errors import Doubt
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.roles import headings
from segmentation.intake.roles.vendors import VENDORS, Vendor
from segmentation.intake.statuses import status_word
from segmentation.intake.values.dates import day_shaped, is_day
from segmentation.intake.values.numbers import is_number
from segmentation.shop import vocabulary as words
from segmentation.shop.choices import ROLES, Roles
from segmentation.shop.vocabulary import NO, REFUND_TYPES, YES, squash

_LIKE_MONEY = r"[$€£¥₹]|[.,](?!0+$|\d{3}$)\d+$"
Test = Callable[[str], bool]


def vendor_of(text: TextTable, statuses: set[str]) -> Vendor | None:
    headers = {squash(header) for header in text.headers}
    for vendor in VENDORS:
        if any(mark <= headers for mark in vendor.headers) or any(mark <= statuses for mark in vendor.statuses):
            return vendor
    return None


def spare_columns(text: TextTable, roles: Roles) -> list[str]:
    taken = {header for headers in roles.values() for header in headers}
    return [header for header in text.headers if header not in taken]


class Finder:
    """Fills the roles that are still open. The first column taken for a role keeps it."""

    def __init__(self, text: TextTable, roles: Roles) -> None:
        self.text, self.profile, self.roles = text, text.profile, roles
        self.rivals: dict[str, list[str]] = {}

    def found(self) -> Roles:
        return {role: self.roles[role] for role in ROLES if self.roles.get(role)}

    def doubts(self) -> list[Doubt]:
        """Which of several equally likely columns to use, unless they hold the same on every row."""
        return [
            Doubt.between(
                f"{listed([quoted(header) for header in headers])} could each be the {ROLES[role].lower()}. "
                "Which one should be used?",
                f"column:{role}",
                {header: f"{header}: {'; '.join(self.text.sample[header][:3])}" for header in headers},
            )
            for role, headers in self.rivals.items()
            if self.text.profile.differ(headers)
        ]

    def take(self, role: str, headers: list[str], most: int = 1) -> None:
        if role not in self.roles and headers:
            self.roles[role] = tuple(headers[:most])

    def ask_between(self, role: str, headers: list[str]) -> None:
        if role not in self.roles and len(headers) > 1:
            self.rivals[role] = headers
        self.take(role, headers)

    def passing(self, test: Test) -> list[str]:
        return [header for header in spare_columns(self.text, self.roles) if self.text.mostly(header, test)]

    def all_named(self, topic: str, *tiers: str, where: Test = bool, or_blank: bool = False) -> list[str]:
        """The spare columns whose headers fit these tiers of a topic, or else any but a hint. The best come first."""
        tiers = tiers or tuple(tier for tier in headings.topics()[topic] if tier != headings.HINT)
        fitting = [
            header
            for header in spare_columns(self.text, self.roles)
            if headings.tier(topic, header) in tiers and (or_blank or self.profile[header].filled) and where(header)
        ]
        return sorted(fitting, key=lambda header: tiers.index(headings.tier(topic, header) or ""))

    def named(self, topic: str, *tiers: str, where: Test = bool, or_blank: bool = False) -> list[str]:
        """Those of `all_named` that fit best."""
        fitting = self.all_named(topic, *tiers, where=where, or_blank=or_blank)
        return [header for header in fitting if headings.tier(topic, header) == headings.tier(topic, fitting[0])]

    def spare(self, *kinds: str) -> list[str]:
        return [header for header in spare_columns(self.text, self.roles) if self.profile[header].kind in kinds]

    def holding(self, role: str, test: Test, *tiers: str, where: Test = bool, or_blank: bool = False) -> list[str]:
        def fitting(header: str) -> bool:
            return (self.text.mostly(header, test) or not self.profile[header].filled) and where(header)

        return self.named(role, *tiers, where=fitting, or_blank=or_blank)

    def called(self, *names: str) -> list[str]:
        return [header for header in spare_columns(self.text, self.roles) if squash(header) in names]

    def is_flag(self, header: str) -> bool:
        """Whether a column says yes or no. All zeros may as well be money."""
        values = {value.lower() for value in self.text.sample[header]}
        return values <= {*YES, *NO} and bool(values - {"0", "0.0"})

    def is_count(self, header: str) -> bool:
        """Whether a column holds whole numbers, with no currency sign."""
        return not self.text.mostly(header, lambda value: bool(re.search(_LIKE_MONEY, value)), share=0.2)

    def customer_by_id(self) -> None:
        if "customer" in self.roles:  # the checks below read the file
            return
        ids = self.named("customer", "unique_id", "id", "other_id")[:1]
        is_reference = any(squash(header).endswith(("ref", "reference")) for header in ids)
        if is_reference or (ids and headings.tier("customer", ids[0]) == "other_id"):
            # `User ID` may be the cashier's, `Account No` the ledger's, and `Customer Ref` a purchase order's.
            names = self.named("customer", "name") or self.named("name", "own")
            emails = self.holding("email", _is_email, "own")
            for other in (emails or names)[:1]:
                if not self.text.profile.determines(ids[0], other) or (
                    is_reference and not self.text.profile.determines(other, ids[0])
                ):
                    self.ask_between("customer", [other, ids[0]])
        self.take("customer", ids)
        self.take("customer", self.holding("customer", lambda value: " " not in value, "name"))

    def customer_by_contact(self) -> None:
        emails = self.holding("email", _is_email)
        emails = emails or [h for h in self.passing(_is_email) if not headings.fits("someone_elses", h)]
        names = self.named("customer", "name")
        if not (emails and names and self.text.profile[emails[0]].filled < 0.8 * self.text.profile[names[0]].filled):
            self.take("customer", emails)
        self.take("customer", names or self.holding("customer", lambda value: " " not in value, "person"))
        first, last = self.named("first_name")[:1], self.named("last_name")[:1]
        name = self.holding("name", lambda value: not is_number(value))[:1]
        # Beside a first name, `Name` is the last name; beside a last name, `Nombre` is the first.
        parts = first + last if first and last else first + name + last
        if name and last and squash(last[0]).startswith("contact") and headings.fits("name", name[0], "own"):
            parts = name  # a firm, and the person to write to
        self.take("customer", parts if name or len(parts) == 2 else [], 2)
        self.take("customer", self.named("customer") or self.named("phone"))

    def order_file(self) -> None:
        if vendor := vendor_of(self.text, set()):
            for role, header in vendor.roles.items():
                self.take(role, self.called(header))
        self.customer_by_id()
        self.ask_between("date", self.holding("date", day_shaped))
        days = [header for header in self.passing(is_day) if not headings.fits("order", header, "id", "invoice_id")]
        self.ask_between("date", [header for header in days if not headings.fits("other_date", header)])
        self.order_id()
        self.customer_by_contact()
        if "customer" not in self.roles and "date" in self.roles:
            self.take("customer", [header for header in self.called("id") if self.text.profile.repeats((header,))])
        if "order" not in self.roles:
            self.take("order", [*filter(self.keeps_to_one_order, self.called("id", "num", "number"))])
            self.take("order", [*filter(self.joins_lines, self.called("no", "nr", "ref", "reference"))])
        self.converted()
        self.amount()
        self.refund()
        self.costs()
        self.currency("amount")
        types = {header: set(map(status_word, self.text.values(header))) for header in self.named("type")}
        ledgers = [h for h, values in types.items() if words.payments_in_ledger(values) or values & set(words.NO_SALE)]
        self.take("status", ledgers + self.holding("status", lambda value: not is_number(value)), 3)
        self.take("type", [header for header, values in types.items() if values & set(REFUND_TYPES)])

    def order_id(self) -> None:
        if "order" in self.roles:  # the checks below read the file
            return
        ids = [h for h in spare_columns(self.text, self.roles) if headings.fits("order", h, "id", "invoice_id")]
        usual = 0.8 * max((self.text.profile[header].filled for header in ids), default=0)
        ids = self.named("order", "id", "invoice_id", where=lambda header: self.text.profile[header].filled >= usual)
        if len(ids) > 1:  # one of them may number the lines
            self.take("order", [header for header in ids if self.joins_lines(header)])
        self.take("order", ids or self.holding("order", _is_order_id))
        self.take("order", [h for h in self.called("name") if self.text.mostly(h, lambda value: value[0] == "#")])

    def joins_lines(self, header: str) -> bool:
        return self.text.profile.repeats((header,)) and self.keeps_to_one_order(header)

    def keeps_to_one_order(self, header: str) -> bool:
        """Whether each of a column's values has one date and one customer."""
        days = all(self.text.profile.determines(header, day) for day in self.roles.get("date", ()))
        return days and all(
            self.text.profile.determines(header, customer) for customer in self.roles.get("customer", ())
        )

    def currencies(self) -> list[str]:
        if named := self.holding("currency", _is_code):
            return named
        coded = self.passing(lambda value: bool(re.fullmatch(words.CURRENCY_CODES, value.upper())))
        return sorted(coded, key=lambda header: -len(set(self.text.sample[header])))

    def converted(self) -> None:
        """With several currencies, the amount converted to one of them is the amount."""
        currencies = [header for header in self.currencies() if not headings.is_converted(header)]
        converted = [header for header in self.passing(is_number) if _is_converted(header)]
        if "amount" not in self.roles and len(converted) == 1 and currencies and self.holding("amount", is_number):
            if len(self.text.values(currencies[0]).keys() - {""}) > 1:
                self.take("amount", converted)
            else:
                self.ask_between("amount", self.holding("amount", is_number, where=lambda h: h not in converted))
        if any(map(_is_converted, self.roles.get("amount", ()))):
            self.take("refund", [h for h in spare_columns(self.text, self.roles) if _is_converted(h, "refund")])
            originals = self.holding("amount", is_number, where=lambda header: not _is_converted(header))
            refunds = self.roles.get("refund") or self.holding("refund", is_number)
            if currencies and refunds and not _is_converted(refunds[0], "refund"):
                self.take("unconverted", originals)

    def amount(self) -> None:
        prices, quantities = self.holding("price", is_number), self.holding("quantity", is_number)
        if prices and not quantities and "amount" not in self.roles and not self.is_count(prices[0]):
            # `Amount` also means how many.
            counts = [h for h in self.called("amount") if self.text.mostly(h, _is_few, share=0.95)]
            if counts and "unit" in squash(prices[0]):
                self.take("quantity", counts)
            elif counts:
                self.ask_between("amount", [*counts, prices[0]])
        if not self.roles.get("price"):
            # Beside a fee, the net is what the shop received and not what the customer paid.
            fees = self.called("fee", "fees")
            paid = [h for h in self.passing(is_number) if not (fees and squash(h) in ("net", "netamount", "nettotal"))]
            self.ask_between("amount", self.holding("amount", is_number, where=paid.__contains__))
            if not (prices and quantities):
                hinted = [h for h in paid if headings.fits("amount", h) and h not in prices]
                self.ask_between("amount", [h for h in hinted if _may_be_amount(h) and not self.is_flag(h)])
        if not self.roles.get("amount"):
            self.ask_between("price", prices)
            if self.roles.get("price"):
                self.ask_between("quantity", quantities)
            else:
                self.take("amount", self.called("subtotal"))

    def costs(self) -> None:
        """The profit or the cost, and what shares an order's total out over its lines."""
        self.take("profit", self.holding("profit", is_number, where=lambda header: not self.profile[header].is_rate))
        if not self.roles.get("profit"):
            self.take("cost", self.holding("cost", is_number))
        if self.roles.get("amount"):
            self.take("price", self.holding("price", is_number))
            if self.roles.get("price") or self.roles.get("cost"):
                self.take("quantity", self.holding("quantity", is_number))
        elif self.roles.get("price"):
            self.take("discount", self.holding("discount", is_number, where=lambda header: not self.is_flag(header)))

    def refund(self) -> None:
        if not any(headings.fits("net_of_refunds", header) for header in self.roles.get("amount", ())):
            self.take("refund", self.holding("refund", is_number, or_blank=True, where=lambda h: not self.is_flag(h)))
        self.take("cancelled", self.named("cancelled", or_blank=True))
        if not self.roles.get("refund"):  # a refund that is only a yes or a no takes back the whole order
            self.take("cancelled", self.named("refund", where=self.is_flag))
            self.take("cancelled", [*filter(self.is_flag, self.called("returned"))])

    def currency(self, money: str) -> None:
        currencies = self.currencies()
        if any(map(_is_converted, self.roles.get(money, ()))):
            own = self.called("convertedcurrency", "basecurrency", "basecurrencycode")
            # A plain currency column then speaks of the amount before conversion, where the file has one.
            currencies = own or ([] if self.holding("amount", is_number) else currencies)
        self.take("currency", currencies)

    def customer_table(self) -> None:
        self.customer_by_id()
        self.take("customer", self.holding("customer", lambda value: " " not in value, "person"))
        self.take("customer", self.called("id", "uid", "no", "nr", "key") or self.named("row_labels"))
        if "customer" not in self.roles:
            self.customer_by_contact()
            found = self.roles.get("customer", ())
            only_a_name = (
                found and not headings.fits("customer", found[0], "name") and not self.text.mostly(found[0], _is_email)
            )
            if only_a_name and self.text.profile.repeats(found, share=0):
                del self.roles["customer"]  # two people may share a name
        days = self.holding("recency", lambda value: is_number(value) or is_day(value), "days", "letter")
        self.take("recency", days or self.holding("recency", day_shaped))
        self.take("frequency", self.holding("frequency", is_number, "plain"))
        self.take("frequency", self.holding("frequency", is_number, where=self.is_count))
        self.ask_between("monetary", self.holding("monetary", is_number))
        if self.roles.get("monetary"):
            self.currency("monetary")
        first = self.text.headers[0]
        if (
            first in self.passing(_is_code)
            and "customer" not in self.roles
            and not self.text.profile.repeats((first,), share=0)
        ):
            self.take("customer", [first])


def _is_converted(header: str, role: str = "amount") -> bool:
    about_role = "refund" in header.lower() if role == "refund" else _may_be_amount(header)
    return about_role and headings.is_converted(header)


def _may_be_amount(header: str) -> bool:
    return not headings.is_label(header) and headings.fits("amount", header) and not headings.fits("subtotal", header)


def _is_few(value: str) -> bool:
    return bool(re.fullmatch(r"-?1?\d", value))


def _is_email(value: str) -> bool:
    return "@" in value[1:] and " " not in value


def _is_code(value: str) -> bool:
    return not is_number(value) and not is_day(value)


def _is_order_id(value: str) -> bool:
    return value.removesuffix(".0").isdigit() or (_is_code(value) and bool(re.search(r"\d", value)))
