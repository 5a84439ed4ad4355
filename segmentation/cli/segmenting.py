"""The commands that segment files and write a folder."""

import inspect
from collections.abc import Callable
from typing import Any

import click

import segmentation
from segmentation.cli import options
from segmentation.cli.group import load_sklearn_meanwhile, main
from segmentation.errors import SegmentationError


@main.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@options.out
@options.settings
@options.forecast
@options.exports
@options.meaning
@options.spelling
@click.option("--backtest", is_flag=True, help="Test whether the segments predicted the last 90 days' spending.")
def fit(files: tuple[str, ...], out: str, export: list[str], backtest: bool, **given: Any) -> None:
    """Find segments in FILE, and write customers.csv, model.json and summary.json."""
    from segmentation.analyses.backtest.section import verdict
    from segmentation.exports import console, saving

    saving.check_exports(export)
    load_sklearn_meanwhile()
    campaign = _take(given, saving.save)
    result = segmentation.segment(files, **given)
    tested, said = None, []
    if backtest:
        try:
            said = [verdict(tested := segmentation.backtest(result))]
        except SegmentationError as why:  # the segments are still worth having
            said = [str(why)]
    click.echo(console.report(result, saving.save(result, out, export, backtest=tested, **campaign), said))


@main.command()
@click.argument("model")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@options.out
@options.as_of
@options.forecast
@click.option("--previous", metavar="CUSTOMERS_CSV", help="Write moves.csv: who moved since this earlier list.")
@click.option("--since", metavar="DATE", help="Write moves.csv: who moved since this day of the order history.")
@click.option("--refit", is_flag=True, help="Fit new centres, and keep the names that are still true.")
@options.exports
@options.meaning
@options.spelling
def score(
    model: str, files: tuple[str, ...], out: str, previous: str | None, since: str | None, refit: bool, **given: Any
) -> None:
    """Put the customers in FILE in the segments of a saved MODEL, and say whether to refit it."""
    from segmentation.exports import console, saving

    export, campaign = given.pop("export"), _take(given, saving.save)
    saving.check_exports(export)
    load_sklearn_meanwhile()
    result = segmentation.score(model, files, **given)
    result = segmentation.refit(result) if refit else result
    changes = segmentation.compare(result, previous, since=since) if previous or since or refit else None
    drift = segmentation.drift(result)
    written = saving.save(result, out, export, **campaign, changes=changes, drift=drift)
    click.echo(console.report(result, written, console.scoring_lines(changes, drift)))


def _take(given: dict[str, Any], function: Callable[..., Any]) -> dict[str, Any]:
    """Remove the options that are keywords of a function, and return them."""
    return {name: given.pop(name) for name in inspect.signature(function).parameters if name in given}
