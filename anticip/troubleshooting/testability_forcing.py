"""A network's marginals under many interventions at once.

With every fault forced, most nodes have independent parents, so one pass down the network is exact
however wide it is. The few cases in which parents share an uncertain ancestor go to a circuit.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from anticip.errors import TooWide
from anticip.inference import wide
from anticip.inference.compiled import Compiled
from anticip.inference.layout import Layout
from anticip.inference.network import Family, Network
from anticip.model import Deterministic, Node, NoisyOr, Table
from anticip.model.distributions import Floats

FREE = -1
Forced = Mapping[str, NDArray[np.int16]]
"""For some nodes, the state that each case forces on them, or FREE."""

_MOST_NUMBERS = 2**27
_TABLE_NUMBERS = 2**22  # worked on at once
_SETTINGS = wide.Settings("auto", 4096, 0)


def check_size(cases: int, nodes: Sequence[Node]) -> None:
    if (size := cases * sum(len(node.states) for node in nodes)) > _MOST_NUMBERS:
        raise TooWide(
            f"Following {cases:,} faults through {len(nodes):,} nodes takes {size:.1e} numbers, "
            f"and at most {_MOST_NUMBERS:.1e} are held. Choose some with faults=.",
            size,
        )


def ancestors(
    nodes: Mapping[str, Node], names: Iterable[str], stops: Container[str] = ()
) -> set[str]:
    """The ancestors, but for those behind one of the `stops`."""
    found: set[str] = set()
    waiting = list(names)
    while waiting:
        if (node := nodes[waiting.pop()]).name not in stops:
            waiting += set(node.parents) - found
            found.update(node.parents)
    return found


def marginals(
    nodes: Sequence[Node], forced: Forced, cases: int, asked: Sequence[str]
) -> tuple[dict[str, Floats], bool]:
    """P(node | do(case)) for the asked nodes, with axes (state, case); and whether it is exact."""
    return follow(nodes, forced, cases, asked)[:2]


def follow(
    nodes: Sequence[Node], forced: Forced, cases: int, asked: Sequence[str]
) -> tuple[dict[str, Floats], bool, list[str]]:
    """The same, and the uncertain nodes through which the asked ones depend on one another."""
    wanted = {*asked, *ancestors({node.name: node for node in nodes}, asked)}
    nodes = [node for node in nodes if node.name in wanted]
    network = Network(Layout(nodes))
    numbers = network.layout.numbers
    found: dict[int, Floats] = {}
    # Sets of cases, as the bits of an integer: those in which a node hangs on each uncertain
    # ancestor, and those in which the pass is wrong about it.
    sources: dict[int, dict[int, int]] = {}
    wrong: dict[int, int] = {}
    for number in network.ancestry(numbers[name] for name in asked):
        node, parents = nodes[number], network.parents[number]
        states = forced.get(node.name)
        if states is not None and (states != FREE).all():
            values = np.zeros((len(node.states), cases))
        else:
            values = propagate(network.families[number], [found[p] for p in parents], cases)
        if states is not None:
            values = np.where(states == FREE, values, np.arange(len(values))[:, None] == states)
        found[number], sources[number], wrong[number] = values, {}, 0
        if not (uncertain := _bits(np.count_nonzero(values, axis=0) > 1)):
            continue
        own = sources[number]
        for parent in parents:
            wrong[number] |= wrong[parent] & uncertain
            for source, where in sources[parent].items():
                if where := where & uncertain:
                    wrong[number] |= own.get(source, 0) & where
                    own[source] = own.get(source, 0) | where
        own[number] = uncertain
    answer = {name: found[numbers[name]] for name in asked}
    reached: dict[int, int] = {}
    shared: dict[str, None] = {}
    for source, where in (pair for name in answer for pair in sources[numbers[name]].items()):
        if reached.get(source, 0) & where:
            shared[nodes[source].name] = None
        reached[source] = reached.get(source, 0) | where
    if not (tangled := [numbers[name] for name in asked if wrong[numbers[name]]]):
        return answer, True, list(shared)
    rows = [case for case in range(cases) if any(wrong[n] >> case & 1 for n in tangled)]
    needed = [nodes[number] for number in network.ancestry(tangled)]
    layout, values, exact = _by_circuit(needed, {k: v[rows] for k, v in forced.items()}, len(rows))
    for number in tangled:
        found[number][:, rows] = values[:, layout.span(nodes[number].name)].T
    return answer, exact, list(shared)


def _bits(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def propagate(family: Family, parents: list[Floats], cases: int) -> Floats:
    """A node's distribution in each case, if its parents are independent."""
    if chain := family.chain:
        if isinstance(family.distribution, NoisyOr):
            quiet, fired = np.ones(cases), np.zeros(cases)
            for strength, parent in zip(family.distribution.strengths, parents, strict=True):
                fires = strength @ parent
                fired += quiet * fires
                quiet *= (1 - fires).clip(0)
            return np.asarray(chain.finish.T @ [quiet, fired])
        summary = np.repeat(chain.start[:, None], cases, axis=1)
        for step, parent in zip(chain.steps, parents, strict=True):
            summary = np.sum([step[:, at].T @ summary * row for at, row in enumerate(parent)], 0)
        return np.asarray(chain.finish.T @ summary)
    table, parts = family.table, []
    if not parents:
        return np.repeat(table[:, None], cases, axis=1)
    for start in range(0, cases, batch := max(_TABLE_NUMBERS // table.size, 1)):
        first, *others = (parent[:, start : start + batch] for parent in parents)
        rest = table.reshape(len(first), -1).T @ first
        for parent in others:
            rest = np.einsum("prc,pc->rc", rest.reshape(len(parent), -1, rest.shape[-1]), parent)
        parts.append(rest)
    return np.hstack(parts)


def _by_circuit(nodes: list[Node], forced: Forced, cases: int) -> tuple[Layout, Floats, bool]:
    """One circuit serves all the cases: a switch either forces a node or leaves it as it was."""
    taken, switched, settings = {node.name for node in nodes}, [], {}
    for node in nodes:
        if (states := forced.get(node.name)) is None or (states == FREE).all():
            switched.append(node)
            continue
        size = len(node.states)
        if (states != FREE).all():
            switched.append(replace(node, parents=(), distribution=Table(np.full(size, 1 / size))))
            settings[node.name] = states
            continue
        natural, switch = (_fresh(f"{node.name} {part}", taken) for part in ("itself", "switch"))
        outcomes = np.column_stack([np.tile(np.arange(size), (size, 1)), np.arange(size)])
        positions = tuple(map(str, range(size + 1)))
        switched += [
            replace(node, name=natural),
            Node(switch, positions, (), Table(np.full(size + 1, 1 / (size + 1))), "0"),
            replace(node, parents=(natural, switch), distribution=Deterministic(outcomes)),
        ]
        settings[switch] = np.where(states == FREE, size, states)
    ready = Compiled(Layout(switched), 0, None)
    likelihoods = np.ones((cases, ready.layout.width))
    for name, states in settings.items():
        span = ready.layout.span(name)
        likelihoods[:, span] = states[:, None] == np.arange(span.stop - span.start)
    if wide.is_narrow(ready):
        return ready.layout, ready.circuit.posteriors(likelihoods)[0], True
    values, _, errors = wide.answer(ready, likelihoods, _SETTINGS)
    return ready.layout, values, errors is None


def _fresh(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "'"
    taken.add(name)
    return name
