"""The panel that explains the beliefs."""

import traitlets

from anticip.ui.slow import Question, SlowPanel


class Why(SlowPanel[object]):
    view = traitlets.Unicode("why").tag(sync=True)

    def work(self, question: Question) -> object:
        return len(question.evidence)
