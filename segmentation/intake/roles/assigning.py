"""Which column plays which role, and whether the roles make an order file or a customer table."""

from dataclasses import replace

from segmentation.common.formatting import listed, quoted
from segmentation.errors import Answer, Doubt, SegmentationError, Unmapped
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.roles import adjustments, buyer, details, orders
from segmentation.intake.roles.figures import find_figures, numeric_columns
from segmentation.intake.roles.finder import Finder, Option
from segmentation.intake.roles.headings import fits, is_converted, names, tier
from segmentation.intake.roles.money import find_money
from segmentation.intake.roles.vendors import vendor_of
from segmentation.intake.values.dates import day_shaped
from segmentation.intake.values.numbers import is_number
from segmentation.shop.choices import MANY_COLUMN_ROLES, ORDER_ROLES, ROLES, TABLE_ROLES, Roles, has_money

__all__ = ["check_roles", "find_roles", "is_order_file", "numeric_columns"]

_OF_BOTH_KINDS = ("currency", "profit", "cost")


def is_order_file(roles: Roles) -> bool:
    return "date" in roles


def find_roles(text: TextTable, given: Roles) -> tuple[Roles, list[Doubt]]:
    """Every role that has a column, and a doubt for each that is only proposed. What is `given` stands."""
    for role, headers in given.items():
        if role not in ROLES:
            raise SegmentationError(f"There is no role {quoted(role)}. The roles are {', '.join(ROLES)}.")
        if len(headers) > 1 and role not in MANY_COLUMN_ROLES:
            raise SegmentationError(f"The role {quoted(role)} takes one column, not {len(headers)}.")
    given = {role: tuple(dict.fromkeys(map(text.header, headers))) for role, headers in given.items()}
    table, finder = _as_table(text, given), _as_orders(text, given)
    of_orders = _holds_orders(given, finder, table)
    if of_orders and _may_be_sign_ups(given, finder, table):
        [day], of_orders = finder.roles["date"], False
        question = f"No customer has a second row. Is {quoted(day)} the day of an order, or the day they were added?"
        listing = Option({"date": ()}, "Each row is a customer", "the file is read as a customer table")
        table.ask("date", question, [listing, finder.option("date", day)])
    if of_orders:
        orders.find_repeated_totals(finder)
        adjustments.find_refunds(finder)
        adjustments.find_currency(finder, "amount")
        adjustments.find_payment(finder)
        adjustments.find_costs(finder)
        orders.find_kinds(finder, by_values=not vendor_of(text))
        adjustments.find_cancellations(finder)
        details.find_contacts(finder)
        details.find_products(finder)
        details.find_categories(finder, of_orders=True)
        return finder.found(), _with_table_offered(finder, table)
    if table.roles.get("monetary"):
        adjustments.find_currency(table, "monetary")
    details.find_contacts(table)
    details.find_categories(table, of_orders=False)
    return table.found(), [*table.doubts.values(), *_unproven(given, finder, table)]


def _as_orders(text: TextTable, given: Roles) -> Finder:
    """Who bought, when, and for how much."""
    finder = Finder(text, given)
    if vendor := vendor_of(text):
        vendor.give_roles(finder)
    days = orders.day_columns(finder)
    buyer.find_buyer(finder, [] if vendor else days)
    orders.find_date(finder, days)
    orders.find_order_id(finder)
    orders.find_unnamed_order_id(finder)
    adjustments.find_converted(finder)
    find_money(finder)
    return finder


def _as_table(text: TextTable, given: Roles) -> Finder:
    table = Finder(
        text, {role: own for role, own in given.items() if role not in ORDER_ROLES or role in _OF_BOTH_KINDS}
    )
    table.take("monetary", given.get("amount", ()), len(text.headers))
    buyer.find_listed_customer(table)
    find_figures(table)
    buyer.find_first_column(table)
    return table


def _holds_orders(given: Roles, finder: Finder, table: Finder) -> bool:
    """Which of two readings of the same columns is the true one."""
    text, roles = finder.text, finder.found()
    if any(given.get(role) for role in TABLE_ROLES):
        return False
    if given.get("date") or (given.get("order") and "date" not in given):
        return True
    summed_up = (table.found().keys() - table.doubts.keys()) & {"recency", "frequency"}
    has_order_id = any((vendor_of(text) and not summed_up) or names("order", h) for h in roles.get("order", ()))
    if "date" not in roles:
        return has_order_id and not summed_up and has_money(roles) and "date" not in given
    # One row a customer, with a sign-up date and a lifetime total, is not a list of orders.
    dated = tier("date", roles["date"][0]) if names("date", roles["date"][0]) else None
    amounts = [header for header in roles.get("amount", ()) if names("amount", header) or is_converted(header)]
    priced = any(names("price", header) for header in roles.get("price", ()))
    priced = priced or any("spen" not in header.lower() or dated == "plain" for header in amounts)
    if has_order_id or (not summed_up and (dated in ("ordered", "invoiced") or (priced and dated))):
        return True
    if "customer" not in roles:
        return priced and not summed_up
    is_guess = "customer" in finder.doubts and not names("customer", roles["customer"][0])
    if is_guess and (summed_up or _lists_people(table)):
        return False
    return text.profile.repeats(roles["customer"])


