"""Saves a model, and opens one. The file may have been edited by hand, so nothing in it is taken on trust."""

import json
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.intake.filters.digests import from_version_1
from segmentation.segments.model import FORMAT_VERSION, Model
from segmentation.segments.naming import RESERVED
from segmentation.shop.choices import MANY_COLUMN_ROLES, ROLES
from segmentation.shop.features import EXPECTED_SPEND, FORECAST_FEATURES

MAX_BYTES = 5 * 10**6
_FORMAT = TypeAdapter(Model)
_USE_SAVED = "Use a model.json as it was saved, or fit the model again."


def save_model(model: Model, path: str | PathLike[str]) -> None:
    try:
        Path(path).write_text(model.to_json(), encoding="utf-8")
    except OSError as error:
        raise SegmentationError(f"Cannot write {path}: {error.strerror}. Pick another place.") from None


def load_model(path: str | PathLike[str]) -> Model:
    """The model in a `model.json`, from this release or an earlier one."""
    name = quoted(Path(path).name)
    try:
        with Path(path).open("rb") as file:
            written = file.read(MAX_BYTES)
    except OSError as error:
        raise SegmentationError(f"Cannot open the model {path}: {error.strerror}. Check its name and folder.") from None
    try:
        content = json.loads(written)
    except (ValueError, RecursionError):
        raise SegmentationError(f"{name} is not a model file, or is damaged: it is not JSON. {_USE_SAVED}") from None
    return model_from(content, name)


def model_from(content: object, name: str) -> Model:
    """The model in a file's parsed JSON. `name` is for messages."""
    version = content.get("format_version") if isinstance(content, dict) else None
    if type(version) is not int or version < 1:
        raise SegmentationError(f"{name} is not a model file: it has no valid format_version. {_USE_SAVED}")
    if version > FORMAT_VERSION:
        raise SegmentationError(
            f"{name} was saved by a newer release, in format version {version}. This one opens versions up to "
            f"{FORMAT_VERSION}. Update Customer Segmentation, or fit the model again here."
        )
    try:
        if version == 1 and isinstance(content, dict) and isinstance(content.get("choices"), dict):
            content["choices"] = from_version_1(content["choices"])
        model = _FORMAT.validate_json(json.dumps(content), strict=True)
        fault = next(_faults(model), None)
    except ValidationError as error:
        first = error.errors()[0]
        place = quoted(".".join(map(str, first["loc"]))) if first["loc"] else "its text"
        fault = f"{place} is {'missing' if first['type'] == 'missing' else 'not valid'}"
    if fault:
        raise SegmentationError(f"The model {name} is damaged: {fault}. {_USE_SAVED}")
    return model


def _faults(model: Model) -> Iterator[str]:
    """Where fields that are each valid do not fit together."""
    features, baseline, roles = model.features, model.baseline, model.choices.columns
    if len(set(features)) < len(features):
        yield "each feature needs its own name"
    if len({name.casefold() for name in (*model.names, *RESERVED)}) < len(model.segments) + len(RESERVED):
        yield "each segment needs its own name"
    if any(len(segment.centre) != len(features) for segment in model.segments):
        yield "each centre must have one number for each feature"
    for role, headers in roles.items():
        if role not in ROLES or not headers or not all(headers) or (headers[1:] and role not in MANY_COLUMN_ROLES):
            yield f"the column role {quoted(role)} is not valid"
    if "date" in roles and "customer" not in roles:
        yield "it has no column for the customer"
    forecast, wanted = model.forecast, {*features} & {*FORECAST_FEATURES} if "date" in roles else set()
    if (wanted and not forecast) or (EXPECTED_SPEND in wanted and forecast and not forecast.spending):
        yield "it lacks the forecast that its features need"
    if len(baseline.shares) != len(model.segments) or abs(sum(baseline.shares) - 1) > 0.01:
        yield "the baseline must have one share for each segment, and they must add up"
    if tuple(each.feature for each in baseline.distributions) != features:
        yield "the baseline must have one distribution for each feature"
    for each in baseline.distributions:
        if len(each.edges) != len(each.up_to) or any(list(row) != sorted(row) for row in (each.edges, each.up_to)):
            yield f"the distribution of {quoted(each.feature)} is not valid"
