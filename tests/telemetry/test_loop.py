"""The replay against the loop as it is defined: one sample at a time, by enumeration."""

import itertools
import random

import numpy as np
import pandas as pd
import pytest
from logic_oracles import random_formula, random_trace, text, verdicts
from oracles import brute_force, random_model
from timed_oracles import Oracle, random_timed_model

import anticip as ac


def horizon(formula):
    op, *rest = formula
    if op in "abx":
        return 0
    window, *args = rest
    return max(map(horizon, args)) + (window[1] if op in "GFUR" else 0)


class Case:
    """Random bindings and monitors. In a formula's tuple, `b` is a posterior's threshold."""

    def __init__(self, model, seed, length):
        rng, self.model = random.Random(seed), model
        self.tenths, self.frame = random_trace(rng, length)
        self.timed, self.bound, self.watched = rng.random() < 0.5, {}, {}

        def formula(depth, unbounded=False):
            node = rng.choice(list(model.nodes.values()))
            term = node.name, rng.randrange(len(node.states)), round(rng.uniform(0.1, 0.7), 7)
            tree = random_formula(rng, depth, units=self.timed, unbounded=unbounded)
            spelt = f"P({node.name} = {node.states[term[1]]}) > {term[2]}"
            return (tree, term), text(tree).replace("b != 0", spelt)

        for name in rng.sample(list(model.nodes), 3):
            states = model.nodes[name].states
            chosen = {s: formula(2) for s in rng.sample(states, rng.choice([1, 1, 1, 2]))}
            self.bound[name] = {state: each[0] for state, each in chosen.items()}
            for state, (_, spelt) in chosen.items():
                model.add_monitor(f"{name}_{state}", spelt)
            model.bind(name, {state: f"{name}_{state}" for state in chosen})
        for name in ("first", "second"):
            self.watched[name], spelt = formula(3, unbounded=True)
            model.add_monitor(name, spelt)
        self.evidence = {}
        if rng.random() < 0.3:
            name = rng.choice(list(model.nodes))
            self.evidence[name] = rng.choice(model.nodes[name].states)

    def judged(self, formula, posteriors):
        """A formula's verdicts on as many samples as there are posteriors."""
        tree, (node, state, limit) = formula
        count = len(posteriors)
        columns = {name: self.frame[name].to_numpy()[:count] for name in "ax"}
        above = [np.nan if each is None else each[node][state] > limit for each in posteriors]
        return verdicts(tree, self.tenths[:count], columns | {"b": np.array(above, float)})

    def supplied(self, formula, previous):
        at = self.tenths[: len(previous)] if self.timed else range(len(previous))
        due = [j for j, then in enumerate(at) if then <= at[-1] - horizon(formula[0])]
        return self.judged(formula, previous)[due[-1]] if due else np.nan

    def loop(self, infer):
        """Each sample's posteriors, None if impossible, and each monitor's verdicts."""
        found = [infer({}, 0)]
        for tenth in self.tenths:
            findings, contradictory = {}, False
            for name, formulas in self.bound.items():
                said = {state: self.supplied(each, found) for state, each in formulas.items()}
                true = [state for state in said if said[state] == 1]
                rest = [float(state not in said) for state in self.model.nodes[name].states]
                contradictory |= len(true) > 1 and name not in self.evidence
                if true:
                    findings[name] = true[0]
                elif any(rest) and not np.isnan(list(said.values())).any():
                    findings[name] = rest
            seconds = (tenth - self.tenths[0]) / 10
            found.append(None if contradictory else infer(findings | self.evidence, seconds))
        monitors = {name: self.judged(each, found[1:]) for name, each in self.watched.items()}
        for name, formulas in self.bound.items():
            monitors |= {f"{name}_{s}": self.judged(f, found[:-1]) for s, f in formulas.items()}
        return found[1:], monitors

    def check(self, infer, tolerance):
        replay = ac.replay(self.model, self.frame, evidence=self.evidence)
        posteriors, monitors = self.loop(infer)
        assert replay.impossible.values.tolist() == [each is None for each in posteriors]
        for name, node in self.model.nodes.items():
            wanted = [p[name] if p else [np.nan] * len(node.states) for p in posteriors]
            np.testing.assert_allclose(replay.beliefs[name], wanted, atol=tolerance)
        for name, wanted in monitors.items():
            np.testing.assert_array_equal(replay.verdicts[name], wanted, name)
        return replay


