"""`recommend`: the likeliest faults, and what to test next."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from anticip.circuit.factors import Floats
from anticip.circuit.swarm import generator
from anticip.errors import UnknownName, suggestion
from anticip.inference.beliefs import Beliefs
from anticip.inference.evidence import Evidence
from anticip.inference.one_case import one_case
from anticip.inference.static import Method, check_question
from anticip.markup import shielded
from anticip.model import Model
from anticip.temporal.look import static_view
from anticip.troubleshooting import display
from anticip.troubleshooting.menu import Menu, menu_of
from anticip.troubleshooting.pairs import pairs
from anticip.troubleshooting.question import Question
from anticip.troubleshooting.rules import Chosen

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
    samples: int = 4096,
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
    generator(seed)
    with model.lock:
        findings = one_case("recommend", model, evidence)
        menu = menu_of(model, faults, tests)
        static, assumed = static_view(model, at, single_fault)
        question = Question(static, findings, assumed, do, method, seed, samples)
        return Recommendation(question, question.prior(), menu)


class Recommendation:
    """`faults` and `tests` are ranked tables. `exact` is False if any figure is approximate."""

    def __init__(
        self, question: Question, prior: Beliefs, menu: Menu, repaired: Sequence[str] = ()
    ) -> None:
        self._values, self._prior, self._menu = question.beliefs.values, prior.values, menu
        self._pairs = pairs(question, menu.faults, menu.tests)
        self._is_open = menu.tests.sums(np.sign(question.case[menu.tests.places])) > 1
        if repaired:
            self._is_open &= ~menu.index.isin(repaired)
        self.exact = self._pairs.exact and prior.exact

    @cached_property
    def _chances(self) -> Floats:
        return self._menu.faults.faulty(self._values)

    def _ranked(
        self, columns: dict[str, Any], index: pd.Index, order: NDArray[np.intp]
    ) -> pd.DataFrame:
        ranked = {name: column.take(order) for name, column in columns.items()}
        frame = display.frame(ranked, index.take(order))
        frame.attrs["exact"] = self.exact
        return frame

    @cached_property
    def faults(self) -> pd.DataFrame:
        """The likeliest first. `probability` is P(not healthy), and `ratio` is that over its
        `prior`, or 1 where both are 0. `state` is the likeliest way in which it has failed.
        """
        faults, now, before = (
            self._menu.faults,
            self._chances,
            self._menu.faults.faulty(self._prior),
        )
        weights = np.where(faults.unhealthy, self._values[faults.places], -1)
        likeliest = np.lexsort((-weights, faults.owners))[faults.starts] - faults.starts
        states = [node.states[at] for node, at in zip(faults.nodes, likeliest, strict=True)]
        with np.errstate(divide="ignore", over="ignore"):
            ratio = np.divide(now, before, np.ones(len(now)), where=now != before)
        columns = {"probability": now, "prior": before, "ratio": ratio}
        order = np.argsort(-now, kind="stable")
        index = pd.Index(faults.names, name="node")
        return self._ranked({**columns, "state": pd.Index(states).array}, index, order)

    @cached_property
    def tests(self) -> pd.DataFrame:
        """The best first. `information` is in bits, and `value` is that over the `cost`: infinite
        for a free test that tells something. `assumed` marks a cost that the model doesn't give.
        """
        menu, bits = self._menu, self._pairs.information()
        with np.errstate(divide="ignore", over="ignore"):
            value = np.divide(bits, menu.costs, np.zeros(len(bits)), where=bits > 0)
        columns = {"kind": menu.kinds, "information": bits, "cost": menu.costs, "value": value}
        order = np.lexsort((-bits, -value))
        columns["assumed"] = menu.assumed
        return self._ranked(columns, menu.index, order[self._is_open[order]])

    @property
    def best(self) -> str | None:
        """The first of `tests`, or None if no test would tell anything."""
        return next((str(name) for name in self.tests.index[self.tests.information > 0]), None)

    def after(self, test: str) -> pd.DataFrame:
        """P(not healthy) of each fault, the likeliest now first, after each possible outcome."""
        faults, tests = self._pairs.faults, self._pairs.tests
        if not isinstance(test, str) or test not in self.tests.index:
            raise UnknownName(
                f"{test!r} is not among the tests and inspections that are left."
                + (suggestion(test, self.tests.index) or " See .tests.")
            )
        index = tests.names.index(test)
        span = tests.span(index)
        whole = faults.sums(self._pairs.joint[:, span], 0)
        unchanged = self._chances[:, None].repeat(whole.shape[1], axis=1)
        shares = np.divide(self._pairs.with_fault(span), whole, unchanged, where=whole > 0)
        states = pd.Index(tests.nodes[index].states, name="state")
        frame = pd.DataFrame(shares, pd.Index(faults.names, name="node"), states)
        frame = frame.take(np.argsort(-self._chances, kind="stable"))
        frame = frame.take(np.flatnonzero(self._values[tests.places[span]]), axis=1)
        frame.attrs["exact"] = self.exact
        return frame

    def outcomes(self, test: str) -> pd.DataFrame:
        """What each possible outcome would conclude.

        A row has its `probability`, the `suspect` that would then lead, and that fault's
        probability, `suspicion`. The suspect is None where every fault would be ruled out.
        """
        after, tests = self.after(test), self._pairs.tests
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
        return shielded(
            f"<p>{escape(self._title())}</p>",
            display.table(self.faults.head(_SHOWN), len(self.faults), bar="probability"),
            display.table(tests, len(self.tests), bar="value"),
            "<p>Costs that the model doesn't give are stand-ins.</p>" if assumed else "",
        )
