"""The panel that shows a model's import report."""

from collections.abc import Sequence

import traitlets

from anticip.model import Report
from anticip.model.merging import merge_nodes
from anticip.ui.panel import Panel, command, json_trait


class Remarks(Panel):
    """Lists what an importer assumed and left out. A click goes to the nodes concerned."""

    view = traitlets.Unicode("report").tag(sync=True)
    report = json_trait()
    _shown: Report | None = None

    def refresh(self) -> None:
        if self.session.model.report is not self._shown:
            self._shown = self.session.model.report
            self.show(report=self._shown)

    @command
    def merge(self, names: Sequence[str]) -> None:
        """Carry out a suggestion: the other nodes are merged into the first."""
        with self.session.step():
            self.session.select([merge_nodes(self.session.model, names).name], reveal=True)

    @command
    def reveal(self, names: Sequence[str]) -> None:
        nodes = self.session.model.nodes
        present = [name for name in names if name in nodes]
        self.session.select(present or names, reveal=True)
