"""The sheet that reports what the tests detect and isolate, and draws the decision tree."""

from dataclasses import replace
from typing import Any, NamedTuple

import traitlets

from anticip.errors import AnticipError
from anticip.troubleshooting import testability as analysis
from anticip.troubleshooting.testability import percent, why_redundant
from anticip.troubleshooting.tree import SHOWN_TESTS, DecisionTree, decision_tree
from anticip.troubleshooting.tree_drawing import to_svg
from anticip.ui.exporting import download
from anticip.ui.panel import command, json_trait
from anticip.ui.session import Session
from anticip.ui.slow import Question, SlowPanel

MOST_ROWS, MOST_NAMES = 100, 30


class Choices(NamedTuple):
    page: str = "report"
    equal: bool = False
    """Whether all faults weigh the same."""
    given: bool = False
    """Whether the tree starts from the findings."""
    confirm: bool = False
    effects: bool = False
    """Whether effects count as tests. An FMEA without controls has no others."""


class Testability(SlowPanel[analysis.Testability | DecisionTree]):
    """Shows `testability` or `decision_tree`."""

    view = traitlets.Unicode("testability").tag(sync=True)
    choices = json_trait()
    uses_findings = False

    def __init__(self, session: Session) -> None:
        self._choices = Choices()
        self._unfolded: list[int] = []
        super().__init__(session)

    def options(self) -> Choices:
        return self._choices

    def refresh(self) -> None:
        has_effects = any(node.role == "effect" for node in self.session.moment.snapshot.nodes)
        self.show(choices={**self._choices._asdict(), "hasEffects": has_effects})
        super().refresh()

    def work(self, question: Question) -> analysis.Testability | DecisionTree:
        page, equal, given, confirm, effects = question.options
        options: dict[str, Any] = {"weights": "equal" if equal else None}
        if effects:
            nodes = question.model.nodes.values()
            options["tests"] = [node.name for node in nodes if node.role in ("test", "effect")]
        if page == "report":
            return analysis.testability(question.model, **options)
        if given:
            options |= {"evidence": question.evidence, "at": question.at}
        tree = decision_tree(question.model, confirm=confirm, **options)
        if given and (question.do or question.elsewhen):
            left_out = "Forced states, repairs and findings at other times are left out."
            return replace(tree, notes=(*tree.notes, left_out))
        return tree

    def present(self, found: analysis.Testability | DecisionTree | None) -> None:
        self._unfolded = []
        if isinstance(found, DecisionTree):
            self._show_tree(found)
        else:
            self.show(result=found and _report(found))

    def _show_tree(self, tree: DecisionTree) -> None:
        figures = {
            "Expected cost": f"{tree.expected_cost:.3g}",
            f"Test runs (depth {tree.depth:,})": f"{tree.expected_tests:.3g}",
            "Suspects at the end": f"{tree.expected_suspects:.3g}",
            "Fault is among them": percent(tree.accuracy),
        }
        svg = to_svg(tree.steps, SHOWN_TESTS, unfolded=self._unfolded, themed=True)
        self.show(result={"figures": [*figures.items()], "notes": tree.notes, "svg": svg})

    @command
    def choose(self, **changes: Any) -> None:
        self._choices = choices = self._choices._replace(**changes)
        self.uses_findings = choices.given and choices.page == "tree"

    @command
    def unfold(self, step: int) -> None:
        """Draw more of the tree, from a step on."""
        if isinstance(self.found, DecisionTree) and 0 <= step < len(self.found.steps):
            self._unfolded.append(step)
            self._show_tree(self.found)

    @command
    def reveal(self, names: list[str]) -> None:
        """Leave the sheet, for these nodes on the canvas."""
        self.session.bring_up("Network")
        self.session.select(names, reveal=True)

    @command
    def export(self, suffix: str) -> tuple[str, str, str]:
        if self.found is None:
            raise AnticipError("There is nothing to export yet.")
        what = "tree" if isinstance(self.found, DecisionTree) else "testability"
        name = f"{self.session.model.name or 'model'} {what}{suffix}"
        return download(name, self.found.to_bytes(suffix))


def _report(report: analysis.Testability) -> dict[str, Any]:
    """Each list is cut short, and comes with its whole length."""
    faults, tests = report.faults, report.tests
    nodes, weights, seen_by = (faults[key].to_dict() for key in ("node", "weight", "tests"))

    def row(labels: tuple[str, ...]) -> dict[str, Any]:
        return {
            "names": [(label, nodes[label]) for label in labels[:MOST_NAMES]],
            "nodes": [nodes[label] for label in labels],
            "figure": percent(sum(weights[label] for label in labels)),
            "remark": "Seen by " + "; ".join(seen) if (seen := seen_by[labels[0]]) else "",
        }

    spare = [
        {
            "names": [(name, name)],
            "nodes": [name],
            "figure": "can go" * each["removable"],
            "remark": why_redundant(each["faults"], each["same_as"]),
        }
        for name, each in tests[tests["redundant"]]
        .sort_values("removable", ascending=False, kind="stable")
        .head(MOST_ROWS)
        .iterrows()
    ]
    missed, groups, isolated = report.undetected, report.ambiguity_groups, report.isolation_coverage
    detected = report.detection_coverage
    return {
        "figures": [(name, percent(share)) for name, share in report.figures.items()],
        "shares": [detected * isolated, detected * (1 - isolated), 1 - detected],
        "notes": [
            f"{len(faults):,} faults and {len(tests):,} tests. One fault at a time, weighted by "
            f"{report.weighted_by}. Isolation is a share of what is detected.",
            *report.notes,
        ],
        "undetected": ([row((label,)) for label in missed[:MOST_ROWS]], len(missed)),
        "groups": ([row(group) for group in groups[:MOST_ROWS]], len(groups)),
        "redundant": (spare, len(report.redundant_tests)),
    }
