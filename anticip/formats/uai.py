"""The UAI competition format. Nodes and states have no names, so they are called "0", "1", ..."""

import bisect
import re

from anticip.formats.reading import Draft, Source, Unreadable, numbers, shown
from anticip.model import Model
from anticip.model.edits import MAX_STATES

_PYAGRUM_SCOPE = re.compile(r"^[0-9]++(?: [0-9]++)++   # ", re.MULTILINE)


class _Words:
    """The file's words, taken from the front."""

    def __init__(self, text: str) -> None:
        self.words: list[str] = []
        self.ends: list[int] = []
        self.at = 0
        for line in text.rstrip().split("\n"):
            self.words += line.partition("#")[0].split()
            self.ends.append(len(self.words))

    @property
    def left(self) -> int:
        return len(self.words) - self.at

    @property
    def line(self) -> int:
        """The line of the word last taken."""
        return bisect.bisect_left(self.ends, self.at) + 1

    def take(self, count: int, what: str) -> list[str]:
        if count > self.left:
            raise Unreadable(
                f"the file ends before {what}. Check that it is whole.", len(self.ends)
            )
        self.at += count
        return self.words[self.at - count : self.at]

    def whole(self, what: str, least: int, most: int) -> int:
        (word,) = self.take(1, what)
        if not re.fullmatch("[0-9]{1,12}", word) or not least <= int(word) <= most:
            raise Unreadable(
                f"{what} is {shown(word)}. It must be a whole number from {least:,} to {most:,}.",
                self.line,
            )
        return int(word)


def read(source: Source) -> Model:
    text = source.text()
    draft, words = Draft(source.name), _Words(text)
    (kind,) = words.take(1, "its first word")
    if kind.upper() != "BAYES":
        what = "a MARKOV network, which anticip does not model"
        what = what if kind.upper() == "MARKOV" else f"no UAI network: it starts with {shown(kind)}"
        raise Unreadable(f"it holds {what}. Give a BAYES network.", words.line)
    count = words.whole("the number of variables", 0, words.left)
    sizes = [words.whole(f"the size of variable {i}", 1, MAX_STATES) for i in range(count)]
    if sum(sizes) > words.left:
        message = "the file is too short to hold tables of these sizes. Check that it is whole."
        raise Unreadable(message, words.line)
    for index, size in enumerate(sizes):
        draft.declare(str(index), words.line, states=list(map(str, range(size))))
    scopes = []
    for _ in range(words.whole("the number of tables", count, count)):
        size = words.whole("the size of a table's scope", 1, count)
        scopes.append([str(words.whole("a variable's index", 0, count - 1)) for _ in range(size)])
    for *parents, name in scopes:
        size = words.whole(f"the size of the table of {name}", 1, 10**12 - 1)
        line = words.line
        values = numbers(words.take(size, f"the end of the table of {name}"), line)
        draft.table(name, parents, values, line)
    if words.left:
        (extra,) = words.take(1, "")
        raise Unreadable(f"{shown(extra)} follows the last table. Remove it.", words.line)
    if len(_PYAGRUM_SCOPE.findall(text)) == count:
        draft.refuse_pyagrum_layout("remove the comments")
    return draft.build()
