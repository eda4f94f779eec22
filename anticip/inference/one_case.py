"""Reading the evidence of a verb that takes no table of cases."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from anticip.errors import EvidenceError
from anticip.inference.evidence import Evidence
from anticip.inference.layout import Layout
from anticip.model import Model

if TYPE_CHECKING:
    import pandas as pd


def one_case(verb: str, model: Model, evidence: "Evidence | pd.Series | None") -> Evidence:
    """The findings of one case, without those that are empty."""
    nodes = model.nodes
    if isinstance(evidence, Mapping | None):
        pairs = (evidence or {}).items()
        return {nodes[name].name: seen for name, seen in pairs if seen is not None}

    import pandas as pd

    from anticip.inference.cases import Cases

    if isinstance(evidence, pd.Series):
        return Cases(Layout(nodes.values()), evidence.to_frame().T).findings(0)
    given = "a table" if isinstance(evidence, pd.DataFrame) else f"{evidence!r:.80}"
    raise EvidenceError(f"{verb} takes one case, not {given}. Pass its findings as a dict.")
