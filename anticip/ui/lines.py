"""Which beliefs are plotted over time, and what they are called."""

from collections.abc import Iterable, Mapping

import numpy as np

from anticip.errors import AnticipError
from anticip.inference.beliefs import Beliefs
from anticip.inference.evidence import Not
from anticip.model import Node
from anticip.model.distributions import Floats
from anticip.ui.chronicle import Line
from anticip.ui.findings import Finding
from anticip.ui.scene import title_of

USUAL = 6  # lines
Choice = str | Iterable[str | tuple[str, object]]


def lines_of(node: Node, most: int = 4) -> list[Line]:
    """A line for each state but the healthy one, or one for all if they are over `most`."""
    states: list[object] = [state for state in node.states if state != node.healthy]
    if len(states) > most:
        states = [Not(node.healthy)]
    return [Line(node.name, Finding.of(node, state)) for state in states or node.states]


def chosen_lines(nodes: Mapping[str, Node], choice: Choice) -> tuple[Line, ...]:
    """From names of nodes, and pairs of a name and a state or `Not(...)`."""
    found = []
    for each in [choice] if isinstance(choice, str) else choice:
        match each:
            case str(name):
                found += lines_of(nodes[name])
            case (str(name), state):
                found.append(Line(name, Finding.of(nodes[name], state)))
            case _:
                raise AnticipError(
                    f"Choose beliefs by a list such as ['pump', ('valve', 'stuck')], not {each!r}."
                )
    return tuple(dict.fromkeys(found))


def candidates(nodes: Mapping[str, Node]) -> list[Node]:
    """The faults; without faults, the processes."""
    every = list(nodes.values())
    return [n for n in every if n.is_health] or [n for n in every if n.dynamics] or every


def usual_lines(beliefs: Beliefs, *, causes: bool = True) -> tuple[Line, ...]:
    """The candidates that get likeliest, in the model's order."""
    nodes = candidates(beliefs.nodes)
    nodes = [node for node in nodes if causes or node.role != "cause"] or nodes
    most = USUAL if sum(len(node.states) - 1 for node in nodes) <= USUAL else 1
    peaks = [np.fmax.reduce(beliefs.of(node.name) @ node.axis.active) for node in nodes]
    kept = np.sort(np.argsort(np.negative(peaks), kind="stable")[:USUAL])
    return tuple(line for index in kept for line in lines_of(nodes[index], most))


def label_of(line: Line, nodes: Mapping[str, Node]) -> str:
    return f"{title_of(nodes[line.node])}: {line.finding.words(nodes[line.node])}"


def trace(beliefs: Beliefs, line: Line) -> tuple[Floats, Floats | None]:
    """The probability of a line, and if it is approximate a bound on its standard error."""
    weights = np.array(line.finding.weights)
    if beliefs.error is None:
        return beliefs.of(line.node) @ weights, None
    sizes = [len(node.states) for node in beliefs.nodes.values()]
    start = sum(sizes[: list(beliefs).index(line.node)])
    errors = beliefs.error[..., start : start + len(weights)]
    return beliefs.of(line.node) @ weights, np.minimum(errors @ weights, errors @ (1 - weights))
