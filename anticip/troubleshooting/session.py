"""`Troubleshooter`: sense, fix, replace and undo, with the running cost."""

import copy
from collections.abc import Iterable
from html import escape
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from anticip.circuit.factors import Floats
from anticip.circuit.swarm import generator
from anticip.errors import AnticipError, EvidenceError, ModelError
from anticip.inference.beliefs import Beliefs
from anticip.inference.evidence import Evidence, likelihood
from anticip.inference.layout import Layout
from anticip.inference.static import check_question
from anticip.model import Lifetime, Model, Node
from anticip.model.keywords import names
from anticip.temporal.look import static_view
from anticip.troubleshooting import display
from anticip.troubleshooting.actions import Action, Aftermath, aftermath, upstream
from anticip.troubleshooting.look_ahead import next_observation
from anticip.troubleshooting.policies import (
    BLIND,
    CERTAIN,
    POLICIES,
    Policy,
    ageless,
    one_of,
    priorities,
)
from anticip.troubleshooting.question import Question, one_case
from anticip.troubleshooting.recommend import Recommendation, candidates
from anticip.troubleshooting.repair import plan_repair
from anticip.troubleshooting.rules import Chosen, Kind, Prices, faults_of
from anticip.troubleshooting.world import World


class _Now(NamedTuple):
    """What follows from the model and the actions."""

    key: tuple[int, tuple[Action, ...]]
    past: Aftermath
    question: Question
    layout: Layout
    faults: list[Node]
    chances: Floats


