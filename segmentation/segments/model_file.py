"""Saves a model, and opens one. The file may have been edited by hand, so nothing in it is taken on trust."""

import json
import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.intake.order_file import MAX_LOOKBACK
from segmentation.segments.labelling import KINDS, RESERVED
from segmentation.segments.model import FORMAT_VERSION, Model
from segmentation.segments.points import MAX_FEATURES, MAX_K
from segmentation.shop.choices import MANY_COLUMN_ROLES, ROLES

MAX_BYTES = 5 * 10**6
_HUGE = 1e60  # beyond this, squared distances could overflow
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
    version = content.get("format_version") if isinstance(content, dict) else None
    if type(version) is not int or version < 1:
        raise SegmentationError(f"{name} is not a model file: it has no valid format_version. {_USE_SAVED}")
    if version > FORMAT_VERSION:
        raise SegmentationError(
            f"{name} was saved by a newer release, in format version {version}. This one opens versions up to "
            f"{FORMAT_VERSION}. Update Customer Segmentation, or fit the model again here."
        )
    try:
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
    """What is wrong with a model whose fields have the right types."""
    features, baseline, roles = model.features, model.baseline, model.choices.columns
    if not 2 <= len(model.segments) <= MAX_K:
        yield f"it must have 2 to {MAX_K} segments"
    if not 1 <= len(set(features)) == len(features) <= MAX_FEATURES or not all(features):
        yield f"it must have 1 to {MAX_FEATURES} features, each with its own name"
    for scale in model.scales:
        divisors = [scale.spread, 1.0 if scale.log_unit is None else scale.log_unit]
        if not _finite([scale.shift, *divisors]) or min(divisors) < 1 / _HUGE:
            yield f"the scale of {quoted(scale.feature)} is not valid"
    if len({name.casefold() for name in (*model.names, *RESERVED)}) < len(model.segments) + len(RESERVED):
        yield "each segment needs its own name"
    for segment in model.segments:
        if not segment.name.strip() or not (segment.name + segment.action).isprintable():
            yield "a segment's name is blank, or its name or action has control characters"
        if not re.fullmatch("#[0-9A-Fa-f]{6}", segment.colour):
            yield f"the colour of {quoted(segment.name)} must be written like #0072B2"
        if len(segment.centre) != len(features) or not _finite(segment.centre):
            yield f"the centre of {quoted(segment.name)} must have one number for each feature"
        if segment.kind not in (None, *KINDS):
            yield f"the kind of {quoted(segment.name)} is not valid"
    if model.lookback is not None and not 1 <= model.lookback <= MAX_LOOKBACK:
        yield f"the look-back must be between 1 and {MAX_LOOKBACK:,} days"
    for role, headers in roles.items():
        if role not in ROLES or not headers or not all(headers) or (headers[1:] and role not in MANY_COLUMN_ROLES):
            yield f"the column role {quoted(role)} is not valid"
    if "date" in roles and not ("customer" in roles and roles.keys() & {"amount", "price"}):
        yield "it has no column for the customer, or none for the amount"
    if not all(1 <= size < 10**12 for size in (baseline.customers, baseline.history_days) if size is not None):
        yield "the baseline's counts are not valid"
    if len(baseline.shares) != len(model.segments) or not _shares(baseline.shares):
        yield "the baseline must have one share for each segment"
    if abs(sum(baseline.shares) - 1) > 0.01:
        yield "the baseline's shares do not add up"
    if tuple(each.feature for each in baseline.distributions) != features:
        yield "the baseline must have one distribution for each feature"
    for each in baseline.distributions:
        rising = all(list(values) == sorted(values) for values in (each.edges, each.up_to))
        if not (rising and len(each.edges) == len(each.up_to) and _finite(each.edges) and _shares(each.up_to)):
            yield f"the distribution of {quoted(each.feature)} is not valid"


def _finite(values: Iterable[float]) -> bool:
    return all(abs(value) < _HUGE for value in values)


def _shares(values: Iterable[float]) -> bool:
    return all(0 <= value <= 1 for value in values)
