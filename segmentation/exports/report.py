"""`report.html`: the story in one file that needs no network, and prints to PDF."""

import base64
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from segmentation.common import charts, plotting
from segmentation.common.resources import ASSETS
from segmentation.exports.story import Story


def write_report(story: Story, path: Path) -> None:
    plots: dict[str, charts.Figure] = {}

    def plot(chart: plotting.Chart) -> str:
        """The id of the element in which it will be drawn."""
        plots[name := f"plot-{len(plots)}"] = plotting.figure(chart, story.choices.accent)
        return name

    source = (files(__package__) / "report.html.jinja").read_text("utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True).from_string(source)
    page = template.render(
        story=story,
        plot=plot,
        plots=plots,
        kind=lambda exhibit: type(exhibit).__name__,
        plotting=plotting,
        accent_ink=charts.readable(story.choices.accent),
        config=charts.CONFIG | {"responsive": True, "scrollZoom": False},
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
        font=base64.b64encode((ASSETS / "fonts" / "inter-latin.woff2").read_bytes()).decode(),
    )
    path.write_text(page, encoding="utf-8")
