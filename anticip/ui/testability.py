"""The sheet that reports what the tests detect and isolate."""

import traitlets

from anticip.ui.slow import Question, SlowPanel


class Testability(SlowPanel[object]):
    view = traitlets.Unicode("testability").tag(sync=True)

    def work(self, question: Question) -> object:
        return len(question.evidence)
