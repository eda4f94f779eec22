"""Forecasts by dense matrix exponentials over all persistent nodes, and random models to ask."""

import itertools

import numpy as np
from oracles import random_rows
from scipy.integrate import solve_ivp
from scipy.linalg import expm

import anticip as ac


def persistent(model):
    keeps = set()
    for name, node in model.nodes.items():  # the random models list parents first
        lasting = node.is_health and keeps >= set(node.parents)
        if not node.dynamics and (lasting if node.parents else node.role != "test"):
            keeps.add(name)
    return [name for name, node in model.nodes.items() if node.dynamics or name in keeps]


def shares(model, name):
    active = model.nodes[name].axis.active
    weights = model.table(name) * active if (model.table(name) * active).any() else active
    return weights / weights.sum()


class Oracle:
    """Lifetimes are exponential or Weibull. Observations are states."""

    def __init__(self, model, observations=(), repairs=(), punish=1):
        self.model, self.repairs, self.punish = model, list(repairs), punish
        self.names, self.kept = list(model.nodes), persistent(model)
        self.shape = [len(model.nodes[name].states) for name in self.kept]
        self.joint = list(itertools.product(*map(range, self.shape)))
        self.instants = [(t, each) for t, each in observations if np.isscalar(t)]
        self.holds = [(*t, each) for t, each in observations if not np.isscalar(t)]
        self.steps = {}

    def lifted(self, name, rates):
        """The joint matrix of one node's moves. `rates` takes the joint state as a dict."""
        at, matrix = self.kept.index(name), np.zeros((len(self.joint),) * 2)
        for row, state in enumerate(self.joint):
            for to, rate in enumerate(rates(dict(zip(self.kept, state, strict=True)))):
                matrix[row, self.joint.index((*state[:at], to, *state[at + 1 :]))] = rate
        return matrix

    def step(self, start, end):
        if (start, end) not in self.steps:
            self.steps[start, end] = self._step(start, end)
        return self.steps[start, end]

    def _step(self, start, end):
        size, nodes = len(self.joint), self.model.nodes
        before, steady, after, ageing = np.eye(size), np.zeros((size, size)), np.eye(size), []
        for name in self.kept:
            node, moves = nodes[name], nodes[name].dynamics
            healthy = np.eye(len(node.states))[node.axis.healthy]
            if (start, name) in self.repairs:
                before = before @ self.lifted(name, lambda _, row=healthy: row)
            if isinstance(moves, ac.Intensities):
                axes = (*node.drivers, name)
                steady += self.lifted(name, lambda s, m=moves, a=axes: m.matrices[*map(s.get, a)])
            elif isinstance(moves, ac.MarkovChain):
                count = int(end / moves.step + 1e-9) - int(start / moves.step + 1e-9)
                jump = self.lifted(name, lambda s, m=moves, n=name: m.matrix[s[n]])
                after = after @ np.linalg.matrix_power(jump, count)
            elif moves:
                rates = np.outer(healthy, shares(self.model, name) - healthy)
                matrix = self.lifted(name, lambda s, r=rates, n=name: r[s[n]])
                last = max((t for t, n in self.repairs if n == name and t <= start), default=None)
                offset, power = (moves.age, 1) if last is None else (-last, self.punish)
                if isinstance(moves.curve, ac.Exponential):
                    steady += power * moves.curve.rate * matrix
                else:
                    ageing.append((power * matrix, moves.curve, offset))
        mask = np.ones(size)
        for _, _, findings in (hold for hold in self.holds if hold[0] <= start < hold[1]):
            for name, state in findings.items():
                mask *= np.array(self.joint)[:, self.kept.index(name)] == nodes[name].index(state)

        def generator(t):
            total = steady.copy()
            for matrix, curve, offset in ageing:
                age = max(t + offset, 0) / curve.scale
                total += curve.shape / curve.scale * age ** (curve.shape - 1) * matrix
            return total * np.outer(mask, mask)

        def slope(t, flat):
            return (flat.reshape(size, size) @ generator(t)).ravel()

        if ageing:
            first = np.eye(size).ravel()
            solved = solve_ivp(slope, (start, end), first, "DOP853", rtol=1e-13, atol=1e-16)
            moved = solved.y[:, -1].reshape(size, size)
        else:
            moved = expm(generator(start) * (end - start))
        return (before * mask) @ (moved * mask) @ (after * mask)

    def look(self, time):
        """The weight of all the nodes' states at a time, given the persistent ones after 0."""
        operands = []
        for index, (name, node) in enumerate(self.model.nodes.items()):
            table, axes = self.model.table(name), [self.names.index(p) for p in node.parents]
            if isinstance(life := node.dynamics, ac.Lifetime):
                alive = life.curve.survival(life.age)
                table = np.where(node.axis.active, (1 - alive) * shares(self.model, name), alive)
            if time and name in self.kept:
                table, axes = np.ones(len(node.states)), []
            operands += [table, [*axes, index]]
            for _, findings in (each for each in self.instants if each[0] == time):
                if name in findings:
                    operands += [np.eye(len(node.states))[node.index(findings[name])], [index]]
        return np.einsum(*operands, list(range(len(self.names))))

    def forecast(self, times, filtered=False):
        """A row of beliefs for each time, and P(evidence)."""
        points = {0.0, *times, *(t for t, _ in self.instants + self.repairs)}
        points.update(*(hold[:2] for hold in self.holds))
        for node in self.model.nodes.values():
            if isinstance(node.dynamics, ac.MarkovChain):
                points.update(np.arange(0, max(points), node.dynamics.step))
        points = sorted(points)
        axes, kept = list(range(len(self.names))), [self.names.index(n) for n in self.kept]
        looks = [self.look(time) for time in points]
        weights = [np.einsum(look, axes, kept).ravel() for look in looks]
        past, future = [np.ones(len(self.joint))], [np.ones(len(self.joint))]
        for i, span in enumerate(itertools.pairwise(points)):
            past.append(past[-1] * weights[i] @ self.step(*span))
        for i in range(len(points) - 1, 0, -1):
            future.insert(0, self.step(*points[i - 1 : i + 1]) @ (weights[i] * future[0]))
        if (total := past[-1] @ weights[-1]) < 1e-14:
            return None, 0.0
        rows = []
        for i in map(points.index, times):
            rest = (past[i] * (1 if filtered else future[i])).reshape(self.shape)
            joint = np.einsum(looks[i], axes, rest, kept, axes)
            rows.append(np.concatenate([np.einsum(joint, axes, [a]) for a in axes]) / joint.sum())
        return np.array(rows), total


