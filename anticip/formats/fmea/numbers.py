"""The probabilities of an FMEA's nodes, and what describes each."""

import math
from collections.abc import Iterable
from graphlib import TopologicalSorter
from itertools import takewhile
from typing import Any

from anticip.formats.dmatrix import parts as shared
from anticip.formats.dmatrix import processes
from anticip.formats.dmatrix.links import TEST_STATES
from anticip.formats.fmea.rows import Row
from anticip.formats.fmea.structure import Part
from anticip.model import Dynamics
from anticip.tables import fold

LINK = 0.9
LEAK_SHARE = 0.1


def _any(chances: Iterable[float]) -> float:
    """P(at least one), without losing small probabilities to rounding."""
    total = 0.0
    for chance in chances:
        total += (1 - total) * chance
    return total


def _shared_group(rows: list[Row]) -> list[str]:
    levels = zip(*(row.path[:-1] for row in rows), strict=False)
    return [names[0] for names in takewhile(lambda names: len({*map(fold, names)}) == 1, levels)]


def _rate(rows: list[Row]) -> float:
    """The highest rate that these rows give one cause."""
    return max((shared.rate_of(row.rates) or 0) / (len(row.lists["cause"]) or 1) for row in rows)


class Numbers:
    """Works out each node after its parents. `chance` takes a node's parents as independent."""

    def __init__(self, parts: list[Part], rows: list[Row], log: shared.Log) -> None:
        self.log = log
        self.stand_in = shared.placeholder(r.probability for r in rows if r.probability)
        self.chance: dict[Part, float] = {}
        found = {
            part: self._probabilities(part) | self._description(part)
            for part in TopologicalSorter({part: part.parents for part in parts}).static_order()
        }
        self.nodes: dict[str, Any] = {part.name: found[part] for part in parts}
        for part in (part for part in parts if part.role == "fault" and not part.causes):
            if part.follows and (dynamics := self._dynamics(part)):
                self._add_own_cause(part, dynamics)
        self._report(parts, rows)

    def _of_rows(self, rows: list[Row]) -> float:
        """The largest probability that these rows give. Causes listed in one row share its."""
        rated = [row for row in rows if row.probability is not None]
        chances = []
        for row in rated or rows:
            chance = self.stand_in if row.probability is None else row.probability
            count = len(row.lists["cause"])
            sharing = count > 1 and chance < 1
            chances.append(-math.expm1(math.log1p(-chance) / count) if sharing else chance)
        return max(chances)

    def _dynamics(self, part: Part) -> Dynamics | None:
        """Those of the part's likeliest row, if that has a rate."""
        rated = [row for row in part.rows if row.probability is not None] or part.rows
        row = max(rated, key=lambda row: (self._of_rows([row]), _rate([row])))
        if shared.rate_of(row.rates) is None:
            return None
        return processes.of_fault(_rate([row]), row.rates.get("mttr"))

    def _add_own_cause(self, mode: Part, dynamics: Dynamics) -> None:
        """A mode that follows from another is no root, and a leak would not grow with time."""
        node, name = self.nodes[mode.name], shared.unused(mode.name, "cause", self.nodes)
        node |= {"noisy_or": {**node["noisy_or"], name: 1.0}, "leak": 0.0}
        about = {"label": shared.label(name), "group": node["group"], "source": node["source"]}
        self.nodes[name] = {"role": "cause", "dynamics": dynamics, **about}
        text = f"{mode.name!r} also follows from another mode, so its own rate is on {name!r}."
        self.log.add("assumed", text, nodes=[mode.name, name])

    def _probabilities(self, part: Part) -> dict[str, Any]:
        if not part.parents:
            prior = self.chance[part] = self._of_rows(part.rows)
            dynamics = self._dynamics(part)
            return {"dynamics": dynamics} if dynamics else {"table": [1 - prior, prior]}
        strengths = {}
        for parent, rows in part.follows.items():
            stated = (r.detection if part.role == "test" else r.effect_probability for r in rows)
            strengths[parent] = max(LINK if each is None else each for each in stated)
        for parent, rows in part.causes.items():
            wanted, prior = self._of_rows(rows), self.chance[parent]
            # At time 0 nothing has failed yet, and the probabilities grow as the rates do.
            own, whole = (wanted, prior) if prior else (_rate(rows), _rate(parent.rows))
            strengths[parent] = min(own / whole, 1.0) if whole else 1.0
            if wanted > prior * 1.001:
                text = f"{parent.name!r} is rarer than this row, so the row gets only {prior:.3g}."
                self.log.add("conflict", text, self.log.sheet.address(rows[0].at), [part.name])
        caused = _any(self.chance[parent] * each for parent, each in strengths.items())
        if part.role != "fault":
            leak = LEAK_SHARE * caused
        else:
            leak = 0.0 if part.causes else self._of_rows(part.rows)
        self.chance[part] = _any([caused, leak])
        return {"noisy_or": {p.name: each for p, each in strengths.items()}, "leak": leak}

    def _description(self, part: Part) -> dict[str, Any]:
        rows, sheet = part.rows, self.log.sheet
        found: dict[str, Any] = {
            "role": part.role,
            "label": shared.label(part.name),
            "group": _shared_group(rows),
            "source": sheet.place(rows[0].at),
        }
        if more := list(dict.fromkeys(sheet.address(row.at) for row in rows))[1:]:
            found["source"] += "; " + ", ".join(more[:5]) + (", …" if more[5:] else "")
        if part.role == "test":
            return found | {"states": TEST_STATES}
        found["severity"] = max((r.severity for r in rows if r.severity is not None), default=None)
        if part.role == "effect":
            return found
        found["ratings"] = dict(max(rows, key=lambda row: row.ratings.get("rpn", 0)).ratings)
        if not part.causes and not self._dynamics(part):
            likeliest = max(rows, key=lambda row: self._of_rows([row]) if row.rates else -1)
            count = len(likeliest.lists["cause"]) or 1
            factors = {"rate": 1 / count, "mtbf": count, "mttr": 1}
            found["ratings"] |= {name: v * factors[name] for name, v in likeliest.rates.items()}
        sources = list(part.causes.values()) or [rows]
        found["placeholder"] = any(all(r.probability is None for r in each) for each in sources)
        return found

    def _report(self, parts: list[Part], rows: list[Row]) -> None:
        log, modes = self.log, [part for part in parts if part.role == "fault"]
        expected = sum(self.chance[mode] for mode in modes)
        log.add("summary", f"{expected:.3g} faults are expected at one time.")
        if expected > 1:
            text = "That many faults blur a diagnosis. occurrence='relative' makes them rarer."
            log.add("suggestion", text)
        if marked := [name for name, node in self.nodes.items() if node.get("placeholder")]:
            text = (
                f"Rows with no usable occurrence or rate get the placeholder {self.stand_in:.3g}."
            )
            log.add("assumed", text, nodes=marked)
            for row in rows if any(row.probability is not None for row in rows) else ():
                if row.probability is None and row.lists["cause"]:
                    log.add("assumed", "The row has no occurrence.", log.sheet.address(row.at))
        if any(node.get("dynamics") for node in self.nodes.values()):
            text = "Rates make their causes change with time. Links and leaks stay as at model.now."
            log.add("assumed", text)
        if any(part.follows for part in parts):
            log.add(
                "assumed",
                f"A mode gives an effect or a symptom with probability {LINK}, unless the sheet "
                f"says otherwise. Their leak is {LEAK_SHARE} of their modelled probability.",
            )
        if any(len(row.lists["cause"]) > 1 for row in rows):
            log.add("assumed", "The causes listed in one cell share their row's probability.")
        for mode in (mode for mode in modes if mode.causes):
            caused = {row.probability for row in mode.rows if row.lists["cause"]} | {None}
            for row in (row for row in mode.rows if row.probability not in caused):
                text = (
                    "The row has no cause and its mode has others, so its occurrence is not used."
                )
                log.add("left out", text, log.sheet.address(row.at), [mode.name])
