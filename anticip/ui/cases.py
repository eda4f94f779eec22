"""The panel of past cases."""

import traitlets

from anticip.ui.slow import Question, SlowPanel


class Cases(SlowPanel[object]):
    view = traitlets.Unicode("cases").tag(sync=True)

    def work(self, question: Question) -> object:
        return len(question.evidence)
