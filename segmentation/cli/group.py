"""The program that the commands belong to: how it starts, and how it stops on an error or a signal."""

import atexit
import gc
import glob
import io
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from segmentation.common import progress
from segmentation.errors import Question, SegmentationError, Unmapped, disk_trouble

_ENDING = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


class _Command(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        if "files" in ctx.params:
            ctx.params["files"] = tuple(file for given in ctx.params["files"] for file in _matching(given))
        return super().invoke(ctx)


def _matching(given: str) -> list[str]:
    """Windows' shells leave `*.csv` to the program."""
    if "*" not in given and "?" not in given:
        return [given]
    return sorted(glob.glob(str(Path(given).expanduser()).replace("[", "[[]"))) or [given]  # noqa: PTH207


class _Commands(click.Group):
    command_class = _Command

    def main(self, *args: Any, **options: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # on Windows, one that goes to a file is in a code page
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
        # On Windows, click would also turn `--sheet *` into file names, and expand variables in conditions.
        return super().main(*args, **options, windows_expand_args=False)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = args and args[0] in (*self.commands, "--help", "--version")
        return super().parse_args(ctx, args if named else ["serve", *args])

    def invoke(self, ctx: click.Context) -> Any:
        # Importing makes many objects that all stay, and collecting among them, then and at exit, is wasted time.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        reading = logging.getLogger("segmentation.reading")
        reading.disabled = True  # the report has the same lines
        ctx.call_on_close(lambda: setattr(reading, "disabled", False))
        try:
            with _leaving_on_signals():
                return super().invoke(ctx)
        except Question as question:
            raise click.ClickException(question.for_command_line) from None
        except Unmapped as error:
            raise click.ClickException(f"{error} A role is given with --column ROLE=NAME.") from None
        except SegmentationError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:  # click ends quietly
            raise
        except OSError as error:
            raise click.ClickException(str(disk_trouble(error))) from None


@contextmanager
def _leaving_on_signals() -> Iterator[None]:
    """Leaving by an exception removes the temporary files, which a signal's default would not."""
    before = {number: handler for number in _ENDING if (handler := signal.getsignal(number)) != signal.SIG_IGN}
    received, doing = [], progress.Progress()

    def leave(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # a closing terminal sends its signal twice
            if doing.interrupt:  # or DuckDB waits for its other threads to finish the query
                doing.interrupt()
            raise KeyboardInterrupt

    for number in before:
        signal.signal(number, leave)
    try:
        with progress.reporting_to(doing):
            yield
    finally:
        if received:
            sys.exit(128 + received[0])
        for number, handler in before.items():
            signal.signal(number, handler)


@click.group(cls=_Commands)
@click.version_option(package_name="customer-segmentation")
def main() -> None:
    """Turn a shop's order export, or an RFM table, into named customer segments.

    With no command, opens the dashboard.
    """
