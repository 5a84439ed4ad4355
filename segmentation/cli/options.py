"""The options that commands share. Each is passed on as the Python keyword of the same name."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

import segmentation
from segmentation.shop.choices import ANSWERS, ROLES

Command = Callable[..., None]


def _pairs(_context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for pair in given:
        key, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"write it as {option.metavar}")
        grouped.setdefault(key.strip(), []).extend([value] if value or option.name == "exclude" else [])
    return grouped


def _audiences(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[Any]:
    pairs = _pairs(context, option, given).items()
    return [segmentation.Audience(name, condition) for name, conditions in pairs for condition in conditions or [""]]


def names(_context: click.Context, _option: click.Parameter, given: str | None) -> list[str] | None:
    return None if given is None else [name.strip() for name in given.split(",") if name.strip()]


def _options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda wrapped, option: option(wrapped), reversed(options), command)


def _answer(option: str, text: str) -> Callable[[Command], Command]:
    return click.option(f"--{option.replace('_', '-')}", type=click.Choice(list(ANSWERS[option])), help=text)


as_of = click.option("--as-of", metavar="DATE", help="Count recency up to this day. Default: the latest order.")
forecast = _options(
    click.option("--forecast", is_flag=True, help="Add each customer's chance to order, expected spend and overdue."),
    click.option("--horizon", type=int, metavar="DAYS", help="Forecast this far ahead, 30 to 365. Default: 90."),
)
settings = _options(
    click.option("--k", type=int, help="Number of segments, 2 to 10. Default: the suggested one."),
    click.option("--features", metavar="A,B", callback=names, help="Default: recency, frequency and monetary."),
    click.option(
        "--scaling",
        type=click.Choice(["log", "standard", "minmax", "none"]),
        default="log",
        show_default=True,
    ),
    as_of,
    click.option("--lookback", type=int, metavar="DAYS", help="Count orders and spend in these last days only."),
)
meaning = _options(
    click.option("--accept", is_flag=True, help="Take the proposed reading, and the proposed answer to each question."),
    click.option("--confirm", metavar="QUESTION", multiple=True, help="Answer that the file is right as it stands."),
    click.option(
        "--column", "columns", metavar="ROLE=NAME", multiple=True, callback=_pairs,
        help=f"Give a column a role; twice for a sum, or ROLE= for none. Roles: {', '.join(ROLES)}.",
    ),
    click.option("--currency", metavar="CODE", help="The currency to keep, or the sign to show."),
    _answer("amount_is", "Whether a row has its own amount, or repeats its order's total."),
    _answer("cost_is", "Whether a cost is that of the row, of one unit, or of the whole order."),
    _answer("discount_is", "Whether a discount is money, a rate such as 0.2, or a percentage such as 20."),
    _answer("no_currency", "Rows that name no currency: count them with the others, skip them, or keep only them."),
    _answer("shared_email", "Whether the ids under one e-mail address are one customer, or several."),
    _answer("sales_are", "Whether a sale is a positive amount, or a negative one as in a ledger."),
    _answer("zero_is", "Whether customer 0 is any guest, or one customer."),
    click.option("--count-status", metavar="STATUS", multiple=True, help="Count the rows with this status."),
    click.option("--skip-status", metavar="STATUS", multiple=True, help="Leave out the rows with this status."),
    click.option("--refund-status", metavar="STATUS", multiple=True, help="Take these rows' money off as refunds."),
    click.option("--skip-day", metavar="DATE", multiple=True, help="Leave out the rows with this mistyped date."),
    click.option("--skip-amount", metavar="NUMBER", multiple=True, help="Leave out the rows with this wrong amount."),
    click.option("--skip-customer", metavar="ID", multiple=True, help="Leave out an id that is not one customer."),
    click.option(
        "--where", metavar="CONDITION", multiple=True,
        help="Keep only these rows, or these customers: \"Country in ('France', 'Spain')\", \"monetary < 5000\".",
    ),
    click.option("--exclude", metavar="COLUMN=VALUE", multiple=True, callback=_pairs, help="Leave out these rows."),
)  # fmt: skip
spelling = _options(
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--encoding", metavar="NAME", help="The encoding of a text file, such as cp1251."),
    _answer("date_order", "Whether dates have the day, the month or the year first."),
    _answer("decimal", "The decimal mark."),
    _answer("overlap", "How to count rows that stand in two files, or twice in one."),
    click.option("--prefer-file", metavar="NAME", help="The file that wins where two disagree. Default: the later."),
    _answer("leading_zeros", "Whether 27 in one file is the 00027 of another."),
    _answer("swapped_dates", "Whether to turn back dates in which a spreadsheet swapped day, month or year."),
    _answer("file_in_cents", "Whether to divide by 100 the one of several files that is in cents."),
)
comparing = _options(
    click.option("--previous", metavar="CUSTOMERS_CSV", help="Write moves.csv: who moved since this earlier list."),
    click.option("--since", metavar="DATE", help="Write moves.csv: who moved since this day of the order history."),
    click.option("--refit", is_flag=True, help="Fit new centres, and keep the names that are still true."),
)
save_project = click.option(
    "--save-project", metavar="FILE", type=Path, help="Also save the data and every choice as one file, for `run`."
)
out = click.option("--out", required=True, metavar="DIR", help="The folder to write to.")
exports = _options(
    click.option(
        "--export", metavar="A,B", default="", callback=names,
        help="Also write: segments, excel, report, slides, products, profit, retention, rfm, "
        "klaviyo, mailchimp, google, meta, post, ids.",
    ),
    click.option("--holdout", type=float, metavar="PERCENT", help="Keep this share of each segment off the lists."),
    click.option("--segment", "segments", metavar="NAME", multiple=True, help="Write lists for this segment only."),
    click.option(
        "--audience", "audiences", metavar="NAME=CONDITION", multiple=True, callback=_audiences,
        help="Write a list for these customers, in place of the segments'. Repeat it for several.",
    ),
    click.option("--top", type=int, metavar="N", help="List only the best N of each audience."),
    click.option("--by", metavar="COLUMN", help="What makes a customer one of the best. Default: monetary."),
    click.option("--campaign", metavar="NAME", help="Each name draws its own holdout. Default: from the as-of date."),
    click.option("--phone-country", metavar="CODE", help="For phone numbers that have no country, such as US."),
    click.option("--title", metavar="TEXT", help="The title of the report and the slides."),
    click.option("--logo", metavar="PICTURE", help="Their logo: a PNG, JPEG, GIF or WebP file."),
    click.option("--accent", metavar="#RRGGBB", help="Their accent colour."),
    click.option("--leave-out", metavar="A,B", callback=names, help="Sections to leave out of them, such as method."),
)  # fmt: skip
table = click.option("--table", required=True, metavar="[SCHEMA.]TABLE", help="The table of orders or customers.")
