"""The commands for data that stays in a warehouse."""

from typing import Any

import click

import segmentation
from segmentation.cli import options
from segmentation.cli.group import main
from segmentation.warehouse import DIALECTS


@main.command()
@click.argument("model")
@click.option("--dialect", required=True, type=click.Choice(DIALECTS))
@options.table
@options.as_of
def sql(model: str, dialect: str, table: str, as_of: str | None) -> None:
    """Print one SELECT that puts each customer of a table in a segment of MODEL."""
    from segmentation.segments.model_file import load_model

    click.echo(segmentation.model_sql(load_model(model), table, dialect, as_of), nl=False)


@main.command()
@click.argument("url")
@options.table
@options.out
@click.option("--into", metavar="[SCHEMA.]TABLE", help="Write each customer's segment here. Default: only read.")
@click.option("--replace", is_flag=True, help="Replace that table if it exists.")
@click.option("--sample", type=int, metavar="N", help="Customers to fit the centres on. Default: 100,000.")
@options.settings
@options.forecast
@options.meaning
def warehouse(url: str, out: str, **given: Any) -> None:
    """Find segments inside PostgreSQL or Spark, and write model.json, segments.sql and summary.json.

    URL is postgresql://USER@HOST:PORT/DATABASE, or a Spark master: spark://HOST:PORT, yarn or local[*].
    """
    click.echo(segmentation.segment_warehouse(url, out=out, **given).report)
    click.echo(f"Wrote model.json, segments.sql and summary.json to {out}")
