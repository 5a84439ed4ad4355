"""What each related table is to the main one, and so which of its columns are taken, and for which roles."""

from dataclasses import dataclass
from typing import Literal

from segmentation.intake.joins.keys import Link, is_bare
from segmentation.intake.joins.tables import Table
from segmentation.intake.roles.headings import is_label, names
from segmentation.shop.choices import CONTACT_ROLES, ROLES

Kind = Literal["lines", "payments", "refunds", "orders", "customers", "products", "figures"]
BELOW: tuple[Kind, ...] = ("lines", "payments", "refunds")
"""These give an order several rows. The other kinds are looked up."""

ABOUT_CUSTOMERS = (*CONTACT_ROLES, "category")
_ABOUT_ROWS = ("status", "type", "currency")


@dataclass(frozen=True, eq=False)
class Join:
    link: Link
    kind: Kind

    @property
    def table(self) -> Table:
        return self.link.child if self.kind in BELOW else self.link.parent

    @property
    def own_key(self) -> str:
        return self.link.column if self.kind in BELOW else self.link.key

    @property
    def onto(self) -> tuple[Table, str]:
        """The table that this one is joined to, and its column."""
        return (self.link.parent, self.link.key) if self.kind in BELOW else (self.link.child, self.link.column)


def plan(main: Table, links: list[Link]) -> list[Join]:
    """The joins, in an order in which each is onto the main table or onto an earlier one."""
    joins: list[Join] = []
    reached: list[tuple[Table, Kind]] = [(main, "orders" if main.lists_events else "figures")]
    for table, kind in reached:
        downward = [link for link in links if link.parent is main] if table is main and main.lists_events else []
        downward.sort(key=lambda link: (link.child.called != "lines", not link.child.named("quantity")))
        for link in [*downward, *(link for link in links if link.child is table)]:
            found = _below(link, joins) if link in downward else _looked_up(link, kind, main)
            if found and (join := Join(link, found)).table not in dict(reached) and _is_wanted(join, main, joins):
                joins.append(join)
                reached.append((join.table, found))
    return joins


def _below(link: Link, joins: list[Join]) -> Kind | None:
    main, table = link.parent, link.child
    if table.lists_people or link.role("customer") or table.called in ("products", "staff"):
        return None
    says_what = table.named("product", "quantity") or table.called == "lines"
    kind: Kind | None = None
    if table.called == "refunds":
        kind = "refunds" if table.money and not main.named("refund") else None
    elif table.called == "payments" or (table.dates and table.money and not says_what):
        kind = "payments" if table.money and not main.totals else None
    elif says_what or not main.money:
        kind = "lines"
    return None if kind in [join.kind for join in joins] else kind


def _looked_up(link: Link, beside: Kind, main: Table) -> Kind | None:
    table = link.parent
    if table.called in ("staff", "refunds"):
        return None
    if beside == "figures":
        return "figures" if link.child.is_distinct(link.column) and not table.lists_events else None
    if beside == "orders" and (table.lists_people or link.role("customer")):
        is_ledger = table.called == "payments" or (table.lists_events and table.named("order"))
        return None if is_ledger else "customers"
    if beside == "customers":  # such as their addresses, or their consent
        return "customers" if table.named(*CONTACT_ROLES) and not table.lists_events else None
    if table.called == "products" or link.role("product"):
        return "products"
    keeps_to_a_day = link.child is main and main.text.profile.determines(link.column, main.dates[0])
    if beside == "orders" and (link.role("order") or keeps_to_a_day):
        return "orders" if table.is_file or not (main.stands_alone and main.named("customer", "email")) else None
    if beside == "lines" or (beside == "orders" and table.money and not main.money):
        return "products"
    if beside == "products":
        return "products" if link.headers_agree and not table.named("phone", "email") else None
    return "customers" if beside == "orders" and not main.named("customer", "email") else None


def _is_wanted(join: Join, main: Table, joins: list[Join]) -> bool:
    """A sheet beside a complete order file is joined only on good evidence."""
    is_second = join.kind in ("customers", "products") and any(
        other.kind == join.kind and other.onto[0] is join.onto[0] and other.onto[1] != join.onto[1] for other in joins
    )
    plainly = join.table.called or join.table.lists_people
    if is_second and not join.link.headers_agree:
        return False
    return bool(join.link.is_sure or join.table.is_file or plainly or not (main.stands_alone or main.lists_people))


def roles_for(join: Join, header: str, main: Table, joins: list[Join]) -> tuple[str, ...] | None:
    """The roles that a joined column may have, or None if it is not taken.

    A customer's sign-up date is no order's date, nor is a product's name the buyer's.
    """
    table, has_totals = join.table, bool(main.totals)
    if header == join.own_key:
        return None
    if join.kind in ("orders", "figures"):
        return tuple(ROLES)
    if join.kind == "customers":
        is_id = names("customer", header) or (join.link.is_nesting and (is_bare(header) or names("email", header)))
        return (*ABOUT_CUSTOMERS, *["customer"] * is_id)
    if join.kind == "lines":
        paid = () if has_totals else ("amount", "refund", "discount", *_ABOUT_ROWS)
        return None if header in table.dates else ("product", "quantity", "price", "cost", "profit", *paid)
    if join.kind == "products":
        priced = any(each.money for each in (main, *(j.table for j in joins if j.kind == "lines")))
        if names("cost", header):
            return ("cost",)
        if table[header].is_numeric:
            is_price = header in table.money or not (table.money or is_label(header) or table[header].is_serial)
            return ("price",) if is_price and not priced else None
        return ("product",) if table[header].kind == "text" else None
    if header == table.money[0]:
        return ("amount",) if join.kind == "payments" else ("refund",)
    return _ABOUT_ROWS if any(names(role, header) for role in _ABOUT_ROWS) else None


def counts_once(table: Table, header: str, keys: set[str]) -> bool:
    """Whether an order's column may be money, which must stand on only the first of the order's rows."""
    column = table[header]
    says_else = any(names(role, header) for role in ("customer", "order", "status", *CONTACT_ROLES))
    is_number = column.is_numeric and not (column.is_rate and names("discount", header))
    return is_number and not (says_else or header in keys or header in table.dates or is_label(header))
