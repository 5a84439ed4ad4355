"""The command that reads a holdout back."""

from pathlib import Path
from typing import Any

import click

import segmentation
from segmentation.cli import options
from segmentation.cli.group import main


@main.command()
@click.argument("holdout", metavar="HOLDOUT_CSV")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--sent", required=True, metavar="DATE", help="The day on which the campaign went out.")
@click.option("--days", type=int, default=30, show_default=True, help="How long orders count, from that day.")
@click.option("--cost", type=float, metavar="AMOUNT", help="What the whole campaign cost.")
@click.option("--campaign", metavar="NAME", help="What to call it.")
@click.option("--segment", "segments", metavar="NAME", multiple=True, help="It went to this segment only.")
@click.option("--export", metavar="A,B", default="", callback=options.names, help="Also write: report, slides.")
@options.out
@options.meaning
@options.spelling
def measure(holdout: str, files: tuple[str, ...], out: str, export: list[str], **given: Any) -> None:
    """Say what a campaign earned, from its holdout.csv and the later orders in FILE, and write summary.json."""
    from segmentation.exports import campaign_result

    campaign_result.check_exports(export)
    result = segmentation.measure(holdout, files, **given)
    click.echo(campaign_result.report(result, campaign_result.save_result(result, Path(out), export)))
