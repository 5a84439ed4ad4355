"""What a changed project takes over from the one before it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from segmentation.campaigns import audiences
from segmentation.common.formatting import listed, quoted
from segmentation.errors import SegmentationError
from segmentation.intake.filters import row_filters
from segmentation.project.project import Project
from segmentation.project.running import Run
from segmentation.project.storage.merging import merged
from segmentation.project.words import Typed, identity, identity_of, with_typed, with_words, words_of
from segmentation.segments import fitting, points, scoring
from segmentation.segments.fitting import Segmentation
from segmentation.shop.choices import Choices
from segmentation.shop.vocabulary import squash


def handed_on(before: Run, after: Run) -> Project:
    """The later project, with typed words and ticks given to the segments that took the place of the earlier ones."""
    project, old, new = after.project, before.result, after.result
    just_typed = project.words.get(identity(old)) != before.project.words.get(identity(old))
    if identity(old) != identity(new) and just_typed and identity_of(old.model) == identity_of(new.model):
        # Another tab has frozen these very segments, or let go of them.
        project = project.changed(words=with_typed(project.words, identity(new), _typed_since(before, project)))
    elif identity(old) != identity(new) and ((old.swept and new.swept) or just_typed):
        named = with_words(old, project.words)
        if before.text is not after.text and set(old.model.features) <= set(new.data.features):
            with suppress(SegmentationError):  # another sheet has other people, so ask who would have been where
                named = scoring.place(named.model, new.data)
        if (carried := fitting.carry_edits(named, new)).model != new.model:
            project, new = project.changed(words=project.words | words_of(carried)), carried
    if project.segments and project.segments == before.project.segments:
        project = project.changed(segments=_ticked(project.segments, old, new))
    if identity(old) == identity(new) and old.model.names != new.model.names:
        names = dict(zip(old.model.names, new.model.names, strict=True))
        project = project.changed(audiences=tuple(audiences.renamed(each, names) for each in project.audiences))
    return project


def kept_waiting(waiting: Project, before: Run, after: Run) -> Project:
    """A project that waits for an answer, with a change that was made meanwhile, which its answer must not undo."""
    project = merged(before.project, waiting, after.project)
    if project.model and (frozen := identity_of(project.model)) == identity_of(before.result.model):
        return project.changed(words=with_typed(project.words, frozen, _typed_since(before, after.project)))
    return project


def _typed_since(before: Run, project: Project) -> dict[int, Typed]:
    """What the project has for the segments of `before`, and they did not have yet."""
    had, now = (each.words.get(identity(before.result), {}) for each in (before.project, project))
    return {i: {part: text for part, text in now[i].items() if text != had.get(i, {}).get(part)} for i in now}


def restored(done: Run) -> Project:
    """A stored project that has been worked out again. Its typed words stay, even if the fit came out otherwise."""
    project, seen, result = done.project.changed(seen=None), done.project.seen, done.result
    if not seen or not result.swept or words_of(result) or not set(seen.features) <= set(result.data.features):
        return project
    with suppress(SegmentationError):
        result = fitting.carry_edits(scoring.place(seen, result.data), result)
    return project.changed(words=project.words | words_of(result))


def _ticked(names: Sequence[str], old: Segmentation, new: Segmentation) -> tuple[str, ...] | None:
    renamed = dict(zip(old.model.names, new.model.names, strict=True)) if identity(old) == identity(new) else {}
    return tuple(name for name in (renamed.get(name, name) for name in names) if name in new.model.names) or None


def loosened(failed: Run, headers_before: Sequence[str]) -> tuple[Project, str | None] | None:
    """The project without the first choice that its data cannot meet, and what to tell the analyst.

    Another sheet or reading may lack a column, a feature or a date that was chosen. All else stays.
    """
    project = failed.project
    if not failed.text:
        return None
    if not failed.source:
        now = failed.text.headers
        # Another encoding spells the same columns differently.
        same_places = len(now) == len(headers_before) and all(
            a == b or not (a + b).isascii() for a, b in zip(headers_before, now, strict=True)
        )
        spelled = dict(zip(headers_before, now, strict=True)) if same_places else {}
        known = {squash(header): header for header in now}
        spelled |= {header: known[squash(header)] for header in headers_before if squash(header) in known}
        choices, lost = _within(project.choices, spelled | {header: header for header in now})
        said = f"There is no column {listed([quoted(header) for header in lost], 'or')} here to keep your choice for."
        return (project.changed(choices=choices), said if lost else None) if choices != project.choices else None
    if not failed.customers:
        if project.as_of or project.lookback:
            return project.changed(as_of=None, lookback=None), "The dates are back at the latest order and all history."
    elif not failed.swept:
        if project.features:
            left = tuple(
                feature for feature in project.features if feature in points.offered_features(failed.customers)
            )
            features = left if left and left != project.features else None
            return project.changed(features=features), "Not all of the features that you chose can be used here."
    elif project.k:
        return project.changed(k=None), f"These customers do not make {project.k} segments."
    return None


def _within(choices: Choices, spelled: dict[str, str]) -> tuple[Choices, list[str]]:
    """The choices about the columns that are there, under their present names, and the columns that are not."""
    named = [
        *(header for headers in choices.columns.values() for header in headers),
        *row_filters.headers(choices.where),
    ]
    lost = [header for header in dict.fromkeys(named) if header and header not in spelled]
    columns = {
        role: tuple(spelled[header] for header in headers)
        for role, headers in choices.columns.items()
        if (set(headers) <= spelled.keys() if headers else not lost)
    }
    where = tuple(
        term.map(lambda each: replace(each, column=spelled.get(each.column, each.column)))
        for term in choices.where
        if not set(lost) & set(term.columns)
    )
    return replace(choices, columns=columns, where=where), lost
