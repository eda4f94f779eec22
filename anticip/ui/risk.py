"""The panel that ranks faults by probability times severity."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import traitlets

from anticip.model import Node
from anticip.troubleshooting.risk import ranking
from anticip.ui.panel import Panel, command, json_trait
from anticip.ui.readings import approximation, suspects
from anticip.ui.session import Session
from anticip.ui.wording import rise

MOST_ROWS = 100


def has_severities(nodes: Iterable[Node]) -> bool:
    return any(node.role == "fault" and node.severity is not None for node in nodes)


class Risk(Panel):
    """Shows `rank_risk` for the present findings."""

    view = traitlets.Unicode("risk").tag(sync=True)
    table = json_trait()

    def __init__(self, session: Session) -> None:
        self._order, self._causes = "risk", False
        self._ranked: tuple[object, ...] = (None, None)
        super().__init__(session)

    def refresh(self) -> None:
        session = self.session
        ranked = session.answer, session.moment
        is_new = any(a is not b for a, b in zip(ranked, self._ranked, strict=True))
        if is_new and not session.is_solving:
            self._ranked = ranked
            self.show(table=self._table())

    def _table(self) -> dict[str, Any]:
        answer, nodes = self.session.answer, self.session.moment.snapshot.nodes
        table = {"order": self._order, "causes": self._causes, "rows": [], "total": 0}
        if not (answer and answer.beliefs and answer.prior and has_severities(nodes)):
            return table
        # The nodes are the present ones: a new severity needs no new answer.
        frame = ranking(nodes, answer.prior, answer.beliefs, causes=self._causes)
        first = frame.sort_values(self._order, ascending=False, kind="stable").head(MOST_ROWS)
        solved, present = answer.by_node(), self.session.model.nodes
        shown = [(present[name], *solved[name][1:]) for name in first.index]
        bars = {bar.key: bar for bar in suspects(shown, MOST_ROWS)}
        figures = (
            first[["severity", "risk", "rpn", "ratio"]].fillna({"ratio": 1}).itertuples(name=None)
        )
        rows = [
            (bars[name], *(None if pd.isna(each) else float(each) for each in row), rise(ratio))
            for name, *row, ratio in figures
        ]
        return table | {
            "rows": rows,
            "total": len(frame),
            "placeholders": first.index[first.placeholder].tolist(),
            "findings": len(answer.moment.findings),
            "approximate": approximation(answer),
        }

    @command
    def rank(self, order: str, causes: bool) -> None:
        """Sort by a column of `rank_risk`, with or without the causes."""
        self._order, self._causes, self._ranked = order, causes, (None, None)

    @command
    def reveal(self, name: str) -> None:
        self.session.select([name], reveal=True)
