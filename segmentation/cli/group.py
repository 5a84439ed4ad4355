"""The program that the commands belong to: how it starts, and how it stops on an error or a signal."""

import atexit
import gc
import logging
import signal
import sys
import threading
from importlib import import_module
from typing import Any

import click

from segmentation.errors import Question, SegmentationError, Unmapped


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


def load_sklearn_meanwhile() -> None:
    """Loading while DuckDB reads saves about a second. An early refusal waits, or the import would die noisily."""
    loading = threading.Thread(target=import_module, args=("sklearn.cluster",))
    loading.start()
    click.get_current_context().call_on_close(loading.join)
