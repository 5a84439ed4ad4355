"""Which column plays which role, and whether the roles make an order file or a customer table."""

from segmentation.common.formatting import listed, quoted
from segmentation.errors import Doubt, SegmentationError, Unmapped
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.roles.details import find_categories, find_contacts, find_products
from segmentation.intake.roles.finder import Finder, spare_columns, vendor_of
from segmentation.intake.roles.headings import is_converted, is_label, names, tier
from segmentation.intake.values.dates import day_shaped, is_day
from segmentation.intake.values.numbers import is_number
from segmentation.shop.choices import MANY_COLUMN_ROLES, ORDER_ROLES, ROLES, TABLE_ROLES, Roles


def is_order_file(roles: Roles) -> bool:
    return "date" in roles


def find_roles(text: TextTable, given: Roles) -> tuple[Roles, list[Doubt]]:
    """Every role that has a column, and a question if two columns fit one equally. What is `given` stands."""
    for role, headers in given.items():
        if role not in ROLES:
            raise SegmentationError(f"There is no role {quoted(role)}. The roles are {', '.join(ROLES)}.")
        if len(headers) > 1 and role not in MANY_COLUMN_ROLES:
            raise SegmentationError(f"The role {quoted(role)} takes one column, not {len(headers)}.")
    given = {role: tuple(dict.fromkeys(map(text.header, headers))) for role, headers in given.items()}
    orders = Finder(text, dict(given))
    orders.order_file()
    table = Finder(text, {role: headers for role, headers in given.items() if role not in ORDER_ROLES})
    if "currency" in given:
        table.roles["currency"] = given["currency"]
    if given.get("amount"):
        table.roles.setdefault("monetary", given["amount"])
    table.customer_table()
    finder = orders if _holds_orders(text, given, orders.found(), table.found()) else table
    find_contacts(finder)
    if finder is orders:
        find_products(finder)
    find_categories(finder, finder is orders)
    return finder.found(), finder.doubts()


def _holds_orders(text: TextTable, given: Roles, as_orders: Roles, as_table: Roles) -> bool:
    """Which of two readings of the same columns is the true one."""
    if any(given.get(role) for role in TABLE_ROLES):
        return False
    if given.get("date") or given.get("order"):
        return True
    vendor = vendor_of(text, set())
    summed_up = as_table.keys() & {"recency", "frequency"}
    has_order_id = any((vendor and not summed_up) or names("order", h) for h in as_orders.get("order", ()))
    if "date" not in as_orders:
        return has_order_id and not summed_up and bool(as_orders.keys() & {"amount", "price"})
    if has_order_id:
        return True
    # One row a customer, with a sign-up date and a lifetime total, is not a list of orders.
    dated = tier("date", as_orders["date"][0]) if names("date", as_orders["date"][0]) else None
    amounts = [h for h in as_orders.get("amount", ()) if names("amount", h) or is_converted(h)]
    priced = "price" in as_orders or any("spen" not in header.lower() or dated == "plain" for header in amounts)
    if not summed_up and (dated in ("ordered", "invoiced") or (priced and dated is not None)):
        return True
    return text.profile.repeats(as_orders["customer"]) if "customer" in as_orders else priced and not summed_up


def check_roles(text: TextTable, roles: Roles) -> None:
    """Raise `Unmapped` unless the roles make an order file or a customer table."""
    columns = f"Its columns are {listed([quoted(header) for header in text.headers], most=12)}."
    vendor = vendor_of(text, set())
    if vendor and vendor.refusal and "customer" not in roles:
        raise SegmentationError(vendor.refusal)
    if is_order_file(roles):
        if "customer" not in roles:
            raise Unmapped(f"No column says who the buyer is. Give one the role “customer”. {columns}")
        if "amount" not in roles and "price" not in roles:
            raise Unmapped(f"No column holds the orders' amounts. {_advice(text, 'amount')} {columns}")
    elif roles.keys() & {"order", "amount", "price"}:
        raise Unmapped(f"These look like orders, but no column holds dates. {_advice(text, 'date')} {columns}")
    elif not roles.keys() & TABLE_ROLES.keys() and not numeric_columns(text, roles):
        raise Unmapped(
            "The file has no numeric column to segment on. It needs numbers for each customer, such as recency, "
            f"frequency and spend, or else orders with a customer, a date and an amount. {columns}"
        )


def _advice(text: TextTable, role: str) -> str:
    """Where a header names the role, it is the spelling of the values that is at fault."""
    test = is_number if role == "amount" else day_shaped
    for header in text.headers:
        if names(role, header) and text.sample[header] and not text.mostly(header, test):
            return (
                f"The values in {quoted(header)}, such as {quoted(text.sample[header][0])}, cannot be read. "
                f"Save them in a plain form, or give another column the role “{role}”."
            )
    return f"Give one the role “{role}”."


def numeric_columns(text: TextTable, roles: Roles) -> list[str]:
    """The columns of a customer table, beside its roles, that can be features."""
    return [
        header
        for header in spare_columns(text, roles)
        if text.mostly(header, is_number, 0.7)
        and not (text.mostly(header, is_day) or is_label(header) or _numbers_the_rows(text, header))
    ]


def _numbers_the_rows(text: TextTable, header: str) -> bool:
    values = text.sample[header]
    return header in ("Column 1", "#") and len(set(values)) == len(values) and all(map(str.isdigit, values))
