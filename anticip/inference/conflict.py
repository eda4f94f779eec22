"""Naming the findings that make evidence impossible."""

from collections.abc import Callable

from anticip.errors import ImpossibleEvidence
from anticip.inference.evidence import Evidence, describe


def impossible(
    evidence: Evidence,
    is_impossible: Callable[[Evidence], bool],
    under: str = "",
    case: object = None,
) -> ImpossibleEvidence:
    """The error for impossible evidence, with a conflict from which no finding can be spared."""

    def needed(kept: list[str], doubtful: list[str], check: bool) -> list[str]:
        """Junker's QuickXplain: the part of `doubtful` that, with `kept`, is impossible."""
        if check and is_impossible({name: evidence[name] for name in kept}):
            return []
        if len(doubtful) <= 1:
            return doubtful
        first, second = doubtful[: len(doubtful) // 2], doubtful[len(doubtful) // 2 :]
        second = needed(kept + first, second, True)
        return needed(kept + second, first, bool(second)) + second

    conflict = {name: evidence[name] for name in needed([], list(evidence), False)}
    findings = ("; " if any(", " in name for name in conflict) else ", ").join(
        describe(*pair) for pair in conflict.items()
    )
    message = (
        f"These findings cannot hold together{under}: {findings}. Retract one of them."
        if len(conflict) > 1
        else f"This finding has probability zero{under}: {findings}. "
        "Retract it, or give that state some probability in the model."
    )
    return ImpossibleEvidence(
        message if case is None else f"Case {case!r}: {message}", conflict, case
    )
