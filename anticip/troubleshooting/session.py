"""`Troubleshooter`: sense, fix, replace and undo, with the running cost."""

import copy
from collections.abc import Iterable
from html import escape
from typing import Any, Self

import numpy as np
import pandas as pd

from anticip.circuit.swarm import generator
from anticip.errors import AnticipError, EvidenceError, amount
from anticip.inference.beliefs import Beliefs
from anticip.inference.evidence import Evidence, Not, describe, likelihood
from anticip.inference.one_case import one_case
from anticip.inference.static import check_question
from anticip.markup import shielded
from anticip.model import Lifetime, Model, Node
from anticip.temporal.look import checked_single
from anticip.troubleshooting import display
from anticip.troubleshooting.actions import Action
from anticip.troubleshooting.deciding import decide, estimate
from anticip.troubleshooting.policies import POLICIES, Policy, one_of
from anticip.troubleshooting.position import Job, Position
from anticip.troubleshooting.recommend import Recommendation
from anticip.troubleshooting.repair import PUNISH
from anticip.troubleshooting.rules import Chosen, faults_of, tests_of
from anticip.troubleshooting.world import World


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
        single_fault = checked_single(single_fault)
        if not isinstance(actions, Iterable):
            raise AnticipError(f"actions= must be a list of Actions, not {actions!r:.80}.")
        with model.lock:
            self.model, self.evidence = model, one_case("Troubleshooter", model, evidence)
            sought = None if faults is None else [node.name for node in faults_of(model, faults)]
            offered = None if tests is None else [node.name for node in tests_of(model, tests)]
            job = Job(model, self.evidence, sought, offered, at, single_fault, seed)
            self._position = Position(job, tuple(actions))
            self._world = None if truth is None else World(job, one_case("truth=", model, truth))

    @property
    def actions(self) -> tuple[Action, ...]:
        return self._position.actions

    def _become(self, actions: tuple[Action, ...]) -> Self:
        """Take on these actions, or raise and change nothing."""
        with self.model.lock:
            self._position = Position(self._position.job, actions)
        return self

    @property
    def _now(self) -> Position:
        if self._position.revision != self.model.revision:
            self._become(self.actions)
        return self._position

    def sense(self, node: str, state: Any = None) -> Self:
        """Record what a test or an inspection showed: any finding that `infer` takes.

        It adds to an earlier finding that left several of the node's states open.
        """
        if self._now.is_seen(Action("sense", node).node):
            raise EvidenceError(
                f"It is already known that {describe(node, self.findings[node])}. To change "
                "that, undo it or correct the evidence."
            )
        if state is None and (truth := self.truth):
            state = truth[node]
        if state is not None and node in self._now.findings:
            state = _both(self._now.nodes[node], self._now.findings[node], state)
        return self._become((*self.actions, Action("sense", node, state)))

    def fix(self, part: str) -> Self:
        """Make a part healthy. What was seen downstream of it goes stale."""
        return self.take(Action("fix", part))

    def replace(self, part: str) -> Self:
        """As `fix`, at the cost of a new part."""
        return self.take(Action("replace", part))

    def take(self, action: Action) -> Self:
        """Take an action, such as one from `next_action`."""
        if isinstance(action, Action) and action.kind == "sense":
            return self.sense(action.node, action.state)
        return self._become((*self.actions, action))

    def undo(self) -> Self:
        """Take back the last action, and its cost."""
        if not self.actions:
            raise AnticipError("There is no action to undo.")
        return self._become(self.actions[:-1])

    def cost_of(self, action: Action) -> float:
        if not isinstance(action, Action):
            raise AnticipError(f"cost_of takes an Action, not {action!r:.80}.")
        return self._now.cost_of(action)

    @property
    def cost(self) -> float:
        """What the actions have cost so far."""
        return sum(map(self.cost_of, self.actions), 0.0)

    @property
    def log(self) -> pd.DataFrame:
        """A row for each action, with its cost and the running total."""
        rows = [(action.kind, action.node, action.state) for action in self.actions]
        steps = pd.RangeIndex(1, len(rows) + 1, name="step")
        frame = pd.DataFrame(rows, steps, ["action", "node", "outcome"], object)
        frame["cost"] = np.array([self.cost_of(action) for action in self.actions], float)
        frame["total"] = frame.cost.cumsum()
        return frame

    @property
    def beliefs(self) -> Beliefs:
        """The posterior of each node as it is now, after the repairs."""
        return self._now.beliefs

    @property
    def findings(self) -> dict[str, Any]:
        """The findings that still hold."""
        return dict(self._now.findings)

    @property
    def stale(self) -> dict[str, Any]:
        """The last finding on each node that a repair has overtaken, until it is sensed again."""
        return self._now.stale

    @property
    def repaired(self) -> list[str]:
        return list(self._position.repaired)

    @property
    def ages(self) -> dict[str, float]:
        """The age of each part that has a lifetime. A repair sets its clock to 0."""
        now = self._now
        time = self.model.now if now.job.at is None else now.job.at
        return {
            name: 0.0 if name in now.repaired else node.dynamics.age + time
            for name, node in now.nodes.items()
            if isinstance(node.dynamics, Lifetime)
        }

    @property
    def truth(self) -> dict[str, str] | None:
        """In a simulated job, the true state of each node now."""
        return self._world.after(self._now) if self._world else None

    @property
    def solved(self) -> bool:
        """Whether every fault is ruled out, or else the symptoms that repairs made stale have all
        been seen to be gone, and no fault is likelier than not. A simulated job knows the truth.
        """
        if truth := self.truth:
            return all(truth[node.name] == node.healthy for node in self._now.faults)
        return self._now.is_solved

    def recommend(self) -> Recommendation:
        """As `recommend`, after the actions so far."""
        with self.model.lock:
            return self._now.recommend()

    def next_action(
        self, policy: Policy = "look_ahead", *, horizon: float | None = None, punish: float = PUNISH
    ) -> Action | None:
        """What a policy would do now, or None if the job is solved or no suspect is left.

        Every policy repairs a part once it is sure of the fault, and then checks the symptoms
        again. "look_ahead" also repairs on suspicion, where that is cheaper than to inspect. The
        repair is the cheaper one, or with a `horizon` the one that `plan_repair` picks.
        """
        one_of(policy, POLICIES)
        with self.model.lock:
            return None if self.solved else decide(self._now, policy, horizon, punish)

    def expected_cost(self) -> float:
        """What "look_ahead" expects still to pay, to find a fault and make the cheaper repair.

        It is an estimate, from a plan that takes one part to be at fault. It never uses the truth.
        """
        with self.model.lock:
            return 0.0 if self._now.is_solved else estimate(self._now)

    def play(
        self, policy: Policy = "look_ahead", *, horizon: float | None = None, punish: float = PUNISH
    ) -> Self:
        """A copy of this simulated job, which a policy has taken to its end."""
        if self._world is None:
            raise AnticipError(
                "play needs to know what each test would show. Give the Troubleshooter a truth=."
            )
        job = copy.copy(self)
        while action := job.next_action(policy, horizon=horizon, punish=punish):
            job.take(action)
        return job

    def _title(self) -> str:
        now, count = self._now, len(self.actions)
        top = int(now.chances.argmax())
        lead = f"The likeliest fault is {now.faults[top].name} ({now.chances[top]:.3g})."
        return (
            f"{amount(count, 'action')}, costing {self.cost:,.6g}. "
            + ("The job is done." if self.solved else lead)
            + ("" if now.question.beliefs.exact else " The figures are approximate.")
        )

    def __repr__(self) -> str:
        return f"<Troubleshooter: {self._title()}>"

    def _repr_html_(self) -> str:
        stale = ", ".join(name for name in self.stale if name not in self.repaired)
        return shielded(
            f"<p>{escape(self._title())}</p>",
            display.table(self.log),
            f"<p>Stale since a repair: {escape(stale)}.</p>" if stale else "",
        )


def _both(node: Node, earlier: object, later: object) -> object:
    """Two findings on a node as one."""
    own = likelihood(node, later)
    if not (weights := likelihood(node, earlier) * own).any():
        raise EvidenceError(
            f"It is already known that {describe(node.name, earlier)}, which rules that out. To "
            "change it, undo it or correct the evidence."
        )
    if isinstance(earlier, Not) and isinstance(later, Not):
        return Not(*(node.states[state] for state in np.flatnonzero(weights == 0)))
    return later if np.count_nonzero(own) == 1 else weights.tolist()
