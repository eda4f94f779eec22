"""`arithmetic_circuit`: the sums and products of a small model, with values and derivatives.

It is the same polynomial that `infer` runs, arranged for reading: causes come before effects.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from anticip.errors import TooWide, UnknownName
from anticip.explanation.question import Case, Question, SingleFault
from anticip.inference.choices import Chosen, named
from anticip.inference.evidence import Evidence, likelihood
from anticip.model import Deterministic, Gate, Model
from anticip.model.model import Nodes

if TYPE_CHECKING:
    import pandas as pd

MOST_PARTS, _MOST_NODES, _MOST_ENTRIES, _MOST_VISITS = 400, 40, 2**12, 20_000
Kind = Literal["sum", "product", "indicator", "parameter"]
Given = tuple[tuple[str, str], ...]


@dataclass(eq=False)
class Part:
    """One node of the circuit. `derivative` is that of the circuit's value by this part's value.

    A sum runs over the states of its `node`. An indicator is the likelihood of a node's `state`,
    and a parameter its probability `given` the parents' states.
    """

    kind: Kind
    value: float
    inputs: tuple[int, ...] = ()
    node: str = ""
    state: str = ""
    given: Given = ()
    derivative: float = 0.0

    @property
    def label(self) -> str:
        if self.inputs:
            return f"sum over {self.node}" if self.kind == "sum" else "product"
        given = ", ".join(f"{parent}={state}" for parent, state in self.given)
        return f"{self.node}={self.state}{' | ' * bool(given)}{given}"


class _Builder:
    """Conditions on one node after another. Parts that come out the same are shared."""

    def __init__(self, question: Question, numbers: list[int]) -> None:
        self.parts: list[Part] = []
        self._question, self._parents = question, question.network.parents
        self._nodes = list(question.layout.nodes.values())
        self._known: dict[object, int] = {}
        self._done: dict[object, int] = {}
        families = [question.network.families[number] for number in numbers]
        sizes = (math.prod(axis.size for axis in family.axes) for family in families)
        if len(numbers) > _MOST_NODES or max(sizes) > _MOST_ENTRIES:
            raise _too_large()

    def _add(self, part: Part) -> int:
        key = part.kind, part.inputs or (part.node, part.state, part.given)
        if key not in self._known:
            self._known[key] = len(self.parts)
            self.parts.append(part)
        return self._known[key]

    def product(self, inputs: list[int]) -> int:
        if len(inputs) == 1:
            return inputs[0]
        parts = self.parts
        flat = [j for i in inputs for j in (parts[i].inputs if parts[i].kind == "product" else [i])]
        return self._add(Part("product", math.prod(parts[i].value for i in flat), tuple(flat)))

    def factors(self, left: list[int], states: dict[int, int]) -> list[int]:
        """A sum for each connected piece of the nodes that are left."""
        pieces: list[set[int]] = []
        for node in left:  # parents come first
            touched = [piece for piece in pieces if not piece.isdisjoint(self._parents[node])]
            pieces = [piece for piece in pieces if piece not in touched] + [{node}.union(*touched)]
        pieces.sort(key=lambda piece: (len(piece), min(piece)))
        return [self._sum([node for node in left if node in piece], states) for piece in pieces]

    def _sum(self, piece: list[int], states: dict[int, int]) -> int:
        context = {p: states[p] for node in piece for p in self._parents[node] if p in states}
        if (key := (*piece, *context.items())) in self._done:
            return self._done[key]
        if len(self._done) > _MOST_VISITS:
            raise _too_large()
        ready = [node for node in piece if all(p in states for p in self._parents[node])]
        # Going on from the nodes that are set keeps few of them in mind at once.
        first = max(ready, key=lambda n: (len(self._parents[n]), self._children(n, piece), -n))
        rest, terms = [node for node in piece if node != first], []
        for state in range(len(self._nodes[first].states)):
            if leaves := self._leaves(first, state, states):
                terms.append(self.product(leaves + self.factors(rest, states | {first: state})))
        value = math.fsum(self.parts[term].value for term in terms)
        whole = Part("sum", value, tuple(terms), self._nodes[first].name)
        self._done[key] = self._add(whole) if len(terms) > 1 else terms[0]
        return self._done[key]

    def _children(self, node: int, piece: list[int]) -> int:
        return sum(node in self._parents[other] for other in piece)

    def _leaves(self, number: int, state: int, states: dict[int, int]) -> list[int]:
        """A state's indicator and parameter. Logic has no parameters, and rules states out."""
        question, node, parents = self._question, self._nodes[number], self._parents[number]
        value = float(question.network.families[number].table[*map(states.get, parents), state])
        is_logic = isinstance(node.distribution, Gate | Deterministic) or node.name in question.cut
        if is_logic and not value:
            return []
        weights = likelihood(node, question.findings.get(node.name))
        weight = float((weights * question.assumed[question.layout.spans[number]])[state])
        given = tuple((self._nodes[p].name, self._nodes[p].states[states[p]]) for p in parents)
        indicator = Part("indicator", weight, (), node.name, node.states[state])
        parameter = Part("parameter", value, (), node.name, node.states[state], given)
        return [self._add(part) for part in [indicator, parameter][: 2 - is_logic]]


