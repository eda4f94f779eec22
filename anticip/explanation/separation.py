"""`d_separated`: which nodes can bear on one another, by the arcs alone."""

from collections.abc import Iterable, Mapping

import numpy as np

from anticip.explanation.question import SingleFault
from anticip.inference.choices import named
from anticip.inference.evidence import Evidence, likelihood
from anticip.inference.static import check_question
from anticip.model import Model
from anticip.temporal.look import static_view

Names = Iterable[str] | str


def d_separated(
    model: Model,
    first: Names,
    second: Names,
    given: Evidence | Names | None = None,
    *,
    at: float | None = None,
    do: Evidence | None = None,
    single_fault: SingleFault = False,
) -> bool:
    """Whether two nodes, or two lists of nodes, are independent whatever the numbers.

    `given` names the observed nodes, or is evidence. A finding that leaves several states open
    blocks no path, but like any finding it makes its causes depend on one another.
    """
    reached, known = connected(model, first, given, at=at, do=do, single_fault=single_fault)
    return (reached - known).isdisjoint(node.name for node in named(model, second, "d_separated"))


def connected(
    model: Model,
    sources: Names,
    given: Evidence | Names | None = None,
    *,
    at: float | None = None,
    do: Evidence | None = None,
    single_fault: SingleFault = False,
) -> tuple[set[str], set[str]]:
    """The nodes that an open path from the sources reaches; and those whose state is known."""
    check_question("d_separated", model)
    static, assumed = static_view(model, at, single_fault)
    nodes = static.nodes
    cut = {node.name for node in named(model, () if do is None else do, "do=")}
    if isinstance(given, Mapping):
        weights = {name: likelihood(model.nodes[name], x) for name, x in given.items()}
        known = {name for name, each in weights.items() if np.count_nonzero(each) == 1}
        seen = {name for name, each in weights.items() if np.ptp(each)}
    else:
        known = seen = {node.name for node in named(model, () if given is None else given, "given")}
    known = known | cut | set(assumed)
    parents = {name: () if name in cut else node.parents for name, node in nodes.items()}
    children: dict[str, list[str]] = {name: [] for name in nodes}
    for name, own in parents.items():
        for parent in own:
            children[parent].append(name)

    # Shachter's Bayes ball. A visit is a node, and whether the ball came from a child.
    stack = [(n.name, True) for n in named(model, sources, "d_separated") if n.name not in known]
    visits = set(stack)
    while stack:
        name, rising = stack.pop()
        is_known = name in known
        goes_up = not is_known if rising else is_known or name in seen
        onward = [(parent, True) for parent in parents[name] if goes_up]
        onward += [(child, False) for child in children[name] if not is_known]
        stack += [visit for visit in onward if visit not in visits]
        visits.update(onward)
    return {name for name, _ in visits}, known
