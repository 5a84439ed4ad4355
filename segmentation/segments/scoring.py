"""Puts new customers in a saved model's segments, reading their file as the model's own was read."""

from dataclasses import dataclass, replace
from datetime import date

from segmentation.common.formatting import SIGNS, count, listed, quoted
from segmentation.errors import Question, SegmentationError, Unmapped
from segmentation.forecast.outlook import with_features
from segmentation.intake.customer_table import CustomerTable
from segmentation.intake.files.opening import Data, read
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.filters import filter_reading
from segmentation.intake.order_file import History
from segmentation.intake.reading import ASSUMED_ENCODING, understand
from segmentation.intake.roles import assigning, headings
from segmentation.segments import fitting, points
from segmentation.segments.fitting import Segmentation
from segmentation.segments.model import Model
from segmentation.shop import features
from segmentation.shop import vocabulary as words
from segmentation.shop.choices import ANSWERS, NO_SALE_ROLES, ORDER_ROLES, ROLES, TABLE_ROLES, WELCOME, Choices, Roles
from segmentation.shop.conditions.spelling import find_column
from segmentation.shop.customers import Customers
from segmentation.shop.filters import FIGURES, Filters

LOST_CONSENT = "This file lacks a consent column that the model's file had, so it can give no campaign list."
_COUNTED = ("customer", *ORDER_ROLES, *TABLE_ROLES)
"""The roles that decide a customer's figures."""


@dataclass(frozen=True, eq=False)
class Reading:
    source: History | CustomerTable
    mismatches: tuple[str, ...]


def read_like(model: Model, data: Data, given: Choices) -> TextTable:
    """Open the files, with the model's sheet and encoding where they leave a doubt."""
    saved = model.choices
    try:
        text = read(data, given.sheet, given.encoding)
    except Question as asked:
        if (answer := getattr(saved, asked.option)) not in asked.answers:
            raise
        return read_like(model, data, given.answered(asked.option, answer))
    part = text.parts[0]
    named = saved.encoding and saved.encoding != ASSUMED_ENCODING and not saved.encoding.startswith("utf")
    if named and not given.encoding and all(each.encoding == ASSUMED_ENCODING for each in text.parts):
        return read_like(model, data, replace(given, encoding=saved.encoding))
    if not given.sheet and saved.sheet != part.sheet and saved.sheet in part.sheets:
        return read(data, saved.sheet, given.encoding)
    return text


def _filters(model: Model, text: TextTable, roles: Roles, given: Filters) -> tuple[Filters, list[str]]:
    """The model's filters and the `given` ones, which take the place of the model's on the same column."""
    if not model.choices.where:
        return given, []
    names = filter_reading.names_in(text, assigning.find_roles(text, roles)[0])
    taken = {find_column(column, names) for term in given for column in term.columns}
    kept, lacking = [], []
    for term in model.choices.where:
        found = {column: find_column(column, names) for column in term.columns}
        lacking += [quoted(FIGURES.get(column, column)) for column in found if not found[column]]
        kept += [term] if all(found.values()) and not taken & set(found.values()) else []
    said = [f"The model leaves out rows by {column}, which this file lacks." for column in dict.fromkeys(lacking)]
    return (*kept, *given), said


def understand_like(model: Model, text: TextTable, given: Choices) -> Reading:
    """What columns and statuses mean is the model's to say, unless it is `given`.

    Next month's file may be saved differently, so the model's spelling only settles what would otherwise be asked.
    """
    saved = model.choices
    roles, mismatches = _roles(model, text, given.columns)
    where, unfiltered = _filters(model, text, roles, given.where)
    mismatches += unfiltered
    choices = replace(
        given,
        where=where,
        columns=roles,
        zero_is=given.zero_is or saved.zero_is,
        discount_is=given.discount_is or saved.discount_is,
        shared_email=given.shared_email or saved.shared_email,
        skip_customer=(*given.skip_customer, *saved.skip_customer),
        confirm=(*given.confirm, *saved.confirm),
        count_status=(*given.count_status, *(s for s in saved.count_status if s not in given.skip_status)),
        skip_status=(*given.skip_status, *saved.skip_status),
        refund_status=(*given.refund_status, *saved.refund_status),
    )
    source = understand(text, choices, answers=saved)
    found = source.choices
    if saved.amount_is and found.amount_is not in (None, saved.amount_is):
        now, then = (ANSWERS["amount_is"][each].lower() for each in (found.amount_is, saved.amount_is))
        mismatches.append(f"Here an amount is {now}. In the model's file it was {then}.")
    if model.lookback and not isinstance(source, History):
        mismatches.append(f"The model counts the last {count(model.lookback, 'day')}. Check that this table does too.")
    return Reading(replace(source, choices=replace(found, currency=_currency(model, found))), tuple(mismatches))


