"""The command line: options in, library calls out. Heavy imports wait until a command runs."""

import atexit
import gc
import logging
import signal
import sys
import threading
from collections.abc import Callable
from functools import reduce
from importlib import import_module
from typing import Any

import click

import segmentation
from segmentation.errors import Question, SegmentationError, Unmapped
from segmentation.shop.choices import ANSWERS, ROLES
from segmentation.warehouse import DIALECTS

Command = Callable[..., None]


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = args and args[0] in (*self.commands, "--help", "--version")
        return super().parse_args(ctx, args if named else ["serve", *args])

    def invoke(self, ctx: click.Context) -> Any:
        # Leaving by an exception removes the temporary files; the default for this signal would not.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
        # Importing makes many objects that all stay, and collecting among them, then and at exit, is wasted time.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        logging.getLogger("segmentation.reading").disabled = True  # the report has the same lines
        try:
            return super().invoke(ctx)
        except Question as question:
            raise click.ClickException(question.for_command_line) from None
        except Unmapped as error:
            raise click.ClickException(f"{error} A role is given with --column ROLE=NAME.") from None
        except SegmentationError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands)
@click.version_option(package_name="customer-segmentation")
def main() -> None:
    """Turn a shop's order export, or an RFM table, into named customer segments.

    With no command, opens the dashboard.
    """


def _pairs(_context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for pair in given:
        key, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"write it as {option.metavar}")
        grouped.setdefault(key.strip(), []).extend([value] if value or option.name == "exclude" else [])
    return grouped


def _names(_context: click.Context, _option: click.Parameter, given: str | None) -> list[str] | None:
    return None if given is None else [name.strip() for name in given.split(",") if name.strip()]


def _options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda wrapped, option: option(wrapped), reversed(options), command)


def _answer(option: str, text: str) -> Callable[[Command], Command]:
    return click.option(f"--{option.replace('_', '-')}", type=click.Choice(list(ANSWERS[option])), help=text)


_as_of = click.option("--as-of", metavar="DATE", help="Count recency up to this day. Default: the latest order.")
_settings = _options(
    click.option("--k", type=int, help="Number of segments, 2 to 10. Default: the suggested one."),
    click.option("--features", metavar="A,B", callback=_names, help="Default: recency, frequency and monetary."),
    click.option(
        "--scaling",
        type=click.Choice(["log", "standard", "minmax", "none"]),
        default="log",
        show_default=True,
    ),
    _as_of,
    click.option("--lookback", type=int, metavar="DAYS", help="Count orders and spend in these last days only."),
)
_meaning = _options(
    click.option("--accept", is_flag=True, help="Take the proposed reading, and the proposed answer to each question."),
    click.option("--confirm", metavar="QUESTION", multiple=True, help="Answer that the file is right as it stands."),
    click.option(
        "--column", "columns", metavar="ROLE=NAME", multiple=True, callback=_pairs,
        help=f"Give a column a role; twice for a sum, or ROLE= for none. Roles: {', '.join(ROLES)}.",
    ),
    click.option("--currency", metavar="CODE", help="The currency to keep, or the sign to show."),
    _answer("amount_is", "Whether a row has its own amount, or repeats its order's total."),
    _answer("zero_is", "Whether customer 0 is any guest, or one customer."),
    click.option("--count-status", metavar="STATUS", multiple=True, help="Count the rows with this status."),
    click.option("--skip-status", metavar="STATUS", multiple=True, help="Leave out the rows with this status."),
    click.option("--exclude", metavar="COLUMN=VALUE", multiple=True, callback=_pairs, help="Leave out these rows."),
)  # fmt: skip
_spelling = _options(
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--encoding", metavar="NAME", help="The encoding of a text file, such as cp1251."),
    _answer("date_order", "Whether dates have the day, the month or the year first."),
    _answer("decimal", "The decimal mark."),
    _answer("overlap", "How to count rows that stand in two files and have no order id."),
)
_out = click.option("--out", required=True, metavar="DIR", help="The folder to write to.")
_exports = _options(
    click.option(
        "--export", metavar="A,B", default="", callback=_names,
        help="Also write: segments, excel, report, slides, klaviyo, mailchimp, google, meta.",
    ),
    click.option("--holdout", type=float, metavar="PERCENT", help="Keep this share of each segment off the lists."),
    click.option("--segment", "segments", metavar="NAME", multiple=True, help="Write lists for this segment only."),
    click.option("--phone-country", metavar="CODE", help="For phone numbers that have no country, such as US."),
)  # fmt: skip


