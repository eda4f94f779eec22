"""`one_shot_experiment`: what it costs each policy to find one fault."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm.auto import tqdm

from anticip.circuit.factors import Floats
from anticip.circuit.swarm import generator, pick
from anticip.errors import AnticipError, ModelError, TooWide
from anticip.inference.static import check_question
from anticip.inference.wide import is_narrow
from anticip.model import Lifetime, Model, Node, Table
from anticip.model.curves import Curve, positive
from anticip.temporal.look import static_view
from anticip.temporal.persistence import aged, fault_shares
from anticip.troubleshooting.actions import upstream
from anticip.troubleshooting.experiment import (
    Experiment,
    count_of,
    levels_of,
    life_of,
    parts_of,
    policies_of,
)
from anticip.troubleshooting.look_ahead import Costs, next_step
from anticip.troubleshooting.pairs import exact_joint
from anticip.troubleshooting.policies import BLIND, CERTAIN, POLICIES, priorities, without_age
from anticip.troubleshooting.question import Question
from anticip.troubleshooting.rules import Chosen, Prices, least_repair, tests_of

Indices = NDArray[np.intp]
_BATCH_NUMBERS = 2**22
_PLANNED_RUNS = 50  # between two moves of the progress bar


def one_shot_experiment(
    model: Model,
    *,
    faults: Chosen = None,
    tests: Chosen = None,
    revealed: int = 2,
    age_spreads: float | Iterable[float] = (0.01, 0.1, 0.5, 1.5, 2.5, 10, 20),
    least_age: float = 0.3,
    curve: Curve | None = None,
    equal_costs: bool = False,
    on_suspicion: bool = True,
    policies: str | Iterable[str] = ("random", "network", "survival", "hybrid"),
    runs: int = 1000,
    seed: int = 0,
    progress: bool = True,
) -> Experiment:
    """What a policy spends on finding the one part that has failed, as the parts' ages spread.

    In each run, each part's age is `least_age` plus a uniform share of the spread. One part fails,
    chosen in proportion to 1 - S(age), and `revealed` tests, chosen at random, are seen for free.
    The one repair that is needed is not counted. "look_ahead" may repair `on_suspicion`: the
    repair of a healthy part is counted, and is known at once to have been in vain.

    `faults` are by default the health nodes that have no parents. `tests` are by default the tests,
    or if there are none, every other node that has parents. A part follows `curve`, else its own,
    else exp(-0.09 t). With `equal_costs`, each observation costs 1, and nothing is repaired on
    suspicion.
    """
    check_question("one_shot_experiment", model)
    names, spreads = policies_of(policies, POLICIES), levels_of(age_spreads, "age_spreads=")
    least_age, runs = positive(least_age, "least_age=", or_zero=True), count_of(runs)
    with model.lock:
        parts = parts_of(model, faults)
        bench = _Bench(
            model,
            parts,
            _sensors(model, parts, tests),
            equal_costs,
            on_suspicion and not equal_costs,
        )
    if not isinstance(revealed, Integral) or not 0 <= revealed <= len(bench.tests.nodes):
        raise AnticipError(
            f"revealed= must be a number of tests from 0 to {len(bench.tests.nodes):,}, "
            f"not {revealed!r:.80}."
        )
    curves = [life_of(part, curve).curve for part in parts]
    costs = np.empty((len(spreads), len(names), runs))
    size = max(1, _BATCH_NUMBERS // len(bench.question.case))
    with tqdm(total=costs.size, unit="run", leave=False, disable=not progress) as bar:
        for spread, found in zip(spreads, costs, strict=True):
            random = generator(seed)  # the same draws for each spread, so that trends show
            for start in range(0, runs, size):
                ages = least_age + spread * random.random((min(size, runs - start), len(parts)))
                hazards = [
                    each.cumulative_hazard(age) for each, age in zip(curves, ages.T, strict=True)
                ]
                batch = _Runs(bench, np.stack(hazards, axis=1), revealed, random)
                for name, row in zip(names, found, strict=True):
                    row[start : start + size] = batch.costs(name, bar)
    settings = pd.Index(spreads, name="age spread")
    return Experiment("Cost of finding the fault", settings, tuple(names), costs)


def _sensors(model: Model, parts: Sequence[Node], tests: Chosen) -> list[Node]:
    found, names = tests_of(model, tests), {part.name for part in parts}
    if tests is None and not found:
        found = [node for node in model.nodes.values() if node.parents]
    return [node for node in found if node.name not in names]


class _Bench:
    """The model with exactly one of the parts at fault, each as likely as the next.

    Its posterior over the parts is the likelihood of the findings, so one circuit serves all ages.
    """

    def __init__(
        self,
        model: Model,
        parts: Sequence[Node],
        tests: Sequence[Node],
        equal_costs: bool,
        on_suspicion: bool,
    ) -> None:
        snapshot, names = model.snapshot(), [part.name for part in parts]
        hazard = np.array(1 / len(parts))
        level = {
            n.name: replace(n, distribution=Table(aged(n, hazard)), dynamics=None) for n in parts
        }
        still = static_view(model)[0].nodes
        needed = upstream({**still, **level}, [*names, *(test.name for test in tests)])
        nodes = tuple(level.get(name, node) for name, node in still.items() if name in needed)
        static, assumed = static_view(Model.from_snapshot(replace(snapshot, nodes=nodes)), 0, names)
        self.question = Question(static, {}, assumed)
        if not is_narrow(self.question.ready):
            raise TooWide(
                "This model is too wide to answer thousands of cases. Choose fewer with tests=."
            )
        self.parts, self.tests = self.question.columns(parts), self.question.columns(tests)
        self.both, prices = self.question.columns([*parts, *tests]), Prices(model)
        self.prices = np.array([1.0 if equal_costs else prices.of(n) for n in (*parts, *tests)])
        wasted = np.array([least_repair(part) if on_suspicion else np.inf for part in parts])
        self.costs = Costs(self.prices[: len(parts)], wasted, self.prices[len(parts) :])
        tables = [
            without_age(part)
            if isinstance(part.dynamics, Lifetime)
            else still[part.name].distribution.expand([], part.axis)
            for part in parts
        ]
        healthy = np.concatenate(tables)[~self.parts.unhealthy].clip(1e-12, 1 - 1e-12)
        self.ageless_odds = (1 - healthy) / healthy


class _Runs:
    """Some runs: the truth of each, and its findings so far as likelihoods."""

    def __init__(
        self, bench: _Bench, hazards: Floats, revealed: int, random: np.random.Generator
    ) -> None:
        if not hazards.any(axis=1).all():
            raise ModelError("At these ages no part can have failed. Raise least_age=.")
        self.bench, count = bench, len(hazards)
        self.odds = np.expm1(np.minimum(hazards, 300))
        self.culprits = pick(-np.expm1(-hazards.T), random.random(count)).astype(np.intp)
        self.states = self._drawn(random)
        self.uniform = random.random(hazards.shape)
        self.cases = np.tile(bench.question.case, (count, 1))
        shown = random.random((count, len(bench.tests.nodes))).argsort(axis=1)[:, :revealed]
        for tests in shown.T:
            self._observe(np.arange(count), len(bench.parts.nodes) + tests)
        circuit = bench.question.ready.circuit
        self.likelihoods = bench.parts.faulty(circuit.posteriors(self.cases)[0])

    def _drawn(self, random: np.random.Generator) -> Indices:
        """The state of each part, and then of each test. Axes: those, the run."""
        parts, network = self.bench.parts, self.bench.question.ready.network
        count, states = len(self.culprits), {}
        for index, (number, part) in enumerate(zip(parts.numbers, parts.nodes, strict=True)):
            mode = pick(fault_shares(part), random.random(count))
            states[number] = np.where(self.culprits == index, mode, part.axis.healthy)
        for node in network.ancestry(self.bench.tests.numbers):
            if node not in states:
                weights = network.families[node].given([states[p] for p in network.parents[node]])
                states[node] = pick(weights, random.random(count))
        return np.array([states[n] for n in self.bench.both.numbers], np.intp)

    def _observe(self, runs: Indices, sensed: Indices) -> None:
        """In each of the runs, see a part, or a test by its index after the parts'."""
        both = self.bench.both
        self.cases[runs] = both.pinned(
            self.cases[runs], both.starts[sensed] + self.states[sensed, runs]
        )

    def costs(self, policy: str, bar: "tqdm[None]") -> Floats:
        count = len(self.culprits)
        if policy != "look_ahead":
            bar.update(count)
            return self._inspecting(policy)
        found = []
        for runs in np.array_split(np.arange(count), -(-count // _PLANNED_RUNS)):
            found.append(self._looking_ahead(runs))
            bar.update(len(runs))
        return np.concatenate(found)

    def _inspecting(self, policy: str) -> Floats:
        """With a single fault, to clear a part leaves the others in the same order."""
        chances = self.bench.ageless_odds if policy == "network" else self.odds
        chances = chances if policy in BLIND else chances * self.likelihoods
        prices, rows = self.bench.costs.inspections, np.arange(len(chances))
        order = np.argsort(-priorities(policy, chances, prices, self.uniform), 1, "stable")
        ranked = np.take_along_axis(chances, order, 1)
        is_sure = ranked >= CERTAIN * ranked[:, ::-1].cumsum(axis=1)[:, ::-1]
        place = (order == self.culprits[:, None]).argmax(axis=1)
        return np.asarray((prices[order] * ~is_sure).cumsum(axis=1)[rows, place])

    def _looking_ahead(self, runs: Indices) -> Floats:
        bench, paid = self.bench, np.zeros(len(self.culprits))
        question, parts, tests = bench.question, bench.parts, bench.tests
        open_ = runs
        while len(open_):
            beliefs = question.ready.circuit.posteriors(self.cases[open_])[0]
            chances = parts.faulty(beliefs) * self.odds[open_]
            in_doubt = chances.max(axis=1) < CERTAIN * chances.sum(axis=1)
            open_, beliefs, chances = open_[in_doubt], beliefs[in_doubt], chances[in_doubt]
            sensed = np.zeros(len(open_), np.intp)
            size = max(1, _BATCH_NUMBERS // (len(parts.places) * len(tests.places) + 1))
            for start in range(0, len(open_), size):
                some = slice(start, start + size)
                joint = exact_joint(question, self.cases[open_[some]], beliefs[some], parts, tests)
                sensed[some] = [
                    next_step(own, each, tests, bench.costs)[0]
                    for own, each in zip(
                        chances[some], parts.sums(joint * parts.unhealthy[:, None], 1), strict=True
                    )
                ]
            part = np.minimum(sensed, len(parts.nodes) - 1)
            chance = chances[np.arange(len(part)), part] / chances.sum(axis=1)
            is_repair = (part == sensed) & bench.costs.would_repair(part, chance)
            wasted = np.where(part == self.culprits[open_], 0, bench.costs.wasted[part])
            paid[open_] += np.where(is_repair, wasted, bench.prices[sensed])
            self._observe(open_, sensed)
        return paid[runs]
