"""The errors that a user can cause, and the phrases that their messages share."""

import difflib
from collections.abc import Iterable, Mapping


class AnticipError(Exception):
    """Something in the input is wrong. The message names the place and the remedy."""


class ModelError(AnticipError):
    """An edit would leave an invalid model. `node` is the node at fault, if there is one."""

    def __init__(self, message: str, node: str | None = None) -> None:
        super().__init__(message)
        self.node = node


class UnknownName(ModelError, KeyError):
    """No node or state has this name."""

    __str__ = Exception.__str__  # KeyError would put quotes around the message


class EvidenceError(AnticipError):
    """A finding is malformed."""


class ImpossibleEvidence(EvidenceError):
    """The evidence has probability zero.

    `conflict` holds findings that cannot hold together, none of which can be spared.
    `case` is the row's label when a table of cases was given.
    """

    def __init__(
        self, message: str, conflict: Mapping[str, object] | None = None, case: object = None
    ) -> None:
        super().__init__(message)
        self.conflict = dict(conflict or {})
        self.case = case


class TooWide(AnticipError):
    """An exact answer needs too much memory. `size` is about how many numbers it would hold."""

    def __init__(self, message: str, size: float = 0.0) -> None:
        super().__init__(message)
        self.size = size


class FileError(AnticipError):
    """A file cannot be read or written."""


class AnticipWarning(UserWarning):
    """The job was done, but something was left out or changed on the way."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote names as prose: `'a', 'b' and 'c'`."""
    quoted = [repr(name) for name in names]
    if len(quoted) > most:
        quoted[most - 1 :] = [f"{len(quoted) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def amount(count: int, noun: str) -> str:
    """`1 fault`, or `1,200 faults`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def suggestion(word: object, choices: Iterable[str]) -> str:
    """Return ` Did you mean 'x'?` if a choice is close to the word, else nothing."""
    folded = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(str(word).strip().casefold()[:200], folded, n=1)
    return f" Did you mean {folded[close[0]]!r}?" if close else ""
