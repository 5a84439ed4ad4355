"""The command that opens the dashboard."""

import click

from segmentation.cli.group import main


@main.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other address needs an access token.")
@click.option("--port", default=8050, type=click.IntRange(0, 65535), show_default=True)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def serve(files: tuple[str, ...], host: str, port: int, no_browser: bool) -> None:
    """Open the dashboard, on FILE or on a sample."""
    from segmentation.ui.server.serving import run

    run(files, host, port, open_browser=not no_browser)
