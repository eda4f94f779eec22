"""`testability`: which faults the tests detect, and which they tell apart."""
# ruff: noqa: PT028  (the verb is no pytest test)

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from anticip.errors import AnticipError
from anticip.inference.static import check_question
from anticip.markup import shielded
from anticip.model import Model
from anticip.model.curves import positive
from anticip.model.distributions import Floats
from anticip.saving import replace_file
from anticip.tables import table_bytes
from anticip.troubleshooting.rules import Chosen
from anticip.troubleshooting.testability_responses import Responses, Weights, responses

Rows = Sequence[tuple[str, ...]]
_SHOWN_ROWS, _SHOWN_NAMES = 10, 8


@dataclass(frozen=True, repr=False, eq=False)
class Testability:
    """What the tests can say about one fault at a time.

    A fault's signature is the set of tests that see it, each with the outcome that it moves
    towards. A node with several fault states counts once for each, as "pump: leaking".
    """

    __test__ = False  # whatever pytest makes of the name

    _seen: Responses
    _codes: NDArray[np.intp]
    """By fault and test: 0 if the test does not see it, else 1 + the outcome."""

    @property
    def exact(self) -> bool:
        return self._seen.exact

    @property
    def weighted_by(self) -> str:
        return self._seen.basis

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed."""
        return self._seen.notes

    @cached_property
    def _labels(self) -> list[str]:
        return [mode.label for mode in self._seen.modes]

    @cached_property
    def _groups(self) -> list[list[int]]:
        """The detected faults by signature: the largest groups first, then the heaviest."""
        alike: dict[bytes, list[int]] = {}
        for row in np.flatnonzero(self._codes.any(axis=1)).tolist():
            alike.setdefault(self._codes[row].tobytes(), []).append(row)
        return sorted(alike.values(), key=lambda rows: (-len(rows), -self._weight(rows)))

    def _weight(self, rows: list[int]) -> float:
        return min(float(self._seen.weights[rows].sum()), 1.0)

    @property
    def detection_coverage(self) -> float:
        """The weight of the faults that some test sees."""
        return self._weight([row for rows in self._groups for row in rows])

    @cached_property
    def _caught(self) -> Floats:
        """For each fault, the chance that it sets off one of its tests."""
        outcomes, towards = self._seen.outcomes, (self._codes - 1).clip(0)[..., None]
        chances = np.take_along_axis(outcomes[:-1], towards, axis=2)[..., 0]
        return np.asarray(1 - np.where(self._codes > 0, 1 - chances, 1).prod(axis=1))

    @property
    def detection_probability(self) -> float:
        """The coverage less the misses, taking the tests to miss independently."""
        return float(self._seen.weights @ self._caught)

    @property
    def isolation_coverage(self) -> float:
        """Of the detected weight, the share whose signature no other fault has."""
        return self.isolation(1)

    def isolation(self, size: int = 1, *, items: bool = False) -> float:
        """Of the detected weight, the share that is narrowed to `size` faults or fewer.

        With `items`, the faults of one group of the model, such as an FMEA's item, count as one.
        """
        most, modes = positive(size, "The size of a group"), self._seen.modes
        units = [(node.group or node.name) if items else (node.name, at) for node, at in modes]
        narrow = [rows for rows in self._groups if len({units[row] for row in rows}) <= most]
        detected = sum(map(self._weight, self._groups))
        return sum(map(self._weight, narrow)) / detected if detected else 0.0

    @property
    def undetected(self) -> list[str]:
        """The faults that no test sees, the heaviest first."""
        rows = np.flatnonzero(~self._codes.any(axis=1)).tolist()
        return [self._labels[r] for r in sorted(rows, key=lambda row: -self._seen.weights[row])]

    @property
    def groups(self) -> list[tuple[str, ...]]:
        """The detected faults, with those of one signature together. The largest come first."""
        return [tuple(self._labels[row] for row in rows) for rows in self._groups]

    @property
    def ambiguity_groups(self) -> list[tuple[str, ...]]:
        """The groups of two faults or more, which no test tells apart."""
        return [group for group in self.groups if len(group) > 1]

    @cached_property
    def _spare(self) -> tuple[list[int], list[int]]:
        """Removing tests can only merge signatures, so it is enough to count them."""
        codes = np.vstack([self._codes, np.zeros(self._codes.shape[1], int)]).astype(np.uint64)
        salt = np.random.default_rng(0).integers(2**63, size=codes.shape[1], dtype=np.uint64)
        terms = (codes * (2 * salt + 1)).T
        hashes = terms.sum(axis=0, dtype=np.uint64)
        count = _distinct(hashes)
        alone = [test for test, term in enumerate(terms) if _distinct(hashes - term) == count]
        sees, together = np.count_nonzero(codes, axis=0), []
        for test in sorted(alone, key=lambda t: (sees[t] > 0, -self._seen.costs[t], sees[t], -t)):
            if _distinct(hashes - terms[test]) == count:
                hashes = hashes - terms[test]
                together.append(test)
        return alone, sorted(together)

    @property
    def redundant_tests(self) -> list[str]:
        """The tests of which any one can go, with no loss of detection or isolation."""
        return [self._seen.tests[test].name for test in self._spare[0]]

    @property
    def removable_tests(self) -> list[str]:
        """Redundant tests that can all go together, chosen dearest first. No more can then go."""
        return [self._seen.tests[test].name for test in self._spare[1]]

    @property
    def signatures(self) -> pd.DataFrame:
        """The D-matrix: whether each test (column) sees each fault (row)."""
        names = [test.name for test in self._seen.tests]
        return pd.DataFrame(self._codes > 0, pd.Index(self._labels, name="fault"), names)

    @cached_property
    def faults(self) -> pd.DataFrame:
        """A row for each fault. `group` is its place in `groups`, from 1; <NA> if undetected."""
        modes, tests = self._seen.modes, self._seen.tests
        places = {row: at for at, rows in enumerate(self._groups, 1) for row in rows}
        group = [places.get(row) for row in range(len(modes))]
        columns = {
            "node": [node.name for node, _ in modes],
            "state": [node.states[state] for node, state in modes],
            "weight": self._seen.weights,
            "detected": self._codes.any(axis=1),
            "detection_probability": self._caught,
            "group": pd.array(group, "Int64"),
            "group_size": pd.array([at and len(self._groups[at - 1]) for at in group], "Int64"),
            "tests": [tuple(tests[t].name for t in np.flatnonzero(row)) for row in self._codes],
        }
        return pd.DataFrame(columns, pd.Index(self._labels, name="fault"))

    @cached_property
    def tests(self) -> pd.DataFrame:
        """A row for each test: how many faults it sees, their weight, and whether it can go."""
        names, first = [test.name for test in self._seen.tests], dict[bytes, int]()
        twins = [first.setdefault(each.tobytes(), at) for at, each in enumerate(self._codes.T)]
        sees, places = np.count_nonzero(self._codes, axis=0), np.arange(len(names))
        columns = {
            "faults": sees,
            "coverage": self._seen.weights @ (self._codes > 0),
            "cost": self._seen.costs,
            "redundant": np.isin(places, self._spare[0]),
            "removable": np.isin(places, self._spare[1]),
            "same_as": [names[to] if to != at and sees[at] else "" for at, to in enumerate(twins)],
        }
        return pd.DataFrame(columns, pd.Index(names, name="test"))

    @property
    def figures(self) -> dict[str, float]:
        """The headline shares, by name."""
        found = {
            "Detection coverage": self.detection_coverage,
            "Detected, net of misses": self.detection_probability,
            "Isolated to 1 fault": self.isolation(1),
            **{f"Isolated to {size} or fewer": self.isolation(size) for size in (2, 3)},
        }
        if max(Counter(node.group or node.name for node, _ in self._seen.modes).values()) > 1:
            found["Isolated to 1 item"] = self.isolation(1, items=True)
        return found

    def to_bytes(self, suffix: str) -> bytes:
        """What `save` writes to a file with this suffix."""
        if suffix.lower() == ".html":
            head = '<!doctype html><meta charset="utf-8"><title>Testability</title>'
            style = "body{font:14px system-ui;margin:2em}td,th{padding:3px 12px}"
            return f"{head}<style>{style}</style>{self._html(None)}".encode(errors="replace")
        if suffix.lower() not in (".csv", ".tsv", ".xlsx"):
            raise AnticipError(f"A report is saved as .html, .csv, .tsv or .xlsx, not {suffix!r}.")
        table = self.faults.copy()
        table["detected"] = ["yes" if each else "no" for each in table["detected"]]
        table["tests"] = ["; ".join(names) for names in table["tests"]]
        return table_bytes(table.astype(object), suffix)

    def save(self, path: str | Path) -> None:
        """Write the whole report as .html, or the table of faults as .csv, .tsv or .xlsx."""
        replace_file(path, self.to_bytes(suffix_of(path)))

    def __repr__(self) -> str:
        faults, tests = self._codes.shape
        return (
            f"<Testability of {faults:,} faults by {tests:,} tests"
            f"{'' if self.exact else ' (approximate)'}: "
            f"{percent(self.detection_coverage)} detected, "
            f"{percent(self.isolation_coverage)} of that isolated; "
            f"undetected {len(self.undetected):,}, "
            f"ambiguity groups {len(self.ambiguity_groups):,}, "
            f"redundant tests {len(self.redundant_tests):,}>"
        )

    def _repr_html_(self) -> str:
        return shielded(self._html(_SHOWN_ROWS))

    def _html(self, most: int | None) -> str:
        def named(names: Sequence[str]) -> str:
            shown = names[: most and _SHOWN_NAMES]
            more = f" and {len(names) - len(shown):,} more" * (len(shown) < len(names))
            return "; ".join(shown) + more

        faults, tests = self.faults, self.tests
        weight, seen_by = faults["weight"].to_numpy(), faults["tests"].tolist()
        share = dict(zip(self._labels, weight, strict=True))
        undetected = [(name, percent(share[name])) for name in self.undetected]
        groups = [
            (named(names), str(len(rows)), percent(self._weight(rows)), named(seen_by[rows[0]]))
            for names, rows in zip(self.ambiguity_groups, self._groups, strict=False)
        ]
        spare = [
            (str(name), why_redundant(row["faults"], row["same_as"]), "yes" * row["removable"])
            for name, row in tests[tests["redundant"]].iterrows()
        ]
        figures = [(name, percent(value)) for name, value in self.figures.items()]
        notes = f"One fault at a time, weighted by {self.weighted_by}. Isolation is a share of "
        notes += " ".join(["what is detected.", *self.notes])
        return (
            f"<p><b>Testability of {len(faults):,} faults by {len(tests):,} tests</b></p>"
            f"{_table((), figures, None)}<p><small>{escape(notes)}</small></p>"
            + _section("Undetected faults", ("Fault", "Weight"), undetected, most)
            + _section("Ambiguity groups", ("Faults", "Size", "Weight", "Seen by"), groups, most)
            + _section("Redundant tests", ("Test", "Why", "Can go together"), spare, most)
        )


def suffix_of(path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise AnticipError(f"save takes the path of a file, not {path!r:.80}.")
    return Path(path).suffix


def _distinct(values: NDArray[np.uint64]) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(values))))


def percent(share: float) -> str:
    """Only all is 100%, and only nothing is 0%."""
    if share <= 0 or share >= 1 - 1e-12:
        return "0%" if share <= 0 else "100%"
    return "<0.1%" if share < 0.0005 else ">99.9%" if share >= 0.9995 else f"{share:.1%}"


def why_redundant(sees: int, same_as: str) -> str:
    if not sees:
        return "sees no fault"
    return f"same as {same_as}" if same_as else "the others cover it"


def _table(head: tuple[str, ...], rows: Rows, most: int | None) -> str:
    def line(cells: tuple[str, ...], tag: str) -> str:
        return "".join(f'<{tag} style="text-align:left">{escape(c)}</{tag}>' for c in cells)

    body = "".join(f"<tr>{line(row, 'td')}</tr>" for row in rows[:most])
    top = f"<thead><tr>{line(head, 'th')}</tr></thead>" * bool(head)
    more = f"<p>and {len(rows) - most:,} more</p>" if most and len(rows) > most else ""
    style = "margin-left:0;table-layout:auto"
    return f'<table style="{style}">{top}<tbody>{body}</tbody></table>{more}'


def _section(title: str, head: tuple[str, ...], rows: Rows, most: int | None) -> str:
    table = _table(head, rows, most) if rows else ""
    return f"<p><b>{title}: {len(rows) or 'none'}</b></p>{table}"


def testability(
    model: Model,
    *,
    faults: Chosen = None,
    tests: Chosen = None,
    weights: Weights | None = None,
    threshold: float = 0.01,
    at: float | None = None,
) -> Testability:
    """Detection and isolation coverage, undetected faults, ambiguity groups and redundant tests.

    Each fault is taken alone, with whatever it causes. A test sees it if the probability of some
    outcome rises by `threshold` or more over that with no fault. By default the faults are the
    nodes of role "fault", and any cause that no fault stands for.

    Faults weigh as their failure rates if all have a constant one, else as their probabilities at
    the time `at`. `weights` may be "rate", "probability", "single_fault", "equal" or a dict.
    """
    check_question("testability", model)
    if positive(threshold, "threshold=") > 1:
        raise AnticipError(f"threshold= is a rise in probability, up to 1, not {threshold!r}.")
    seen = responses(model, {}, faults, tests, weights, ("rate", "probability"), at)
    rise = seen.outcomes[:-1] - seen.outcomes[-1]
    towards = (rise - 1e-12 * np.arange(rise.shape[2])).argmax(axis=2)  # a tie goes to the first
    sees = np.take_along_axis(rise, towards[..., None], 2)[..., 0] >= threshold * (1 - 1e-9)
    return Testability(seen, np.where(sees, 1 + towards, 0))


testability.__test__ = False  # type: ignore[attr-defined]
