"""Checking a student's answer, and showing how it went."""

import re
from dataclasses import dataclass
from html import escape
from typing import Literal

from anticip.course.lessons import EXERCISES
from anticip.course.marking import NotYet, Unanswered
from anticip.errors import AnticipError, UnknownName, listing
from anticip.markup import PLAIN

Mark = Literal["passed", "not yet", "unanswered"]

_LOOKS: dict[Mark, tuple[str, str, str]] = {
    "passed": ("✓", "Right.", "var(--jp-success-color1, #388e3c)"),
    "not yet": ("✗", "Not yet.", "var(--jp-warn-color1, #f57c00)"),
    "unanswered": ("○", "No answer yet.", "var(--jp-border-color0, #9e9e9e)"),
}
_marks: dict[str, Mark] = {}


@dataclass(frozen=True, repr=False)
class Feedback:
    """The mark of one answer. It is true if the answer is right."""

    exercise: str
    mark: Mark
    message: str
    hint: str = ""

    def __bool__(self) -> bool:
        return self.mark == "passed"

    def __repr__(self) -> str:
        hint = f"\nHint: {self.hint}" if self.hint else ""
        return f"Exercise {self.exercise}: {_LOOKS[self.mark][1]} {self.message}{hint}"

    def _repr_html_(self) -> str:
        symbol, verdict, colour = _LOOKS[self.mark]
        body = f'<b style="color:{colour}">{symbol}</b> <b>{verdict}</b> {_prose(self.message)}'
        if self.hint:
            body += (
                '<details style="margin-top:4px"><summary style="cursor:pointer;'
                f'color:var(--jp-content-link-color)">Hint</summary>{_prose(self.hint)}</details>'
            )
        return _card(colour, body)


@dataclass(frozen=True, repr=False)
class Progress:
    """The latest mark of each exercise of a lesson, since the kernel started."""

    marks: dict[str, Mark]

    def __bool__(self) -> bool:
        return set(self.marks.values()) == {"passed"}

    def __repr__(self) -> str:
        return f"{list(self.marks.values()).count('passed')} of {len(self.marks)} exercises passed."

    def _repr_html_(self) -> str:
        chips = "".join(
            f'<span style="margin-left:14px" title="{mark}">'
            f'<b style="color:{_LOOKS[mark][2]}">{_LOOKS[mark][0]}</b> {exercise}</span>'
            for exercise, mark in self.marks.items()
        )
        return _card(_LOOKS["passed" if self else "unanswered"][2], f"<b>{self!r}</b>{chips}")


def check(exercise: str, answer: object = ...) -> Feedback:
    """Mark an answer to an exercise such as `"1.2"`. A wrong one never raises."""
    name = str(exercise)
    if name not in EXERCISES:
        near = [other for other in EXERCISES if other[0] == name[:1]] or EXERCISES
        raise UnknownName(f"There is no exercise {name!r}. Try {listing(near)}.")
    judge, hint = EXERCISES[name]
    try:
        if answer is ...:
            raise Unanswered("Put yours in place of the `...`, and run the cell again.")
        feedback = Feedback(name, "passed", judge(answer))
    except Unanswered as reason:
        feedback = Feedback(name, "unanswered", str(reason), hint)
    except (NotYet, AnticipError) as reason:
        feedback = Feedback(name, "not yet", str(reason), hint)
    _marks[name] = feedback.mark
    return feedback


def progress(lesson: int) -> Progress:
    """How the exercises of a lesson stand."""
    names = [name for name in EXERCISES if name.startswith(f"{lesson}.")]
    if not names:
        last = list(EXERCISES)[-1].partition(".")[0]
        raise UnknownName(f"There is no lesson {lesson!r}. They are numbered from 1 to {last}.")
    return Progress({name: _marks.get(name, "unanswered") for name in names})


def _prose(text: str) -> str:
    first, _, rest = escape(text).partition("\n")  # a formula's error points at its column
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", first) + (rest and f"<pre>{rest}</pre>")


def _card(colour: str, body: str) -> str:
    return (
        f'<div class="anticip-mark {PLAIN}" style="padding:8px 12px;'
        f"border-left:4px solid {colour};border-radius:4px;line-height:1.5;"
        f'background:color-mix(in srgb, {colour} 10%, transparent)">{body}</div>'
    )
