"""The moments that undo and redo go to."""

from dataclasses import dataclass

from anticip.ui.moment import Moment

UNDO_STEPS = 200


@dataclass(frozen=True)
class History:
    """The nearest moment of each side is its last. `gesture` is that of the last step."""

    past: tuple[Moment, ...] = ()
    future: tuple[Moment, ...] = ()
    gesture: object = None

    def after(self, before: Moment, gesture: object) -> "History":
        """With one more step, which left `before`. Steps in a row with one gesture are one."""
        goes_on = gesture is not None and gesture == self.gesture
        return History(self.past if goes_on else (*self.past, before)[-UNDO_STEPS:], (), gesture)

    def back(self, present: Moment) -> tuple[Moment, "History"]:
        return self.past[-1], History(self.past[:-1], (*self.future, present))

    def forth(self, present: Moment) -> tuple[Moment, "History"]:
        return self.future[-1], History((*self.past, present), self.future[:-1])