class Troubleshooter:
    """A troubleshooting job, from the `evidence` that is known at the start, for free.

    Its whole state is `actions`, a tuple: pass it back to build the job again. It never edits the
    model, and follows edits that others make.

    `faults`, `tests`, `at` and `single_fault` are as in `recommend`.

    With `truth`, the job is simulated, and `sense` needs no state. It maps some nodes to their true
    states. Root faults that it leaves out are healthy, and the rest is drawn by `seed`;
    `truth={}` draws the faults too.
    """

    def __init__(
        self,
        model: Model,
        evidence: "Evidence | pd.Series | None" = None,
        actions: Iterable[Action] = (),
        *,
        faults: Chosen = None,
        tests: Chosen = None,
        at: float | None = None,
        single_fault: bool | Iterable[str] = False,
        truth: Evidence | None = None,
        seed: int = 0,
    ) -> None:
        check_question("Troubleshooter", model)
        generator(seed)
        if not isinstance(single_fault, bool):
            single_fault = names(single_fault, "node", "single_fault=")
        self.model, self.evidence = model, one_case("Troubleshooter", model, evidence)
        self._faults = None if faults is None else [n.name for n in faults_of(model, faults)]
        self._tests = None if tests is None else [n.name for n in candidates(model, [], tests)]
        self._at, self._single_fault, self._seed = at, single_fault, seed
        self._known: _Now | None = None
        self._world: World | None = None
        self.actions: tuple[Action, ...] = ()
        self._become(tuple(map(self._checked, actions)))
        if truth is not None:
            given = one_case("truth=", model, truth)
            self._world = World(
                model, self.evidence, given, self._now.faults, at, single_fault, seed
            )

    def _checked(self, action: Action) -> Action:
        if not isinstance(action, Action):
            raise AnticipError(f"Each action must be an Action, not {action!r:.80}.")
        node = self.model.nodes[action.node]
        if action.kind == "sense" and action.state is None:
            raise EvidenceError(f"Say what was seen: sense({node.name!r}, {node.states[-1]!r}).")
        if action.kind != "sense" and not (node.is_health or node.name in (self._faults or ())):
            raise ModelError(
                f"{node.name} is not a part, so it cannot be repaired. Give it the role 'fault' "
                "or 'cause', or name it in faults=.",
                node.name,
            )
        return action

    def _become(self, actions: tuple[Action, ...]) -> _Now:
        """Take on these actions, or raise and change nothing."""
        with self.model.lock:
            model = self.model
            for action in actions:
                self._checked(action)
            static, assumed = static_view(model, self._at, self._single_fault)
            past = aftermath(static, assumed, self.evidence, actions)
            question = Question(past.static, past.findings, assumed, seed=self._seed)
            values, faults = question.beliefs.values, faults_of(model, self._faults)
            chances = question.columns(faults).faulty(values)
            layout = Layout(model.nodes.values())
            self._known = _Now((model.revision, actions), past, question, layout, faults, chances)
        self.actions = actions
        return self._known

    @property
    def _now(self) -> _Now:
        known = self._known
        if known and known.key[0] == self.model.revision and known.key[1] is self.actions:
            return known
        return self._become(self.actions)

    def sense(self, node: str, state: Any = None) -> Self:
        """Record what a test or an inspection showed: any finding that `infer` takes."""
        found = self.model.nodes[node]
        if self._is_seen(found):
            raise EvidenceError(
                f"{node} is already known to be {self.findings[node]}. Undo that to change it."
            )
        if state is None and self._world:
            state = self._truth()[node]
        self._become((*self.actions, Action("sense", node, state)))
        return self

    def fix(self, part: str) -> Self:
        """Make a part healthy. What was seen downstream of it goes stale."""
        return self.do(Action("fix", part))

    def replace(self, part: str) -> Self:
        """As `fix`, at the cost of a new part."""
        return self.do(Action("replace", part))

    def do(self, action: Action) -> Self:
        """Take an action, such as one from `next_action`."""
        if isinstance(action, Action) and action.kind == "sense":
            return self.sense(action.node, action.state)
        self._become((*self.actions, action))
        return self

    def undo(self) -> Self:
        """Take back the last action, and its cost."""
        if not self.actions:
            raise AnticipError("There is no action to undo.")
        self._become(self.actions[:-1])
        return self

    def cost_of(self, action: Action) -> float:
        return Prices(self.model).of(self.model.nodes[action.node], action.kind)

    @property
    def log(self) -> pd.DataFrame:
        """A row for each action, with its cost and the running total."""
        prices, nodes = Prices(self.model), self.model.nodes
        rows = [(action.kind, action.node, action.state) for action in self.actions]
        steps = pd.RangeIndex(1, len(rows) + 1, name="step")
        frame = pd.DataFrame(rows, steps, ["action", "node", "outcome"], object)
        frame["cost"] = np.array([prices.of(nodes[node], kind) for kind, node, _ in rows], float)
        frame["total"] = frame.cost.cumsum()
        return frame

    @property
    def cost(self) -> float:
        """What the actions have cost so far."""
        prices, nodes = Prices(self.model), self.model.nodes
        return sum((prices.of(nodes[each.node], each.kind) for each in self.actions), 0.0)

    @property
    def beliefs(self) -> Beliefs:
        """The posterior of each node as it is now, after the repairs."""
        layout, found = self._now.layout, self._now.question.beliefs
        error = None if found.error is None else found.error[: layout.width]
        return Beliefs(layout, found.values[: layout.width], found.log_evidence, error)

    @property
    def findings(self) -> dict[str, Any]:
        """The findings that still hold."""
        now = self._now
        return {name: seen for name, seen in now.past.findings.items() if name in now.layout.nodes}

    @property
    def stale(self) -> dict[str, Any]:
        """The last finding on each node that a repair has overtaken, until it is sensed again."""
        past = self._now.past
        return {name: seen for name, seen in past.stale if name not in past.findings}

    @property
    def repaired(self) -> list[str]:
        return [action.node for action in self.actions if action.kind != "sense"]

    @property
    def ages(self) -> dict[str, float]:
        """The age of each part that has a lifetime. A repair sets its clock to 0."""
        time, repaired = self.model.now if self._at is None else self._at, self.repaired
        return {
            name: 0.0 if name in repaired else node.dynamics.age + time
            for name, node in self.model.nodes.items()
            if isinstance(node.dynamics, Lifetime)
        }

    def _truth(self) -> dict[str, str]:
        assert self._world is not None
        return self._world.after(self.repaired)

    @property
    def truth(self) -> dict[str, str] | None:
        """In a simulated job, the true state of each node now."""
        found = self._truth() if self._world else None
        return found and {name: found[name] for name in self.model.nodes}

    def _is_seen(self, node: Node) -> bool:
        seen = self._now.past.findings.get(node.name)
        return seen is not None and np.count_nonzero(likelihood(node, seen)) == 1

    def _is_wrong(self, name: str, finding: Any) -> bool:
        node = self.model.nodes[name]
        return finding is not None and not likelihood(node, finding)[node.axis.healthy]

    def _symptoms(self) -> list[str]:
        """The nodes, other than parts, that looked wrong before a repair upstream of them."""
        now = self._now
        parts = {node.name for node in now.faults}
        wrong = (
            n for n, seen in now.past.stale if n in now.layout.nodes and self._is_wrong(n, seen)
        )
        return [name for name in dict.fromkeys(wrong) if name not in parts]

    @property
    def solved(self) -> bool:
        """Whether every fault is ruled out, or else the symptoms that repairs made stale have all
        been seen to be gone, and no fault is likelier than not. A simulated job knows the truth.
        """
        now = self._now
        if self._world:
            truth = self._truth()
            return all(truth[node.name] == node.healthy for node in now.faults)
        findings, symptoms = now.past.findings, self._symptoms()
        are_gone = all(n in findings and not self._is_wrong(n, findings[n]) for n in symptoms)
        return bool(now.chances.max() <= (0.5 if symptoms and are_gone else 0))

    def recommend(self) -> Recommendation:
        """As `recommend`, after the actions so far."""
        with self.model.lock:
            now, repaired = self._now, self.repaired
            offered = candidates(self.model, now.faults, self._tests)
            static, assumed = static_view(self.model, self._at, self._single_fault)
            prior = Question(static, {}, assumed, seed=self._seed).prior()
            tests = [node for node in offered if node.name not in repaired]
            return Recommendation(now.question, prior, now.faults, tests, Prices(self.model))

    def next_action(
        self, policy: Policy = "look_ahead", *, horizon: float | None = None, punish: float = 2
    ) -> Action | None:
        """What a policy would do now, or None if the job is solved or no suspect is left.

        Every policy repairs a part once it is sure of the fault, and then checks the symptoms
        again. The repair is the cheaper one, or with a `horizon` the one that `plan_repair` picks.
        """
        one_of(policy, POLICIES)
        with self.model.lock:
            if self.solved:
                return None
            own, nodes = self._as_seen_by(policy), self.model.nodes
            now = own._now
            doubt = {n.name: p for n, p in zip(now.faults, now.chances, strict=True) if p > 0}
            sure = [name for name, chance in doubt.items() if chance >= CERTAIN]
            for name in sure:
                if len(upstream(nodes, [name]) & doubt.keys()) == 1:
                    return Action(self._remedy(nodes[name], horizon, punish), name)
            if sure:  # their causes come first
                causes = upstream(nodes, sure)
                doubt = {name: p for name, p in doubt.items() if name in causes and p < CERTAIN}
            elif unchecked := [name for name in self._symptoms() if name in self.stale]:
                return Action(
                    "sense", min(unchecked, key=lambda n: self.cost_of(Action("sense", n)))
                )
            return Action("sense", own._choose(policy, doubt)) if doubt else None

    def _as_seen_by(self, policy: Policy) -> Self:
        if policy != "network" and policy not in BLIND:
            return self
        own = copy.copy(self)
        own._known = None
        if policy == "network":
            own.model = ageless(self.model)
        else:
            parts = {node.name for node in self._now.faults}
            own.evidence = {name: seen for name, seen in self.evidence.items() if name in parts}
            own.actions = tuple(a for a in self.actions if a.node in parts or a.kind != "sense")
        return own

    def _remedy(self, part: Node, horizon: float | None, punish: float) -> Kind:
        fix, new = (self.cost_of(Action(kind, part.name)) for kind in ("fix", "replace"))
        if horizon is None or not isinstance(part.dynamics, Lifetime):
            return "fix" if fix < new else "replace"
        options = {"horizon": horizon, "punish": punish, "fix": fix, "replace": new}
        plan = plan_repair(self.model, part.name, at=self._at, **options)
        return "fix" if plan.action == "fix" else "replace"

    def _choose(self, policy: Policy, doubt: dict[str, float]) -> str:
        now, prices = self._now, Prices(self.model)
        suspects = [now.layout.nodes[name] for name in doubt]
        chances = np.array(list(doubt.values()))
        costs = np.array([prices.of(node) for node in suspects])
        if policy != "look_ahead":
            uniform = generator(self._seed).random(len(now.layout.nodes))
            uniform = uniform[[now.layout.numbers[name] for name in doubt]]
            return suspects[int(priorities(policy, chances, costs, uniform).argmax())].name
        offered = candidates(self.model, now.faults, self._tests)
        tests = [n for n in offered if n.name not in doubt and not self._is_seen(n)]
        found = Recommendation(now.question, now.question.beliefs, suspects, tests, prices)
        joint, columns = found.pairs.with_fault(), found.pairs.tests
        return [*doubt, *columns.names][
            next_observation(chances, costs, joint, columns, found.costs)
        ]

    def play(
        self, policy: Policy = "look_ahead", *, horizon: float | None = None, punish: float = 2
    ) -> Self:
        """A copy of this simulated job, which a policy has taken to its end."""
        if self._world is None:
            raise AnticipError(
                "play needs to know what each test would show. Give the Troubleshooter a truth=."
            )
        job = copy.copy(self)
        while action := job.next_action(policy, horizon=horizon, punish=punish):
            job.do(action)
        return job

    def _title(self) -> str:
        now, count = self._now, len(self.actions)
        top = int(now.chances.argmax())
        lead = f"The likeliest fault is {now.faults[top].name} ({now.chances[top]:.3g})."
        return (
            f"{count:,} action{'s' * (count != 1)}, costing {self.cost:,.6g}. "
            + ("No fault is left to find." if self.solved else lead)
            + ("" if self.beliefs.exact else " The figures are approximate.")
        )

    def __repr__(self) -> str:
        return f"<Troubleshooter: {self._title()}>"

    def _repr_html_(self) -> str:
        stale = ", ".join(name for name in self.stale if name not in self.repaired)
        return display.block(
            f"<p>{escape(self._title())}</p>",
            display.table(self.log),
            f"<p>Stale since a repair: {escape(stale)}.</p>" if stale else "",
        )
