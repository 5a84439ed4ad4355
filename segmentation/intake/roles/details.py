"""What travels with a customer or an order and changes no figure: contact details, consent, products, categories."""

from segmentation.intake.roles import headings
from segmentation.intake.roles.column_values import is_email
from segmentation.intake.roles.finder import Finder
from segmentation.shop import vocabulary as words

MAX_CATEGORY_VALUES = 60
_WORDS = ("text", "code")


def find_contacts(finder: Finder) -> None:
    # The customer may be known by a contact detail, which then plays both roles.
    customer, profile = finder.roles.pop("customer", ()), finder.profile
    addresses = [header for header in customer if profile[header].kind == "email"]
    own = finder.all_named("email", "own", where=lambda header: profile[header].mostly(is_email))
    finder.take("email", [*dict.fromkeys(addresses + own)] if own else [], 3)
    finder.take("email", finder.named("email", where=lambda header: profile[header].mostly(is_email)) or addresses)
    finder.take("email", finder.named("email", where=lambda header: not profile[header].filled, or_blank=True))
    answers = finder.named("consent", where=lambda header: _is_answer(finder, header), or_blank=True)
    finder.take("consent", answers or _like_consent(finder), 3)
    finder.take("opt_out", finder.named("opt_out", or_blank=True), 3)
    finder.take("phone", sorted(finder.all_named("phone", "own", "billing"), key=lambda h: -profile[h].filled))
    for role in ("phone", "first_name", "last_name", "name", "city", "state", "zip", "country"):
        finder.take(role, finder.named(role, where=lambda header: not headings.fits("customer", header, "person")))
    _street(finder)
    finder.roles["customer"] = customer


def _street(finder: Finder) -> None:
    """Its lines come from one address, the billing or the shipping one."""
    streets = finder.named("street", where=lambda header: finder.profile[header].kind == "text")
    lines = [header for header in streets if header.rstrip(")] ").endswith("1")]
    if first := (lines or streets)[:1]:
        stem = words.squash(first[0]).removesuffix("1")
        second = [header for header in finder.named("second_street_line") if words.squash(header) == f"{stem}2"]
        finder.take("street", first + second, 2)


def _is_answer(finder: Finder, header: str) -> bool:
    """Counts of newsletters opened, and dates, are not consent."""
    column = finder.profile[header]
    return column.kind not in ("number", "date") or column.words <= set(words.NO)


def _like_consent(finder: Finder) -> list[str]:
    """Columns that their answers give away. To miss one would put those who refused on a list."""
    answers, profile = {*words.YES, *words.NO}, finder.profile
    hinted = [
        header
        for header in finder.all_named("consent", headings.HINT)
        if profile[header].mostly(lambda value: value.lower() in answers)
        and not headings.fits("campaign_response", header)
    ]
    return hinted or [
        header
        for header in finder.spare("consent", "text")
        if profile[header].mostly(lambda value: value.lower() in words.SUBSCRIPTIONS)
        and not headings.fits("not_consent", header)
    ]


def find_products(finder: Finder) -> None:
    """The item, by its name if it has one, and then up to two ever wider groups of items."""
    profile = finder.profile

    def readable(header: str) -> bool:
        return profile[header].kind in _WORDS

    def coded(header: str) -> bool:
        return readable(header) or (profile[header].is_whole and not profile[header].is_money)

    codes = sorted(finder.named("product", "code", where=coded), key=lambda header: profile[header].is_unique)
    # A bare `Description` is a payment's memo, unless the row also says how many or which.
    of_goods = codes or finder.roles.keys() & {"quantity", "price"}
    names = finder.named("product", "name", where=readable) or [
        header
        for header in finder.named("product", "description", where=readable)
        if of_goods or 2 * profile[header].distinct <= profile[header].filled
    ]
    item = (names or codes or finder.named("product", headings.HINT, where=readable))[:1]
    groups = [h for h in finder.all_named("product_group") if readable(h) and profile[h].distinct > 1 and h not in item]
    groups = [header for header in groups if finder.text.may_be(header, "product")]
    groups = sorted(groups, key=lambda header: (-profile[header].distinct, profile[header].kind != "text"))
    # A group's code and its name are one level.
    levels = list({profile[header].distinct: header for header in reversed(groups)}.values())[::-1]
    finder.take("product", item + levels[:1] + levels[1:][-1:], 3)


def find_categories(finder: Finder, of_orders: bool) -> None:
    profile = finder.profile

    def is_few(header: str) -> bool:
        return profile[header].distinct <= min(MAX_CATEGORY_VALUES, profile[header].filled / 2)

    codes = [header for header in finder.named("category", "code") if profile[header].kind in _WORDS][:1]
    kinds = finder.all_named("category", "plain") if of_orders else [*finder.spare("category", *_WORDS, "flag")]
    kinds = [header for header in kinds if is_few(header) and (of_orders or not profile[header].is_numeric)]
    finder.take("category", [*dict.fromkeys(kinds[: 6 - len(codes)] + codes)], 6)
