"""What the analyst is told, or asked, when the work cannot go on."""

import errno
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Settings = Mapping[str, str | tuple[str, ...]]
"""Values for fields of `Choices`. `column:ROLE` takes a tuple of headers. Any other tuple is added to its field."""


class SegmentationError(Exception):
    """Bad input. The message names the cause and the fix, and is shown as it is."""


class Unmapped(SegmentationError):
    """The file was read, but someone has to say which column is which."""


class Cancelled(Exception):
    """Nobody is waiting for this result any more."""


def disk_trouble(error: OSError) -> SegmentationError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return SegmentationError("The disk is full. Free some space, and try again.")
    what = f"use {error.filename}" if error.filename else "do that"
    return SegmentationError(
        f"This computer could not {what}: {error.strerror or error}. "
        "Check the name, that you may use it, and that no other program has it open."
    )


@dataclass(frozen=True)
class Answer:
    label: str
    settings: Settings = field(default_factory=dict)
    """None at all means that the reading is right as it stands."""
    effect: str = ""
    """What follows from it, in rows and money."""
    proposed: bool = False


@dataclass(frozen=True)
class Doubt:
    """Something about a file that could change the numbers. With no proposed answer, `accept` does not settle it."""

    key: str
    """Its name, which is typed after `--confirm` and stored in models. It holds nobody's id."""
    text: str
    answers: tuple[Answer, ...]

    @classmethod
    def between(cls, text: str, option: str, labels: Mapping[str, str], proposed: str | None = None) -> "Doubt":
        """A doubt that one option settles. `labels` describes each of its values."""
        answers = (
            Answer(label, {option: (value,) if option.startswith("column:") else value}, proposed=value == proposed)
            for value, label in labels.items()
        )
        return cls(option, text, tuple(answers))

    @property
    def proposal(self) -> Answer | None:
        return next((answer for answer in self.answers if answer.proposed), None)

    def settings(self, answer: Answer) -> Settings:
        return answer.settings or {"confirm": (self.key,)}


class Question(SegmentationError):
    """The one stop for everything that is in doubt. `option` and `answers` are those of the first doubt."""

    def __init__(self, *doubts: Doubt, preview: Any = None) -> None:
        self.doubts, self.preview = doubts, preview
        """`preview` is intake's picture of the file as it would be read."""
        self.text, self.option = doubts[0].text, doubts[0].key
        self.answers = {_first(doubts[0].settings(answer)): answer.label for answer in doubts[0].answers}
        super().__init__(self._message(_keywords, "accept=True"))

    @classmethod
    def between(cls, text: str, option: str, labels: Mapping[str, str], proposed: str | None = None) -> "Question":
        return cls(Doubt.between(text, option, labels, proposed))

    @property
    def for_command_line(self) -> str:
        return self._message(_options, "--accept")

    def _message(self, written: Any, accept: str) -> str:
        lines = ["Check the reading before going on.", *self.preview.sentences] if self.preview else []
        for doubt in self.doubts:
            lines.append(f"{doubt.text} Add one of:" if doubt.answers else doubt.text)
            for answer in doubt.answers:
                said = f"{'Proposed: ' * answer.proposed}{answer.label}{f' ({answer.effect})' * bool(answer.effect)}"
                lines.append(f"  {' '.join(written(doubt.settings(answer)))}    {said}")
        if any(doubt.proposal for doubt in self.doubts):
            rest = "" if all(doubt.proposal for doubt in self.doubts) else ", and an answer where nothing is"
            lines.append(f"To go on, add {accept} for all that is proposed{rest}.")
        # The file's own text must not be able to steer a terminal.
        return "\n".join("".join(filter(str.isprintable, line)) for line in lines)


def _values(value: str | Sequence[str]) -> Sequence[str]:
    return [value] if isinstance(value, str) else value or [""]


def _first(settings: Settings) -> str:
    return _values(next(iter(settings.values())))[0]


def _options(settings: Settings) -> Iterator[str]:
    for option, given in settings.items():
        role = option.partition(":")[2]
        for value in _values(given):
            flag = f"--column {role}=" if role else f"--{option.replace('_', '-')}{'=' if value[:1] == '-' else ' '}"
            yield flag + (_as_typed(value) if value or not role else "")


def _as_typed(value: str) -> str:
    """Windows' command prompt knows only double quotes."""
    needs_quotes = shlex.quote(value) != value
    return '"' + value.replace('"', '""') + '"' if needs_quotes and sys.platform == "win32" else shlex.quote(value)


def _keywords(settings: Settings) -> Iterable[str]:
    plain = {name: value[0] if len(value) == 1 else value or None for name, value in settings.items()}
    columns = {name.partition(":")[2]: value for name, value in plain.items() if ":" in name}
    others = [f"{name}={value!r}" for name, value in plain.items() if ":" not in name]
    return [", ".join([*([f"columns={columns!r}"] if columns else []), *others])]
