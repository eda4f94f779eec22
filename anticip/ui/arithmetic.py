"""The sheet that shows the arithmetic circuit."""

import contextlib

import traitlets

from anticip.errors import AnticipError, TooWide
from anticip.explanation.arithmetic import arithmetic_circuit
from anticip.ui.reasons import terms
from anticip.ui.slow import Question, SlowPanel

_FEW_NODES = 6


class Arithmetic(SlowPanel[dict[str, object]]):
    """The whole circuit; or the part for the selection, unless the model is tiny."""

    view = traitlets.Unicode("arithmetic").tag(sync=True)

    def options(self) -> list[str]:
        return list(self.session.selection)

    def work(self, question: Question) -> dict[str, object]:
        model = question.model
        if not model.nodes:
            raise AnticipError("Add some nodes, and their circuit is drawn here.")
        selected = [name for name in question.options if name in model.nodes]
        part = [*dict.fromkeys([*selected, *question.findings])]
        choices = [None, part] if part else [None]
        for nodes in choices[:: -1 if selected and len(model.nodes) > _FEW_NODES else 1]:
            with contextlib.suppress(TooWide):
                found = arithmetic_circuit(model, question.evidence, nodes=nodes, **terms(question))
                return {"svg": found.to_svg(), "whole": not nodes, "elsewhen": question.elsewhen}
        raise TooWide(
            "This circuit is too large to draw. Select a node with few ancestors, and keep few "
            "findings, to see their part of it."
        )
