"""The exercises of the course: `check` marks an answer, and `progress` lists a lesson's marks."""

from anticip.course.checking import Feedback, Progress, check, progress

__all__ = ["Feedback", "Progress", "check", "progress"]
