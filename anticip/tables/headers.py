"""Telling what a column holds from its title."""

import difflib
import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from anticip.tables.cells import Cell, as_text, fold

Words = tuple[str, ...]

_WORD = re.compile(r"[\u3400-\u9fff#№]|[^\W\d_\u3400-\u9fff]+")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]|ID\b)")
_LONGEST_TITLE = 300
_SHORTEST_CORRECTED = 6


class Match(NamedTuple):
    """A field, and how much of the title says so, from 0 to 1."""

    field: str
    score: float


def words(text: str) -> Words:
    """The words of a text, folded and without a plural s. A Chinese character is a word."""
    found = _WORD.findall(fold(_CAMEL.sub(" ", text)))
    if len(found) > 2 and all(len(word) == 1 and word.isascii() for word in found):
        return ("".join(found),)  # a title written downwards, or with full stops
    return tuple(word.removesuffix("s") if len(word) > 3 else word for word in found)


class Vocabulary:
    """The titles of each field, as `{field: {language: "title, title, ..."}}`.

    A title that starts with "=" is too vague to count inside a longer one. The words under the
    field "filler" are passed over.
    """

    def __init__(self, fields: Mapping[str, Mapping[str, str]]) -> None:
        listed = {
            field: [title.strip() for titles in languages.values() for title in titles.split(",")]
            for field, languages in fields.items()
        }
        self._filler = {word for title in listed.pop("filler", []) for word in words(title)}
        self._phrases = {
            self._meaningful(words(title)): (field, title.startswith("="))
            for field, titles in listed.items()
            for title in titles
        }
        self._known = {word for phrase in self._phrases for word in phrase} | self._filler
        self._run_together = {
            joined[0]: words(title)
            for titles in listed.values()
            for title in titles
            if len(joined := words(title.replace(" ", ""))) == 1 and joined[0] not in self._known
        }
        self._longest = max(map(len, self._phrases))
        self._corrected = cache(self._correct)

    def _meaningful(self, found: Words) -> Words:
        return tuple(word for word in found if word not in self._filler) or found

    def _correct(self, word: str) -> str:
        if word in self._known or len(word) < _SHORTEST_CORRECTED:
            return word
        alike = [k for k in self._known if k[0] == word[0] and abs(len(k) - len(word)) < 3]
        return next(iter(difflib.get_close_matches(word, alike, n=1, cutoff=0.82)), word)

    def _words(self, text: str) -> Words:
        apart = (each for word in words(text) for each in self._run_together.get(word, (word,)))
        return self._meaningful(tuple(map(self._corrected, apart)))

    def whole(self, title: Cell) -> str | None:
        """The field that the whole title names, leaving aside what is in brackets."""
        return self._phrases.get(self._words(_ASIDE.sub(" ", _plain(title))), (None,))[0]

    def match(self, title: Cell) -> Match | None:
        """The field of the first known phrase in the title, the longest where several start."""
        text = _plain(title)
        for part, weight in ((_ASIDE.sub(" ", text), 1.0), (text, 0.5)):
            found = self._words(part)
            for start in range(len(found)):
                for end in range(min(len(found), start + self._longest), start, -1):
                    field, vague = self._phrases.get(found[start:end], ("", False))
                    share = (end - start) / len(found)
                    if field and (share == 1 or not vague):
                        score = 0.6 if vague else 0.2 + 0.3 * (start == 0) + 0.5 * share
                        return Match(field, weight * score)
        return None

    def mentions(self, title: Cell) -> list[str]:
        """The fields of the known phrases anywhere in the title, in order."""
        found = self._words(_plain(title))
        return [
            self._phrases[phrase][0]
            for start in range(len(found))
            for end in range(start + 1, min(len(found), start + self._longest) + 1)
            if (phrase := found[start:end]) in self._phrases
            and (phrase == found or not self._phrases[phrase][1])
        ]


def _plain(title: Cell) -> str:
    return unicodedata.normalize("NFKC", as_text(title)[:_LONGEST_TITLE]).replace("(s)", "")
