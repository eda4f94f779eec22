"""Text, such as a flight mode, as a number, so that the evaluator has one kind of signal."""

import hashlib
import math
import unicodedata
from functools import lru_cache

# Model-labelled.
_MEANINGS = {
    **dict.fromkeys(["true", "yes", "on", "wahr", "vrai", "verdadero"], 1.0),
    **dict.fromkeys(["false", "no", "off", "falsch", "faux", "falso"], 0.0),
    **dict.fromkeys(["", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "<na>", "null"], math.nan),
}


def meaning(text: str) -> float | None:
    """The number that a word such as "on" or "N/A" stands for, or that the text spells."""
    try:
        if text.strip()[:2].lower() == "0x":
            return float(int(text[:20], 16))
        return float(text.replace("_", "?"))
    except ValueError:
        return _MEANINGS.get(text.strip().casefold())


def is_code(number: float) -> bool:
    return bool(2**52 <= number < 2**53)


@lru_cache(maxsize=4096)
def code(text: str) -> float:
    """A number that is the same for two texts if they differ by case, spaces or a full stop."""
    if (number := meaning(text)) is not None:
        return number
    folded = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")
    digest = hashlib.blake2b(folded.encode(errors="replace"), digest_size=7).digest()
    return float(2**52 + (int.from_bytes(digest) >> 4))