def check_chunks(case, whole, seed):
    rng, count = random.Random(seed), len(case.frame)
    cuts = sorted(rng.choices(range(count + 1), k=rng.choice([2, 6, count])))
    stream = ac.ReplayStream(case.model, evidence=case.evidence)
    steps = [stream.push(case.frame[a:b]) for a, b in zip([0, *cuts], [*cuts, count], strict=True)]
    joined = stream.result()
    assert joined.verdicts.identical(whole.verdicts)
    assert stream.impossible == whole.impossible.sum()
    for values in (joined.beliefs.values, np.vstack([step.beliefs.values for step in steps])):
        np.testing.assert_allclose(values, whole.beliefs.values, atol=1e-9)
    for name, owed in stream.pending().items():
        values = np.concatenate([*(step.verdicts[name].values for step in steps), owed.values])
        np.testing.assert_array_equal(values, whole.verdicts[name])


@pytest.mark.parametrize("seed", range(40))
def test_static_models_with_feedback_and_future_bindings(seed):
    case = Case(model := random_model(seed, size=6), seed, 30)
    replay = case.check(lambda findings, _: brute_force(model, findings)[0], 1e-12)
    check_chunks(case, replay, seed)
    for sample in range(0, 30, 7):
        if replay.impossible[sample]:
            assert isinstance(replay.conflict_at(sample), ac.ImpossibleEvidence)
        else:
            posteriors, total = brute_force(model, as_lists(model, replay.evidence_at(sample)))
            beliefs = replay.beliefs_at(sample)
            np.testing.assert_allclose(
                beliefs.values, np.hstack([*posteriors.values()]), atol=1e-12
            )
            assert np.exp(beliefs.log_evidence) == pytest.approx(total)


def as_lists(model, findings):
    return {
        name: [state not in each.states for state in model.nodes[name].states]
        if isinstance(each, ac.Not)
        else each
        for name, each in findings.items()
    }


@pytest.mark.parametrize("seed", range(12))
def test_ageing_and_coupled_processes(seed):
    model = random_timed_model(seed, unit=60)
    model.describe(time_unit="minute", now=seed % 2 * 0.0137)
    case, oracle = Case(model, seed, 10), Oracle(model)
    axes = list(range(len(model.nodes)))
    kept = [oracle.names.index(name) for name in oracle.kept]
    start = oracle.look(0)

    def infer(findings, seconds):
        weights = start
        if time := model.now + seconds / 60:
            steps = [n.dynamics.step for n in model.nodes.values() if hasattr(n.dynamics, "step")]
            points = sorted({0.0, time}.union(*(np.arange(0, time, step) for step in steps)))
            state = np.einsum(start, axes, kept).ravel()
            for span in itertools.pairwise(points):
                state = state @ oracle.step(*span)
            weights = np.einsum(oracle.look(time), axes, state.reshape(oracle.shape), kept, axes)
        for name, finding in findings.items():
            states = model.nodes[name].states
            mask = [s == finding for s in states] if isinstance(finding, str) else finding
            weights = np.einsum(
                weights, axes, np.array(mask, float), [oracle.names.index(name)], axes
            )
        if not (total := weights.sum()) > 1e-14:
            return None
        return {name: np.einsum(weights, axes, [a]) / total for a, name in enumerate(model.nodes)}

    check_chunks(case, case.check(infer, 1e-8), seed)


def lamp(formula):
    model = ac.Model()
    model.add("fault", role="fault", table=[0.9, 0.1])
    model.add("alarm", ["pass", "fail"], noisy_or={"fault": 0.9}, leak=0.01)
    model.bind("alarm", formula)
    return model


def test_feedback_that_flips_at_every_sample():
    replay = ac.replay(lamp("P(fault = failed) < 0.5"), {"x": np.zeros(300)})
    assert replay.beliefs.of("alarm")[:, 1].tolist() == [1, 0] * 150


def test_feedback_that_latches_over_a_long_run():
    x = np.random.default_rng(0).normal(size=40_000)
    on, wanted = False, []
    for value in x.tolist():
        wanted.append(on := value > 3 or (on and value > -3))
    replay = ac.replay(lamp("x > 3 || (x > -3 && P(fault = failed) > 0.5)"), pd.DataFrame({"x": x}))
    np.testing.assert_array_equal(replay.beliefs.of("alarm")[:, 1], wanted)
