"""Named customer segments from an order export or an RFM table.

The public names load on first use, so that `segmentation --help` does not wait for pandas.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "segment": "api",
    "backtest": "analyses.backtest.arithmetic",
    "look_ahead": "analyses.forecast.section:section",
    "products": "analyses.products.section:section",
    "profit": "analyses.products.profit:section",
    "retention": "analyses.retention.section:section",
    "select": "analyses.customers.listing",
    "customer": "analyses.customers.section",
    "rfm": "analyses.rfm.section:section",
    "cross_table": "analyses.rfm.crossing",
    "save": "exports.saving",
    "score": "api",
    "run": "project.scripting",
    "save_project": "project.scripting",
    "load_project": "project.scripting",
    "refit": "segments.refitting",
    "compare": "api",
    "measure": "api",
    "Audience": "campaigns.audiences",
    "drift": "analyses.drift.checks",
    "load_model": "segments.model_file",
    "save_model": "segments.model_file",
    "model_sql": "warehouse.sql",
    "segment_warehouse": "warehouse.job",
    "Segmentation": "segments.fitting",
    "Project": "project.project",
    "Model": "segments.model",
    "SegmentationError": "errors",
    "Question": "errors",
}
__all__ = list(_HOMES)


def __dir__() -> list[str]:
    return sorted([*__all__, "clustering"])


def __getattr__(name: str) -> Any:
    if name == "clustering":
        return import_module(f"{__name__}.clustering")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module, _, called = _HOMES[name].partition(":")
    return getattr(import_module(f"{__name__}.{module}"), called or name)
