"""The sheet that shows the arithmetic circuit."""

import traitlets

from anticip.ui.slow import Question, SlowPanel


class Arithmetic(SlowPanel[object]):
    view = traitlets.Unicode("arithmetic").tag(sync=True)

    def work(self, question: Question) -> object:
        return len(question.evidence)
