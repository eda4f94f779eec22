"""The tab that lists what `check` finds."""

from typing import Any

import traitlets

from anticip.deployment.checks import KINDS, Problem, check
from anticip.model import Model
from anticip.ui.panel import command
from anticip.ui.scene import title_of
from anticip.ui.slow import Question, SlowPanel

MOST_ROWS = 300  # of each kind
# These remedies are clicks in the workbench, so Check.tsx words them.
_BY_CLICK = ("placeholder", "unbound", "undetected", "unused")


class Checker(SlowPanel[list[dict[str, Any]]]):
    """Shows the model's problems by kind. A click goes to where one is put right."""

    view = traitlets.Unicode("check").tag(sync=True)
    uses_findings = False

    def work(self, question: Question) -> list[dict[str, Any]]:
        model = question.model
        found = list(check(model)) if model.nodes else []
        kinds = ([each for each in found if each.kind == kind] for kind in KINDS)
        return [
            {
                "kind": problems[0].kind,
                "total": len(problems),
                "rows": [_row(model, each) for each in problems[:MOST_ROWS]],
            }
            for problems in kinds
            if problems
        ]

    @command
    def edit(self, name: str) -> None:
        self.session.select([name], reveal=True)
        self.session.bring_up("Inspector")

    @command
    def accept(self, name: str) -> None:
        """Take placeholder numbers for real ones."""
        self.session.model.update(name, placeholder=False)


def _row(model: Model, problem: Problem) -> dict[str, Any]:
    is_node = problem.kind not in ("signal", "unused", "skipped")
    node = model.nodes[problem.place] if is_node else None
    text = "" if problem.kind in _BY_CLICK else f"{problem.text} {problem.remedy}"
    if node and problem.kind == "undetected" and len(node.states) > 2:
        text = problem.text
    return {
        "node": node and node.name,
        "title": title_of(node) if node else problem.place,
        "text": text,
    }
