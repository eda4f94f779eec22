"""The panel that explains one belief: that in the selected node, or else in the top fault."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import traitlets

from anticip.errors import AnticipError, ImpossibleEvidence, ModelError
from anticip.explanation.question import Question as Case
from anticip.explanation.tuning import Tuning, tune
from anticip.inference.choices import Target
from anticip.ui import reasons
from anticip.ui.marks import Mark
from anticip.ui.panel import command, json_trait
from anticip.ui.session import Session
from anticip.ui.slow import Question, SlowPanel


class Options(NamedTuple):
    name: str | None = None
    state: str | None = None
    """None is any state but the healthy one."""
    wanted: float | None = None
    separation: bool = False


class Reasons(NamedTuple):
    shown: dict[str, Any]
    target: Target | None = None
    tuning: Tuning | None = None
    marks: tuple[Mark, ...] = ()


class Why(SlowPanel[Reasons]):
    view = traitlets.Unicode("why").tag(sync=True)
    choices = json_trait()

    def __init__(self, session: Session) -> None:
        self._options = Options()
        self._selection: list[str] = []
        self._of_case: tuple[object, dict[str, Any]] = None, {}
        super().__init__(session)

    def options(self) -> Options:
        if (selection := list(self.session.selection)) != self._selection:
            self._selection = selection
            name = selection[0] if len(selection) == 1 else None
            if name != self._options.name:
                self._options = Options(name, separation=self._options.separation)
        return self._options

    def refresh(self) -> None:
        super().refresh()
        self.show(choices=self._options._asdict())

    def work(self, question: Question) -> Reasons:
        model, options = question.model, question.options
        key = model.revision, question.findings, question.at, question.single_fault
        if key != self._of_case[0]:  # these two are the same for every target
            self._of_case = key, reasons.of_case(question)
        shown = {**self._of_case[1], "elsewhen": question.elsewhen}
        try:
            target = self._target(question)
            if target is None:
                return Reasons(shown)
            shown |= reasons.of_target(question, target, options.state)
        except ImpossibleEvidence:
            if not isinstance(shown["conflict"], dict):
                raise
            return Reasons(shown)
        tuning, aim = None, (target.node.name, target.finding)
        if options.wanted is not None and options.name == target.node.name:
            terms = reasons.terms(question)
            tuning = tune(model, question.evidence, target=aim, to=options.wanted, **terms)
            shown["tuning"] = reasons.of_tuning(question, tuning)
        marks = reasons.separation(question, target) if options.separation else ()
        return Reasons(shown, target, tuning, marks)

    def _target(self, question: Question) -> Target | None:
        """A node whose state is known needs no explaining, so the top fault stands in for it."""
        nodes, (name, state, *_) = question.model.nodes, question.options
        finding = question.findings.get(name)
        if name in nodes and not (finding and finding.kind in ("is", "do")):
            return Target.of(nodes, (name, state) if state in nodes[name].states else name)
        if not any(node.is_health for node in nodes.values()):
            return None
        terms = reasons.terms(question)
        return Case("explain", question.model, question.evidence, **terms).target(None)

    def present(self, found: Reasons | None) -> None:
        self.show(result=found and found.shown)
        self.mark(*found.marks if found else ())

    def _keep_target(self, **changes: Any) -> None:
        """Go on explaining the same node, even if it stops being the top fault."""
        options = self.options()
        if self.found and self.found.target and self.found.target.node.name != options.name:
            options = Options(self.found.target.node.name, separation=options.separation)
        self._options = options._replace(**changes)

    @command
    def choose_state(self, state: str | None) -> None:
        self._keep_target(state=state or None, wanted=None)

    @command
    def show_separation(self, shown: bool) -> None:
        self._options = self._options._replace(separation=shown)

    @command
    def bring_to(self, text: str) -> None:
        """Look for the changes that give this belief, in per cent."""
        try:
            number = text.strip().removesuffix("%").replace(",", ".")
            wanted = float(number) / 100 if number else None
        except ValueError:
            wanted = -1
        if wanted is not None and not 0 <= wanted <= 1:
            raise AnticipError(f"Type a belief from 0 to 100 per cent, not {text!r}.")
        self._keep_target(wanted=wanted)

    @command
    def apply(self, rank: int) -> None:
        if not (self.found and self.found.tuning) or self._asked is not self._answered:
            raise ModelError("Those changes are out of date. Choose one of the new ones.")
        self.found.tuning.apply(rank, self.session.model)

    @command
    def show_node(self, name: str) -> None:
        self.session.select([name], reveal=True)

    @command
    def show_parameter(
        self, name: str, given: Mapping[str, str] | str | None = None, state: str | None = None
    ) -> None:
        # That selects the parameter's node, but the user will come back for the same belief.
        with self.session.lock:
            self._keep_target()
            options = self._options
            super().show_parameter(name, given, state)
            self._selection, self._options = [name], options