def customers_like(model: Model, reading: Reading, as_of: date | None) -> Customers:
    """One row a customer, with each of the model's features under the model's name for it."""
    source = reading.source
    data = source.customers(as_of, model.lookback if isinstance(source, History) else None)
    known = {_key(feature): feature for feature in reversed(data.features)}
    ahead = features.FORECAST_FEATURES if data.orders and model.forecast else ()  # `place` works these out
    found = {f: f if f in (*data.features, *ahead) else known.get(_key(f)) for f in model.features}
    if missing := [quoted(features.label(feature)) for feature, column in found.items() if not column]:
        raise Unmapped(
            f"The model needs {listed(missing)}, and the data has no such numeric column. It has "
            f"{listed([quoted(header) for header in source.text.headers], most=30)}."
        )
    names = {column: feature for feature, column in found.items() if column}
    return replace(data, table=data.table.rename(columns=names), features=tuple(names.get(f, f) for f in data.features))


def place(model: Model, data: Customers, mismatches: tuple[str, ...] = ()) -> Segmentation:
    """Nothing is fitted: the scaler, the centres and the names are the model's."""
    if data.orders and model.forecast and model.uses_forecast:
        data = with_features(data, model.forecast)[0]
    return fitting.apply(model, points.to_frozen_points(data, model.scaling, model.scales), mismatches)


def _key(feature: str) -> str:
    return words.squash(feature.removesuffix(" (in file)"))


def _has(text: TextTable, header: str) -> bool:
    return words.squash(header) in map(words.squash, text.headers)


def _roles(model: Model, text: TextTable, given: Roles) -> tuple[Roles, list[str]]:
    saved = model.choices.columns
    present = {role: headers for role, headers in saved.items() if all(_has(text, header) for header in headers)}
    from_orders = assigning.is_order_file(saved)
    own_kind = present.keys() & ({"date"} if from_orders else TABLE_ROLES.keys())
    if not own_kind and assigning.is_order_file(assigning.find_roles(text, given)[0]) != from_orders:
        if not from_orders or assigning.find_roles(text, given)[0].keys() & TABLE_ROLES.keys():
            return given, []  # orders in place of a table, or the other way round, may still have the features
        raise _lacking("date", saved, text)
    taken = {text.header(header) for headers in given.values() for header in headers}
    kept = {role: headers for role, headers in present.items() if not taken & set(map(text.header, headers))} | given
    if given.get("price"):  # an amount, where there is one, is never multiplied
        kept["amount"] = given.get("amount", ())
    found, mismatches, lost = assigning.find_roles(text, kept)[0], [], []
    for role in _COUNTED:
        if role in saved and role not in present and role not in given:
            instead = _stand_in(role, found)
            needed = from_orders or role == "customer"  # a table's features are checked once they are read
            if not instead and needed:
                raise _lacking(role, saved, text)
            if instead:
                mismatches.append(f"The file has no {_shown(saved[role])}, so {_shown(instead)} stands in for it.")
    if any(role in saved and role not in given and role not in found for role in ("consent", "opt_out")):
        lost.append(LOST_CONSENT)
    if from_orders:
        # Another way to tell orders or people apart, or to reach the amount, would not be the model's figures.
        fixed = [] if mismatches else [role for role in (*ORDER_ROLES, "email") if role not in WELCOME]
        new = [role for role in NO_SALE_ROLES if role in found and role not in saved and role not in kept]
        unused = [role for role in (*fixed, *model.choices.without) if role not in saved and role not in kept]
        kept |= dict.fromkeys(unused, ())
        if ignored := tuple(header for role in unused for header in found.get(role, ())):
            mismatches.append(f"The model does not use {_shown(ignored)}, so it is ignored.")
        if gained := tuple(header for role in new if role not in unused for header in found[role]):
            mismatches.append(f"{_shown(gained)} is new since the model was saved, and is used: see the receipt.")
    else:
        generic = {_key(feature) for feature in model.features if feature not in features.RFM}
        kept |= {role: () for role, headers in found.items() if generic & set(map(_key, headers)) and role not in kept}
    return kept, mismatches + lost


def _stand_in(role: str, found: Roles) -> tuple[str, ...]:
    """The renamed column for a role, if its header plainly says what it holds."""
    multiplied = (*found["quantity"], *found["price"]) if {"quantity", "price"} <= found.keys() else ()
    if role in ("amount", "price", "quantity") and role not in found:
        return multiplied or (_stand_in("amount", found) if "amount" in found else ())
    headers = found.get(role, ())
    return headers if all(headings.names(role, h) for h in headers) else ()


def _lacking(role: str, saved: Roles, text: TextTable) -> Unmapped:
    return Unmapped(
        f"The model needs the column {_shown(saved[role])} ({ROLES[role].lower()}), which this file lacks. Export it "
        f"again with that column, or give another the role “{role}”. "
        f"Its columns are {listed([quoted(header) for header in text.headers], most=30)}."
    )


def _shown(headers: tuple[str, ...]) -> str:
    return listed([quoted(header) for header in headers])


def _currency(model: Model, found: Choices) -> str | None:
    then, now = model.choices.currency, found.currency
    if not then or not now or then == now or not set(model.features) & set(features.MONEY):
        return now or then
    # A bare $ or ¥ may be any of several currencies.
    for sign, code in ((now, then), (then, now)):
        if not sign.isalpha() and code.isalpha() and SIGNS.get(code, sign) == sign:
            return code
    raise SegmentationError(
        f"The model's amounts are in {then} and this file's are in {now}, so customers would land in the wrong "
        f"segments. Export the amounts in {then}, or fit afresh."
    )
