"""The commands that segment files and write a folder."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import click

import segmentation
from segmentation.cli import options
from segmentation.cli.group import main
from segmentation.errors import SegmentationError


@main.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@options.out
@options.save_project
@options.settings
@options.forecast
@options.exports
@options.meaning
@options.spelling
@click.option("--backtest", is_flag=True, help="Test whether the segments predicted the last 90 days' spending.")
def fit(files: tuple[str, ...], backtest: bool, **given: Any) -> None:
    """Find segments in FILE, and write customers.csv, model.json and summary.json."""
    from segmentation.analyses.backtest.section import verdict

    write = _writer(given)
    result = segmentation.segment(files, **given)
    tested, said = None, []
    if backtest:
        try:
            said = [verdict(tested := segmentation.backtest(result))]
        except SegmentationError as why:  # the segments are still worth having
            said = [str(why)]
    write(result, said, backtest=tested)


def _placing_options(command: Callable[..., None]) -> Callable[..., None]:
    """`run` takes whatever `score` takes."""
    settings = (options.out, options.save_project, options.as_of, options.forecast, options.comparing)
    for option in reversed((*settings, options.exports, options.meaning, options.spelling)):
        command = option(command)
    return command


@main.command()
@click.argument("model")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@_placing_options
def score(model: str, files: tuple[str, ...], **given: Any) -> None:
    """Put the customers in FILE in the segments of a saved MODEL, and say whether to refit it."""
    write, comparison = _writer(given), _take(given, _write_placed)
    _write_placed(segmentation.score(model, files, **given), write, **comparison)


@main.command()
@click.argument("project")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@_placing_options
def run(project: str, files: tuple[str, ...], **given: Any) -> None:
    """Add the newer exports in FILE to a saved PROJECT, and write its lists and who moved.

    The segments stay as they are. PROJECT is changed only if --save-project names it.
    """
    write, comparison = _writer(given), _take(given, _write_placed)
    result = segmentation.run(project, files, **given)
    _write_placed(result, write, added=bool(files) and result.against is not None, **comparison)


def _write_placed(
    result: Any, write: Callable[..., None], previous: str | None, since: str | None, refit: bool, added: bool = False
) -> None:
    from segmentation.exports import console

    result = segmentation.refit(result) if refit else result
    changes = segmentation.compare(result, previous, since=since) if previous or since or refit or added else None
    drift = segmentation.drift(result)
    write(result, console.scoring_lines(changes, drift), changes=changes, drift=drift)


def _writer(given: dict[str, Any]) -> Callable[..., None]:
    """Take the options about output, check them before any work is done, and return what writes it."""
    from segmentation.exports import console, saving, story
    from segmentation.project import campaigning
    from segmentation.project.storage import archive

    project_file, output = given.pop("save_project"), _take(given, saving.save)
    saving.check_exports(output["export"])
    look = _take(dict(output), story.with_keywords)
    story.with_keywords(story.StoryChoices(), **look)
    if project_file:
        archive.check_target(project_file)

    def write(result: Any, said: list[str], **found: Any) -> None:
        click.echo(console.report(result, saving.save(result, **output, **found), said))
        if project_file:
            project = campaigning.with_keywords(result.project, **_take(output, campaigning.with_keywords))
            project = project.model_copy(update={"story": story.with_keywords(project.story, **look)})
            segmentation.save_project(replace(result, project=project), project_file)
            click.echo(f"Saved the project as {project_file}. {archive.HOLDS_DATA}")

    return write


def _take(given: dict[str, Any], function: Callable[..., Any]) -> dict[str, Any]:
    """Remove the options that are keywords of a function, and return them."""
    return {name: given.pop(name) for name in inspect.signature(function).parameters if name in given}