def _may_be_sign_ups(given: Roles, finder: Finder, table: Finder) -> bool:
    days = finder.roles.get("date", ())
    is_vague = days and "date" not in given and tier("date", days[0]) in ("created", "hint", None)
    has_id = any(names("order", header) or vendor_of(finder.text) for header in finder.roles.get("order", ()))
    return bool(is_vague and not has_id and _lists_people(table) and finder.profile[days[0]].filled >= 20)


def _lists_people(table: Finder) -> bool:
    """Whether a column says that it tells people apart, and has each of them once."""
    customer = table.roles.get("customer", ())
    is_person = any(
        names(role, header) or table.profile[header].kind == "email"
        for header in customer
        for role in ("customer", "name", "last_name", "phone", "row_labels")
    )
    return is_person and not table.profile.repeats(customer)


def _with_table_offered(finder: Finder, table: Finder) -> list[Doubt]:
    """Where only the values speak for orders, one answer is that the rows are customers after all."""
    doubts = dict(finder.doubts)
    if {"customer", "date"} <= doubts.keys() and not any(names("order", h) for h in finder.roles.get("order", ())):
        settings = {"column:date": (), "column:customer": table.roles.get("customer", ())}
        listing = Answer("Each row is a different customer", settings, "the file is read as a customer table")
        asked = doubts.pop("customer")  # it goes last, so that this answer stands over the one about the date
        doubts["customer"] = replace(asked, answers=(*asked.answers, listing))
    return list(doubts.values())


def _unproven(given: Roles, finder: Finder, table: Finder) -> list[Doubt]:
    """Nearly any file can be clustered row by row, so one with dates or returning ids needs more to speak for it."""
    profile = table.profile
    if given.keys() & {"date", "customer"} or _lists_people(table) or table.found().keys() & TABLE_ROLES.keys():
        return []
    returning = (
        header
        for header in table.unknown("customer", "code", "number")
        if (profile[header].kind == "code" or (profile[header].is_serial and profile[header].typical >= 1000))
        and profile[header].distinct >= max(20, profile[header].filled / 50)
        and profile[header].typical not in range(1900, 2100)
        and profile.repeats((header,), share=0.2)
    )
    dated = [header for header in finder.roles.get("date", ()) if not fits("other_date", header)]
    if not (sign := next(iter(dated), None) or next(returning, None)):
        return []
    question = (
        f"Nothing says that each row is one customer, and {quoted(sign)} holds "
        f"{'dates' if dated else 'ids that repeat'}, as an order file would. If the rows are orders, give columns the "
        "roles “customer”, “date” and “amount”. Is each row a different customer?"
    )
    return [Doubt("customer-table", question, (Answer("Each row is a different customer", proposed=bool(dated)),))]


def check_roles(text: TextTable, roles: Roles) -> None:
    """Raise `Unmapped` unless the roles make an order file or a customer table."""
    columns = f"Its columns are {listed([quoted(header) for header in text.headers], most=12)}."
    vendor = vendor_of(text)
    if vendor and vendor.refusal and "customer" not in roles:
        raise SegmentationError(vendor.refusal)
    if is_order_file(roles):
        if "customer" not in roles:
            raise Unmapped(f"No column says who the buyer is. Give one the role “customer”. {columns}")
        if not has_money(roles) and (advice := _unreadable(text, "amount") or _unreadable(text, "price")):
            raise Unmapped(f"No column holds the orders' amounts. {advice} {columns}")
    elif roles.keys() & {"order", "amount", "price"}:
        advice = _unreadable(text, "date") or "Give one the role “date”."
        raise Unmapped(f"These look like orders, but no column holds dates. {advice} {columns}")
    elif not roles.keys() & TABLE_ROLES.keys() and not numeric_columns(text, roles):
        raise Unmapped(
            "The file has no numeric column to segment on. It needs numbers for each customer, such as recency, "
            f"frequency and spend, or else orders with a customer, a date and an amount. {columns}"
        )


def _unreadable(text: TextTable, role: str) -> str | None:
    """Where a header names the role, it is the spelling of the values that is at fault."""
    test = day_shaped if role == "date" else is_number
    for header in text.headers:
        if names(role, header) and text.sample[header] and not text.mostly(header, test):
            return (
                f"The values in {quoted(header)}, such as {quoted(text.sample[header][0])}, cannot be read. "
                f"Save them in a plain form, or give another column the role “{role}”."
            )
    return None
