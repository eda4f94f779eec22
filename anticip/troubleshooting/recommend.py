"""`recommend`: the likeliest faults, and what to test next."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from html import escape

import numpy as np
import pandas as pd

from anticip.circuit.factors import Floats
from anticip.errors import UnknownName, suggestion
from anticip.inference.beliefs import Beliefs
from anticip.inference.evidence import Evidence
from anticip.inference.static import Method, check_question
from anticip.model import Model, Node
from anticip.temporal.look import static_view
from anticip.troubleshooting import display
from anticip.troubleshooting.pairs import pairs
from anticip.troubleshooting.question import Question, one_case
from anticip.troubleshooting.rules import Chosen, Prices, faults_of, is_assumed, tests_of

_SHOWN = 8


def recommend(
    model: Model,
    evidence: "Evidence | pd.Series | None" = None,
    *,
    faults: Chosen = None,
    tests: Chosen = None,
    at: float | None = None,
    do: Evidence | None = None,
    single_fault: bool | Iterable[str] = False,
    method: Method = "auto",
    seed: int = 0,
) -> "Recommendation":
    """Rank the faults by probability, and the tests and inspections by information for their cost.

    A test's information is the sum, over the faults, of its mutual information with each, given
    the evidence: by how many bits their entropies are expected to fall.

    `faults` are the nodes to find out about, by default every cause and fault. `tests` are the
    nodes that can be observed, by default every test and every health node. Those whose state
    has been given are left out. The other keywords are as in `infer`.
    """
    check_question("recommend", model, method)
    with model.lock:
        findings = one_case("recommend", model, evidence)
        sought, prices = faults_of(model, faults), Prices(model)
        offered = candidates(model, sought, tests)
        static, assumed = static_view(model, at, single_fault)
        question = Question(static, findings, assumed, do, method, seed)
        return Recommendation(question, question.prior(), sought, offered, prices)


def candidates(model: Model, faults: Sequence[Node], tests: Chosen) -> list[Node]:
    """What can be sensed: the chosen nodes, by default the tests, health nodes and faults."""
    if tests is not None:
        return tests_of(model, tests)
    sought = {node.name for node in faults}
    return [n for n in model.nodes.values() if n.role == "test" or n.is_health or n.name in sought]


class Recommendation:
    """`faults` and `tests` are ranked tables. `exact` is False if any figure is approximate."""

    def __init__(
        self,
        question: Question,
        prior: Beliefs,
        faults: Sequence[Node],
        tests: Sequence[Node],
        prices: Prices,
    ) -> None:
        self._values = question.beliefs.values
        given = question.columns(tests)
        is_open = given.sums((question.case[given.places] > 0) * 1.0) > 1
        tests = [node for node, kept in zip(tests, is_open.tolist(), strict=True) if kept]
        self.pairs = pairs(question, question.columns(faults), question.columns(tests))
        self.costs = np.array([prices.of(node) for node in tests])
        self.probabilities = self.pairs.faults.faulty(self._values)
        self._priors = self.pairs.faults.faulty(prior.values)
        self.exact = self.pairs.exact and prior.exact

    def _ranked(self, columns: dict[str, object], names: list[str], order: Floats) -> pd.DataFrame:
        index = pd.Index([names[each] for each in order.tolist()], object, name="node")
        frame = pd.DataFrame({key: each[order] for key, each in columns.items()}, index, copy=False)
        frame.attrs["exact"] = self.exact
        return frame

    @cached_property
    def faults(self) -> pd.DataFrame:
        """The likeliest first. `probability` is P(not healthy), and `ratio` is that over its
        `prior`, or 1 where both are 0. `state` is the likeliest way in which it has failed.
        """
        faults, now, before = self.pairs.faults, self.probabilities, self._priors
        weights = np.where(faults.unhealthy, self._values[faults.places], -1)
        likeliest = np.lexsort((-weights, faults.owners))[faults.starts] - faults.starts
        states = [node.states[at] for node, at in zip(faults.nodes, likeliest, strict=True)]
        with np.errstate(divide="ignore", over="ignore"):
            ratio = np.divide(now, before, np.ones(len(now)), where=now != before)
        columns = {"probability": now, "prior": before, "ratio": ratio}
        order = np.argsort(-now, kind="stable")
        return self._ranked({**columns, "state": np.array(states, object)}, faults.names, order)

    @cached_property
    def tests(self) -> pd.DataFrame:
        """The best first. `information` is in bits, and `value` is that over the `cost`: infinite
        for a free test that tells something. `assumed` marks a cost that the model doesn't give.
        """
        tests, bits = self.pairs.tests, self.pairs.information()
        with np.errstate(divide="ignore", over="ignore"):
            value = np.divide(bits, self.costs, np.zeros(len(bits)), where=bits > 0)
        sought = set(self.pairs.faults.names)
        kinds = ["inspection" if n.is_health or n.name in sought else "test" for n in tests.nodes]
        columns = {
            "kind": np.array(kinds, object),
            "information": bits,
            "cost": self.costs,
            "value": value,
            "assumed": np.array([is_assumed(node) for node in tests.nodes], bool),
        }
        return self._ranked(columns, tests.names, np.lexsort((-bits, -value)))

    @property
    def best(self) -> str | None:
        """The first of `tests`, or None if no test would tell anything."""
        return next((str(name) for name in self.tests.index[self.tests.information > 0]), None)

    def after(self, test: str) -> pd.DataFrame:
        """P(not healthy) of each fault, the likeliest now first, after each possible outcome."""
        faults, tests = self.pairs.faults, self.pairs.tests
        if test not in tests.names:
            raise UnknownName(
                f"{test!r} is not among the tests and inspections that are left."
                + (suggestion(test, tests.names) or " See .tests.")
            )
        index = tests.names.index(test)
        span = tests.span(index)
        whole = faults.sums(self.pairs.joint[:, span], 0)
        unchanged = self.probabilities[:, None].repeat(whole.shape[1], axis=1)
        shares = np.divide(self.pairs.with_fault(span), whole, unchanged, where=whole > 0)
        states = pd.Index(tests.nodes[index].states, name="state")
        frame = pd.DataFrame(shares, pd.Index(faults.names, name="node"), states)
        frame = frame.iloc[np.argsort(-self.probabilities, kind="stable")]
        frame.attrs["exact"] = self.exact
        return frame.loc[:, self._values[tests.places[span]] > 0]

    def outcomes(self, test: str) -> pd.DataFrame:
        """What each possible outcome would conclude.

        A row has its `probability`, the `suspect` that would then lead, and that fault's
        probability, `suspicion`. The suspect is None where every fault would be ruled out.
        """
        after, tests = self.after(test), self.pairs.tests
        chances = self._values[tests.places[tests.span(tests.names.index(test))]]
        shares = after.to_numpy()
        top = shares.max(axis=0)
        suspects = np.where(top > 0, after.index.to_numpy(object)[shares.argmax(axis=0)], None)
        frame = pd.DataFrame({"probability": chances[chances > 0]}, after.columns)
        frame["suspect"], frame["suspicion"] = pd.Series(suspects, frame.index, object), top
        frame.attrs["exact"] = self.exact
        return frame

    def _title(self) -> str:
        name, top = self.faults.index[0], self.faults.probability.iloc[0]
        lead = f"The likeliest fault is {name} ({top:.3g})" if top else "Every fault is ruled out"
        step = "No test would tell more" if self.best is None else f"Observe {self.best} next"
        return f"{lead}. {step}.{'' if self.exact else ' The figures are approximate.'}"

    def __repr__(self) -> str:
        return f"<Recommendation: {self._title()}>"

    def _conclusion(self, test: str) -> str:
        return "; ".join(
            f"{state} ({chance:.0%}): "
            + ("no fault" if suspect is None else f"{suspect} {suspicion:.0%}")
            for state, chance, suspect, suspicion in self.outcomes(test).itertuples()
        )

    def _repr_html_(self) -> str:
        tests = self.tests.head(_SHOWN).drop(columns="assumed")
        tests["would conclude"] = [self._conclusion(name) for name in tests.index]
        assumed = self.tests.assumed.head(_SHOWN).any()
        return display.block(
            f"<p>{escape(self._title())}</p>",
            display.table(self.faults.head(_SHOWN), len(self.faults), bar="probability"),
            display.table(tests, len(self.tests), bar="value"),
            "<p>Costs that the model doesn't give are stand-ins.</p>" if assumed else "",
        )