def _load_sklearn_meanwhile() -> None:
    """Loading while DuckDB reads saves about a second. An early refusal waits, or the import would die noisily."""
    loading = threading.Thread(target=import_module, args=("sklearn.cluster",))
    loading.start()
    click.get_current_context().call_on_close(loading.join)


def _take_campaign(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the options of `_exports` that `save` takes by name, and return them."""
    return {name: options.pop(name) for name in ("holdout", "segments", "phone_country")}


@main.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other address needs an access token.")
@click.option("--port", default=8050, type=click.IntRange(0, 65535), show_default=True)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def serve(files: tuple[str, ...], host: str, port: int, no_browser: bool) -> None:
    """Open the dashboard, on FILE or on a sample."""
    from segmentation.ui.server.serving import run

    _load_sklearn_meanwhile()
    run(files, host, port, open_browser=not no_browser)


@main.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@_out
@_settings
@_exports
@_meaning
@_spelling
@click.option("--backtest", is_flag=True, help="Test whether the segments predicted the last 90 days' spending.")
def fit(files: tuple[str, ...], out: str, export: list[str], backtest: bool, **settings: Any) -> None:
    """Find segments in FILE, and write customers.csv, model.json and summary.json."""
    from segmentation.analyses.backtest.wording import backtest_verdict
    from segmentation.exports import console, saving

    saving.check_exports(export)
    _load_sklearn_meanwhile()
    campaign = _take_campaign(settings)
    result = segmentation.segment(files, **settings)
    tested, said = None, []
    if backtest:
        try:
            said = [backtest_verdict(tested := segmentation.backtest(result))]
        except SegmentationError as why:  # the segments are still worth having
            said = [str(why)]
    click.echo(console.report(result, saving.save(result, out, export, backtest=tested, **campaign), said))


@main.command()
@click.argument("model")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@_out
@_as_of
@click.option("--previous", metavar="CUSTOMERS_CSV", help="Write moves.csv: who moved since this earlier list.")
@click.option("--since", metavar="DATE", help="Write moves.csv: who moved since this day of the order history.")
@click.option("--refit", is_flag=True, help="Fit new centres, and keep the names that are still true.")
@_exports
@_meaning
@_spelling
def score(
    model: str, files: tuple[str, ...], out: str, previous: str | None, since: str | None, refit: bool, **options: Any
) -> None:
    """Put the customers in FILE in the segments of a saved MODEL, and say whether to refit it."""
    from segmentation.exports import console, saving

    export, campaign = options.pop("export"), _take_campaign(options)
    saving.check_exports(export)
    _load_sklearn_meanwhile()
    result = segmentation.score(model, files, **options)
    result = segmentation.refit(result) if refit else result
    changes = segmentation.compare(result, previous, since=since) if previous or since or refit else None
    drift = segmentation.drift(result)
    written = saving.save(result, out, export, **campaign, changes=changes, drift=drift)
    click.echo(console.report(result, written, console.scoring_lines(changes, drift)))


_table = click.option("--table", required=True, metavar="[SCHEMA.]TABLE", help="The table of orders or customers.")


@main.command()
@click.argument("model")
@click.option("--dialect", required=True, type=click.Choice(DIALECTS))
@_table
@_as_of
def sql(model: str, dialect: str, table: str, as_of: str | None) -> None:
    """Print one SELECT that puts each customer of a table in a segment of MODEL."""
    from segmentation.segments.model_file import load_model

    click.echo(segmentation.model_sql(load_model(model), table, dialect, as_of), nl=False)


@main.command()
@click.argument("url")
@_table
@_out
@click.option("--into", metavar="[SCHEMA.]TABLE", help="Write each customer's segment here. Default: only read.")
@click.option("--replace", is_flag=True, help="Replace that table if it exists.")
@click.option("--sample", type=int, metavar="N", help="Customers to fit the centres on. Default: 100,000.")
@_settings
@_meaning
def warehouse(url: str, out: str, **settings: Any) -> None:
    """Find segments inside PostgreSQL or Spark, and write model.json, segments.sql and summary.json.

    URL is postgresql://USER@HOST:PORT/DATABASE, or a Spark master: spark://HOST:PORT, yarn or local[*].
    """
    click.echo(segmentation.segment_warehouse(url, out=out, **settings).report)
    click.echo(f"Wrote model.json, segments.sql and summary.json to {out}")
