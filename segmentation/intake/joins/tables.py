"""One of several tables that were opened together, and what its name, headers and values say that it holds."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from segmentation.common.formatting import listed, quoted
from segmentation.intake.files.text_table import NESTING, Part, TextTable
from segmentation.intake.roles.column_values import Column
from segmentation.intake.roles.headings import names
from segmentation.intake.values.dates import day_shaped
from segmentation.shop.vocabulary import squash

# What files and sheets are called. The first that fits counts, as "order payments" are payments.
_TITLES = {
    "refunds": "refund|return|erstattung|retoure|gutschrift|rembours|reembols|devolu|rimbors|terugbetal|zwrot",
    "payments": "payment|zahlung|paiement|reglement|pagos|pagament|betaling|platnosc",
    "lines": "lines|lineitem|order(s?items|s?details|products)|position|ligne|linea|linha|itens|righe|regels|pozycj",
    "products": "produ[ckit]|prodott|artikel|articul|articol|article|catalog|katalog|pricelist|prices|preisliste|skus",
    "staff": "employee|staff|seller|supplier|vendor|shipper|stores|salesrep|mitarbeiter|lieferant|empleado|vendedor",
    "orders": "order|sales|invoice|transaction|purchase|bestell|auftr|rechnung|commande|pedido|ordini|ventas|zamowien",
    "customers": "customer|client|klient|kunden|klant|buyer|member|users|contact|subscriber|people|accounts",
}
_ALL_TIME = "spen[dt]|lifetime"
_MEASURES = ("amount", "price", "quantity", "refund", "discount", "cost", "profit", "monetary", "frequency", "recency")


def title_of(part: Part) -> str:
    return part.sheet or (part.nested or "").rpartition(".")[2] or PurePath(part.name).name.partition(".")[0]


def called(part: Part) -> str | None:
    """What a table's name says that it holds."""
    return next((kind for kind, words in _TITLES.items() if re.search(words, squash(title_of(part)))), None)


@dataclass(frozen=True, eq=False)
class Table:
    text: TextTable

    def __getitem__(self, header: str) -> Column:
        return self.text.profile[header]

    @property
    def first(self) -> Part:
        return self.text.parts[0]

    @cached_property
    def headers(self) -> list[str]:
        """Without the marks that tie a JSON record to those nested in it."""
        return [header for header in self.text.headers if not header.startswith(NESTING)]

    @cached_property
    def called(self) -> str | None:
        return next(filter(None, map(called, self.text.parts)), None)

    @property
    def shown(self) -> str:
        titles = dict.fromkeys(part.sheet or part.nested or part.name for part in self.text.parts)
        return listed([quoted(title) for title in titles], most=3)

    @property
    def is_file(self) -> bool:
        """Whether the analyst picked this very table, which did not merely come along in a workbook or in JSON."""
        return len(self.first.sheets) < 2 and not self.first.nested

    @cached_property
    def rows(self) -> int:
        return int(self.text.connect(self.text.headers[:1]).row("SELECT count(*) FROM text")[0])

    def named(self, *roles: str) -> list[str]:
        return [h for h in self.headers if any(names(role, h) for role in roles) and self[h].filled]

    @cached_property
    def dates(self) -> list[str]:
        return [h for h in self.headers if self[h].kind == "date" or (names("date", h) and self[h].mostly(day_shaped))]

    @cached_property
    def totals(self) -> list[str]:
        """The columns whose headers say that they hold a row's money."""
        return [header for header in self.named("amount") if self[header].is_numeric]

    @cached_property
    def money(self) -> list[str]:
        """The columns that may hold money, the likeliest first."""
        named = [*self.totals, *(h for h in self.named("price", "refund") if self[h].is_numeric)]
        return list(dict.fromkeys([*named, *(h for h in self.headers if self[h].is_money and h not in self.dates)]))

    @cached_property
    def ids(self) -> list[str]:
        """The columns that may tell which customer, order or product a row is about."""
        return [
            header
            for header in self.text.headers
            if header not in self.dates
            and not any(names(role, header) for role in (*_MEASURES, "status", "currency"))
            and self[header].kind not in ("empty", "flag")
            and (self[header].kind != "number" or self[header].is_whole)
        ]

    def is_distinct(self, header: str) -> bool:
        """Whether each file has a column's values once, but for a few slips."""
        return self[header].distinct * len(self.text.parts) >= 0.9 * self[header].filled > 0

    @cached_property
    def lists_people(self) -> bool:
        paid = [header for header in self.named("amount", "price") if not re.search(_ALL_TIME, squash(header))]
        if self.named("order") or (self.named("date") and paid):
            return self.called == "customers" and not self.named("order") and self._has_one_row_each
        return self.called == "customers" or (self.called is None and self._has_one_row_each)

    @property
    def _has_one_row_each(self) -> bool:
        people = [*self.named("customer"), *(h for h in self.headers if self[h].kind == "email")]
        return any(self[header].distinct >= 0.9 * self[header].filled for header in people)

    @cached_property
    def lists_events(self) -> bool:
        """Whether its rows have a date, and something that can say whose they are."""
        repeating = (h for h in self.ids if 2 < self[h].distinct < self[h].filled or h.startswith(NESTING))
        has_who = self.named("customer", "email", "name", "order") or any(repeating)
        return bool(self.dates and has_who) and not self.lists_people and self.called not in ("products", "staff")

    @property
    def stands_alone(self) -> bool:
        """Whether it looks like an order file by itself."""
        return self.lists_events and bool(self.money)

    @cached_property
    def promise(self) -> tuple[float, ...]:
        """How likely this is the main table: the orders, or else the customers with most to segment on."""
        if not self.lists_events:
            figures = self.named("recency", "frequency", "monetary")
            numbers = sum(self[h].is_numeric and not self[h].is_serial for h in self.headers)
            return 0, len(figures) > 1, self.lists_people and numbers > 0, len(figures), numbers > 0, self.rows, numbers
        signs = [self.named("date"), any(map(self.is_distinct, self.named("order"))), self.called == "orders"]
        points = 2 * bool(self.named("customer", "email", "name")) + sum(map(bool, signs)) + 1.5 * bool(self.money)
        return 1, points - 2 * (self.called in ("lines", "payments", "refunds")), self.rows
