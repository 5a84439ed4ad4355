"""`report.html`: the story in one file that needs no network."""

from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from segmentation.analyses.moves import change_figures, change_wording
from segmentation.analyses.overview import k_plots, scatter, wording
from segmentation.analyses.profiles import evidence_figures, evidence_wording
from segmentation.common import charts
from segmentation.exports.story import Story, largest_moves


def write_report(story: Story, path: Path) -> None:
    result = story.result
    axes = result.model.features[:3]
    plots = {"shares": evidence_figures.shares(result), "scatter": scatter.scatter(result, axes, identities=False)}
    if result.swept:
        plots |= {"elbow": k_plots.elbow(result), "silhouette": k_plots.silhouette(result)}
    if story.backtest:
        plots["gains"] = evidence_figures.gain_curves(story.backtest)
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
        evidence=evidence_wording,
    )
    path.write_text(page, encoding="utf-8")
