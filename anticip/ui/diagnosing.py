"""The panel that says what to test or repair next."""

import traitlets

from anticip.ui.slow import Question, SlowPanel


class Diagnose(SlowPanel[object]):
    view = traitlets.Unicode("diagnosing").tag(sync=True)

    def work(self, question: Question) -> object:
        return len(question.evidence)