def random_timed_model(seed, unit=1.0, stiff=False):
    """Every kind of dynamics, among static nodes. One of its time units is `unit` of the usual."""
    rng, model = np.random.default_rng(seed), ac.Model(f"timed {seed}")

    def add(name, parents, **keywords):
        states = [f"s{i}" for i in range(rng.choice([2, 2, 2, 3]))]
        shape = [*(len(model.nodes[parent].states) for parent in parents), len(states)]
        keywords |= {"table": random_rows(rng, shape, 0.1), "healthy": str(rng.choice(states))}
        return model.add(name, states, parents=parents, **keywords)

    def some(names, most):
        names = list(names)
        return rng.choice(names, rng.integers(min(most, len(names)) + 1), replace=False).tolist()

    add("switch", [], role="test")
    kinds = rng.choice(["keeper", "life", "chain", "rates", "rates"], 4)
    for index, kind in enumerate(kinds):
        name, kept = f"p{index}", [f"p{i}" for i in range(index) if kinds[i] == "keeper"]
        parents = {"keeper": some(kept, 1), "rates": some(model.nodes, 1)}.get(kind, [])
        size = len(add(name, parents, role="fault").states)
        if kind == "life":
            curves = [ac.Exponential(rng.random() * 0.2 * unit)]
            curves += [ac.Weibull(rng.choice([2, 3]), rng.uniform(5, 15) / unit)] * (not stiff)
            age = rng.choice([0, 3]) / unit
            model.update(name, dynamics=ac.Lifetime(curves[rng.integers(len(curves))], age))
        elif kind == "chain":
            step = rng.choice([1, 2.5]) / unit
            model.update(name, dynamics=ac.MarkovChain(random_rows(rng, (size, size)), step))
    for index in np.flatnonzero(kinds == "rates"):
        name, size = f"p{index}", len(model.nodes[f"p{index}"].states)
        drivers = some([f"p{i}" for i in range(4) if i != index], 2)
        shape = [*(len(model.nodes[driver].states) for driver in drivers), size, size]
        rates = 10 ** rng.uniform(*((-2, 3) if stiff else (-2, 0)), shape) * (1 - np.eye(size))
        model.update(name, dynamics=ac.Intensities(rates * unit, drivers))
    for index in range(3):
        parents = some(model.nodes, 4)
        if rng.random() < 0.5:
            model.add(
                f"t{index}", ["s0", "s1"], noisy_or={p: rng.random() for p in parents}, leak=0.1
            )
        else:
            add(f"t{index}", parents, role="effect")
    return model


def random_history(model, seed, unit=1.0, holds=True):
    """The keywords of a forecast."""
    rng = np.random.default_rng(seed + 1)
    processes = [name for name, node in model.nodes.items() if node.dynamics]

    def findings(names, count):
        chosen = rng.choice(names, count, replace=False).tolist()
        return {name: str(rng.choice(model.nodes[name].states)) for name in chosen}

    instants = rng.choice([0, 1.3, 2.5, 4, 6.1], rng.integers(4), replace=False)
    found = [(t / unit, findings(list(model.nodes), rng.integers(1, 4))) for t in instants.tolist()]
    if processes and holds and rng.random() < 0.5:
        found.append(((2.2 / unit, 4 / unit), findings(processes, 1)))
    repairs = [
        (t / unit, str(rng.choice(processes))) for t in (3, 4) if processes and rng.random() < 0.3
    ]
    return {"observations": found, "repairs": repairs, "punish": 2}


def two_faults(misses="independent", test_time=None):
    model = ac.Model()
    for name, rate, repair in [("F1", 0.001, 0.05), ("F2", 0.002, 0.02)]:
        model.add(name, role="fault", dynamics=ac.Intensities([[-rate, rate], [repair, -repair]]))
    strength, miss = (1, 0.05) if misses == "shared" else (1 - 0.05 / 0.98, 0)
    for name, faults in [("T1", ["F1", "F2"]), ("T2", ["F2"])]:
        links = dict.fromkeys(faults, strength)
        model.add(name, ["pass", "fail"], noisy_or=links, leak=0.02, miss=miss, role="test")
        if test_time:
            rates = (1 - np.eye(2)) / model.table(name)[..., None] / test_time
            model.update(name, parents=[], table=[1, 0], dynamics=ac.Intensities(rates, faults))
    return model
