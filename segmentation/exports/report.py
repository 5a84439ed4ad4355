"""`report.html`: the story in one file that needs no network."""

from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from segmentation.analyses.backtest import wording as backtest_wording
from segmentation.analyses.backtest.figures import gain_curves
from segmentation.analyses.moves import change_figures, change_wording
from segmentation.analyses.overview import k_plots, scatter, wording
from segmentation.analyses.profiles.figures import shares
from segmentation.analyses.rules.wording import AGREEMENT
from segmentation.common import charts
from segmentation.exports.story import Story, largest_moves


def write_report(story: Story, path: Path) -> None:
    result = story.result
    axes = result.model.features[:3]
    plots = {"shares": shares(result), "scatter": scatter.scatter(result, axes, identities=False)}
    if result.swept:
        plots |= {"elbow": k_plots.elbow(result), "silhouette": k_plots.silhouette(result)}
    if story.backtest:
        plots["gains"] = gain_curves(story.backtest)
    if story.changes:
        plots["flow"] = change_figures.flow(story.changes)
    source = (files(__package__) / "report.html.jinja").read_text("utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True).from_string(source)
    page = template.render(
        story=story,
        plots=plots,
        caption=scatter.caption(result, axes),
        config=charts.CONFIG | {"responsive": True, "scrollZoom": False},
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
        ink_on=charts.ink_on,
        largest_moves=largest_moves,
        change=change_wording,
        wording=wording,
        evidence=backtest_wording,
        agreement=AGREEMENT,
    )
    path.write_text(page, encoding="utf-8")
