"""`learn_structure`: a model's arcs from cases, by pgmpy's hill climbing."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from anticip.circuit.factors import peak
from anticip.circuit.swarm import generator, pick
from anticip.errors import AnticipError, EvidenceError, TooWide, listing, suggestion
from anticip.inference.choices import Chosen
from anticip.learning.matching import Names
from anticip.learning.parameters import learn
from anticip.learning.table import Cases, CaseTable, Codes, read_table
from anticip.model import Model
from anticip.model.curves import positive
from anticip.model.edits import check_acyclic
from anticip.model.keywords import names
from anticip.progress import counted, shown

if TYPE_CHECKING:
    from anticip.learning.scores import ScoreName

Arcs = Iterable[Sequence[str]]
MAX_NODES, MAX_STATES = 150, 100
_SCORES = ("bic", "aic", "bdeu")
_ROUNDS, _SWEEPS = (
    8,
    4,
)  # of searching, and of filling in between searches, where values are missing


def learn_structure(
    cases: Cases,
    *,
    required: Arcs = (),
    forbidden: Arcs = (),
    nodes: Chosen = None,
    max_parents: int = 4,
    score: "ScoreName" = "bic",
    prior_weight: float = 1.0,
    seed: int = 0,
    progress: bool = True,
    sheet: str | int | None = None,
    encoding: str | None = None,
    missing: str | Iterable[str] = (),
) -> Model:
    """A model with a node for each column, or those in `nodes`, with learnt arcs and numbers.

    `required` and `forbidden` list (parent, child) pairs. `score` is "bic", "aic" or "bdeu".
    Missing values are drawn from the network so far, by `seed`, between searches. The numbers are
    then those of `learn`, from uniform tables that weigh `prior_weight`.

    Cases seldom tell which way an arc points, so don't read the arcs as causes.
    """
    if score not in _SCORES:
        raise AnticipError(f"score= is one of {listing(_SCORES)}, not {score!r}.")
    if not isinstance(max_parents, Integral) or max_parents < 0:
        raise AnticipError(f"max_parents= must be a whole number, 0 or more, not {max_parents!r}.")
    prior_weight, random = positive(prior_weight, "prior_weight=", or_zero=True), generator(seed)
    table = read_table(cases, sheet=sheet, encoding=encoding, missing=missing)
    states = _states(table, nodes)
    order = list(states)
    needed, banned = _arcs(required, order, "required="), _arcs(forbidden, order, "forbidden=")
    for a, b in needed & banned:
        raise AnticipError(f"The arc {order[a]} → {order[b]} is both required and forbidden.")
    check_acyclic({name: [order[a] for a, b in needed if order[b] == name] for name in order})

    sizes, codes = [len(each) for each in states.values()], table.codes(order)
    with shown() if progress else nullcontext():
        parents = _search(codes, sizes, needed, banned, max_parents, score, random)
    keywords: dict[str, Any] = {
        name: {"states": states[name], "parents": [order[p] for p in own]}
        for name, own in zip(order, parents, strict=True)
    }
    notes = f"Arcs and numbers learnt from {len(table.states):,} cases, by the {score} score."
    blank = Model.build(keywords, name="learnt", notes=notes)
    try:
        return learn(blank, table.states[order], prior_weight=prior_weight, progress=progress).model
    except TooWide as error:
        raise TooWide(f"{error} Or lower max_parents=.", error.size) from None


def _search(
    codes: Codes,
    sizes: list[int],
    required: set[tuple[int, int]],
    forbidden: set[tuple[int, int]],
    max_parents: int,
    score: "ScoreName",
    random: np.random.Generator,
) -> list[list[int]]:
    """The parents of each node. Gaps start as draws from their own column."""
    from pgmpy.causal_discovery import ExpertKnowledge, HillClimbSearch

    from anticip.learning.scores import Score

    gaps, graph = codes < 0, None
    for row, gap in zip(codes, gaps, strict=True):
        row[gap] = random.choice(row[~gap], gap.sum())
    for _ in counted("Searching", range(_ROUNDS if gaps.any() else 1)):
        search = HillClimbSearch(
            Score(score, codes, sizes),
            start_dag=graph,
            tabu_length=0,
            max_indegree=max_parents,
            expert_knowledge=ExpertKnowledge(set(forbidden), set(required)),
            return_type="dag",
            show_progress=False,
        )
        # The score has the cases. Numbers for names make ties break the same way in every run.
        graph = search.fit(pd.DataFrame(np.zeros((2, len(sizes))))).causal_graph_
        parents = [sorted(graph.predecessors(node)) for node in range(len(sizes))]
        for _ in range(_SWEEPS * bool(gaps.any())):
            _redraw(codes, gaps, parents, sizes, random)
    return parents


def _states(table: CaseTable, listed: Chosen) -> dict[str, list[str]]:
    frame, order = table.states, list(map(str, table.states))
    if listed is not None:
        listed = [listed] if isinstance(listed, str) else listed
        order = [
            order[_position(name, order, "nodes=")] for name in names(listed, "node", "nodes=")
        ]
    if not 1 <= len(order) <= MAX_NODES:
        raise AnticipError(
            f"learn_structure takes 1 to {MAX_NODES} columns, not {len(order):,}. "
            "Choose some with nodes=."
        )
    for name in order:
        if not frame[name].count():
            raise EvidenceError(f"{table.title}: {name} has no values. Leave it out with nodes=.")
        if (size := len(frame[name].cat.categories)) > MAX_STATES:
            raise EvidenceError(
                f"{table.title}: {name} has {size:,} different values, and a node may have "
                f"{MAX_STATES}. Cut a measurement into bands, as with pandas.qcut, and leave out "
                "an identifier with nodes=."
            )
    return {name: frame[name].cat.categories.tolist() for name in order}


def _position(name: object, order: list[str], keyword: str) -> int:
    if (found := Names(zip(order, order, strict=True)).find(name)) is None:
        hint = suggestion(name, order) or f" They are {listing(order)}."
        raise AnticipError(f"{keyword} names {name!r}, which is not among the columns.{hint}")
    return order.index(found)


def _arcs(given: Arcs, order: list[str], keyword: str) -> set[tuple[int, int]]:
    pairs = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise AnticipError(f"{keyword} must be a list of (parent, child) pairs, not {given!r:.80}.")
    places = {name: _position(name, order, keyword) for name in {n for p in pairs for n in p}}
    return {(places[parent], places[child]) for parent, child in pairs}


def _redraw(
    codes: Codes,
    gaps: np.ndarray,
    parents: list[list[int]],
    sizes: list[int],
    random: np.random.Generator,
) -> None:
    """Count the tables on the filled cases, and draw each gap again given the rest of its case."""
    families, logs = [[*own, node] for node, own in enumerate(parents)], []
    for family in families:
        shape = [sizes[member] for member in family]
        cells = np.ravel_multi_index(tuple(codes[family]), shape)
        counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape) + 1 / shape[-1]
        logs.append(np.log(counts / counts.sum(axis=-1, keepdims=True)))
    for node, gap in enumerate(gaps):
        cases, states = np.flatnonzero(gap), np.arange(sizes[node])[:, None]
        weights = np.zeros((sizes[node], len(cases)))
        for family, table in zip(families, logs, strict=True):
            if node in family:
                weights += table[tuple(states if m == node else codes[m, cases] for m in family)]
        codes[node, cases] = pick(np.exp(weights - peak(weights, 0)), random.random(len(cases)))
