"""The result of an experiment: what each policy cost in each run."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from anticip.circuit.factors import Floats
from anticip.errors import AnticipError, ModelError, listing
from anticip.markup import shielded
from anticip.model import Intensities, Lifetime, Model, Node
from anticip.model.curves import Curve, Exponential, as_curve, positive
from anticip.troubleshooting.policies import one_of
from anticip.troubleshooting.repair import lifetime_of
from anticip.troubleshooting.rules import Chosen, faults_of

PAPER_CURVE = Exponential(0.09)
_Item = TypeVar("_Item")
_MOST_COSTS = 2**25


@dataclass(frozen=True, repr=False, eq=False)
class Experiment:
    """Simulated costs. Every policy meets the same runs, so `compare` is sharper than `error`."""

    title: str
    settings: pd.Index
    policies: tuple[str, ...]
    costs: Floats
    """Axes: the setting, the policy, the run."""
    exact: bool = True
    """False if the policies acted on approximate beliefs or plans."""

    def _frame(self, values: Floats) -> pd.DataFrame:
        return pd.DataFrame(values, self.settings, pd.Index(self.policies, name="policy"))

    @cached_property
    def mean(self) -> pd.DataFrame:
        """The mean cost, with a row for each setting and a column for each policy."""
        return self._frame(self.costs.mean(axis=-1))

    @cached_property
    def error(self) -> pd.DataFrame:
        """Half the width of each mean's 95% confidence interval."""
        return self._frame(_half_width(self.costs))

    def compare(self, policy: str, baseline: str) -> pd.DataFrame:
        """The `ratio` of two policies' mean costs, and their `difference` with its 95% interval."""
        ours, theirs = (
            self.costs[:, self.policies.index(one_of(name, self.policies))]
            for name in (policy, baseline)
        )
        top, bottom = ours.mean(axis=-1), theirs.mean(axis=-1)
        with np.errstate(divide="ignore"):
            ratio = np.divide(top, bottom, np.ones(len(top)), where=top != bottom)
        gap, half = top - bottom, _half_width(ours - theirs)
        columns = {"ratio": ratio, "difference": gap, "low": gap - half, "high": gap + half}
        return pd.DataFrame(columns, self.settings)

    def to_pandas(self) -> pd.DataFrame:
        """A row for each setting and policy, with the `mean` and its 95% interval."""
        mean, error = self.mean.stack(), self.error.stack()
        return pd.DataFrame({"mean": mean, "low": mean - error, "high": mean + error})

    def _caption(self) -> str:
        return (
            f"{self.title}: the mean of {self.costs.shape[-1]:,} simulated runs, ± its 95% interval"
        )

    def _shown(self) -> pd.DataFrame:
        return self.mean.map("{:,.2f} ± ".format) + self.error.map("{:,.2f}".format)

    def __repr__(self) -> str:
        return f"{self._caption()}\n{self._shown().to_string()}"

    def _repr_html_(self) -> str:
        return shielded(f"<p>{escape(self._caption())}</p>", self._shown().to_html(border=0))


def _half_width(values: Floats) -> Floats:
    from scipy.special import stdtrit

    runs = values.shape[-1]
    return np.asarray(stdtrit(runs - 1, 0.975) * values.std(axis=-1, ddof=1) / runs**0.5)


def blank_costs(settings: int, policies: int, runs: object) -> Floats:
    most = _MOST_COSTS // (settings * policies)
    if not isinstance(runs, Integral) or not 2 <= int(runs) <= most:
        raise AnticipError(
            f"runs= must be a whole number, from 2 to {most:,} with so many settings and "
            f"policies; got {runs!r:.80}."
        )
    return np.zeros((settings, policies, int(runs)))


def _several(values: Any, keyword: str, check: Callable[[object], _Item]) -> list[_Item]:
    listed: Any = (
        values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )
    found = list(dict.fromkeys(map(check, listed)))
    if not found:
        raise AnticipError(f"{keyword} is empty. Give it at least one.")
    return found


def levels_of(values: float | Iterable[float], keyword: str, or_zero: bool = True) -> list[float]:
    return _several(values, keyword, lambda each: positive(each, keyword, or_zero=or_zero))


def policies_of(names: str | Iterable[str], known: Sequence[str]) -> list[str]:
    return _several(names, "policies=", lambda each: one_of(each, known))


def parts_of(model: Model, faults: Chosen) -> list[Node]:
    """The faults that fail by themselves, and so can be given a lifetime."""
    found = faults_of(model, faults)
    caused = [node.name for node in found if node.parents]
    if caused and (faults is not None or len(caused) == len(found)):
        raise ModelError(
            f"An experiment ages parts that have no parents, and {listing(caused)} "
            f"ha{'ve' if caused[1:] else 's'} some. Name their causes with faults=."
        )
    parts = [node for node in found if not node.parents]
    if lone := [node.name for node in parts if len(node.states) == 1]:
        raise ModelError(f"{lone[0]} has one state, so it cannot fail. Give it another.", lone[0])
    return parts


def life_of(node: Node, curve: Curve | None) -> Lifetime:
    """A part's own lifetime, else the paper's. A `curve` is that of a new part instead."""
    if curve is None and isinstance(node.dynamics, Lifetime | Intensities) and not node.drivers:
        return lifetime_of(node)
    return Lifetime(PAPER_CURVE if curve is None else as_curve(curve))