def _too_large() -> TooWide:
    return TooWide(
        f"This circuit is too large to draw: it has over {MOST_PARTS} parts. Name a few nodes with "
        "nodes=, to draw only them, the findings and their ancestors."
    )


class ArithmeticCircuit:
    """`parts` come after their inputs. The last is the root, whose `value` is P(evidence).

    A notebook draws it.
    """

    def __init__(self, parts: list[Part], nodes: Nodes, derivatives: bool) -> None:
        self.parts, self._nodes, self._derivatives = parts, nodes, derivatives
        self.value = parts[-1].value
        parts[-1].derivative = 1.0
        for part in reversed(parts):
            for place, index in enumerate(part.inputs):
                others = part.inputs[:place] + part.inputs[place + 1 :]
                factors = (parts[other].value for other in others if part.kind == "product")
                parts[index].derivative += part.derivative * math.prod(factors)

    def indicator(self, node: str, state: object) -> Part:
        """λ of a state. Its derivative is P(state, the findings on the other nodes)."""
        return self._leaf("indicator", node, state, {})

    def parameter(self, node: str, state: object, given: Mapping[str, str] | None = None) -> Part:
        """θ of a state, given a state for each parent."""
        if not isinstance(given, Mapping | None):
            raise UnknownName(f"given must be a dict from parents to states, not {given!r:.80}.")
        return self._leaf("parameter", node, state, given or {})

    def _leaf(self, kind: Kind, name: str, state: object, given: Mapping[str, str]) -> Part:
        node = self._nodes[name]
        wanted = kind, name, node.states[node.index(state)], dict(given)
        for part in self.parts:
            if (part.kind, part.node, part.state, dict(part.given)) == wanted:
                return part
        raise UnknownName(
            f"The circuit has no such {kind} of {name}={state}. to_pandas() lists its parts."
        )

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each part. `posterior` is its value times its derivative, over P(evidence)."""
        import pandas as pd

        rows = [(x.kind, x.label, x.inputs, x.value, x.derivative) for x in self.parts]
        columns = ["kind", "label", "inputs", "value", "derivative"]
        frame = pd.DataFrame(rows, pd.RangeIndex(len(rows), name="part"), columns)
        return frame.assign(posterior=frame.value * frame.derivative / self.value)

    def to_svg(self) -> str:
        from anticip.explanation.diagram import draw

        return draw(self.parts, self._derivatives)

    _repr_svg_ = to_svg

    def __repr__(self) -> str:
        kinds = [part.kind for part in self.parts]
        counts = ", ".join(
            f"{kinds.count(kind)} {kind}s" for kind in ("sum", "product", "indicator", "parameter")
        )
        return f"<ArithmeticCircuit: {counts}; P(evidence) = {self.value:.4g}>"


def arithmetic_circuit(
    model: Model,
    evidence: Case = None,
    *,
    nodes: Chosen = None,
    derivatives: bool = True,
    at: float | None = None,
    do: Evidence | None = None,
    single_fault: SingleFault = False,
) -> ArithmeticCircuit:
    """The arithmetic circuit of a small model, with each part's value and derivative.

    With `nodes`, it holds only those, the findings and their ancestors. With `derivatives=False`
    the picture shows the values alone. The evidence and the other keywords are those of `infer`.
    """
    question = Question("arithmetic_circuit", model, evidence, at, do, single_fault)
    chosen = model.nodes.values() if nodes is None else named(model, nodes, "nodes=")
    numbers = question.ancestry(question.number(node.name) for node in chosen)
    if not numbers:
        raise UnknownName("There is no circuit without nodes. Add some, or name some in nodes=.")
    builder = _Builder(question, numbers)
    root = builder.product(builder.factors(numbers, {}))
    used = {root}
    for index in range(root, -1, -1):
        used.update(builder.parts[index].inputs if index in used else ())
    if len(used) > MOST_PARTS:
        raise _too_large()
    places = {index: place for place, index in enumerate(sorted(used))}
    parts = [builder.parts[index] for index in places]
    for part in parts:
        part.inputs = tuple(places[index] for index in part.inputs)
    if not parts[-1].value:
        question.refuse()
    return ArithmeticCircuit(parts, question.layout.nodes, derivatives)
