"""The unit that a title or a cell gives a rate or a time: "FIT", "%/1000 h", "kh", "1/a"."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from anticip.tables import Cell, fold

HOURS = {"second": 1 / 3600, "minute": 1 / 60, "hour": 1, "day": 24, "week": 168}
HOURS |= {"month": 730, "year": 8760}

# Model-labelled.
_TIMES = {
    "second": r"secs?|seconde?s?|sekunden?|segundos?|秒",
    "minute": r"mins?|minutes?|minuten|minutos?|分钟",
    "hour": r"[km]?(?:h|hrs?|hours?)|fh|heures?|std|(?:betriebs)?stunden?|horas?|fits?|fpmh|小时",
    "day": r"days?|daily|jours?|tagen?|tage?|dias?|天",
    "week": r"wks?|weeks?|weekly|semaines?|wochen?|semanas?|周",
    "month": r"mos?|mths?|months?|monthly|mois|monaten?|monate?|mes|meses|月",
    "year": r"yrs?|years?|yearly|annum|annual(?:i[sz]ed)?|afr|"
    r"ans|an(?! \w)|annees?|jahre?n?|anos?|年",
}
_USES = {
    "cycle": r"[km]?cycles?|zyklus|zyklen|ciclos?",
    "km": r"km|kilomet(?:re|er)s?",
    "mile": r"miles?",
    "demand": r"demands?",
    "operation": r"operations?|ops",
    "flight": r"flights?",
}
_SPELLINGS = [
    {unit: re.compile(rf"(?<![a-z])(?:{spelt})(?![a-z])") for unit, spelt in each.items()}
    for each in (_TIMES, _USES)
]
_LETTERS = {"s": "second", "d": "day", "j": "day", "w": "week", "a": "year", "y": "year"}
_LETTER = re.compile(r"(?:^|[(\[/_]|\d |per |in )\s*([sdjway])(?:\^?-1)?\s*(?:$|[)\]])")
_SUPERSCRIPT = re.compile("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_POWER = re.compile(
    r"(?<![\d.])(?:10\s?(?:\^|\*\*)\s?[-+]?|10-(?=[2-9]|1[0-2])|10(?=[369]\b)|10?e[-+]?"
    r"|(?<![a-wyz])e[-+]?)(\d{1,2})(?!\d)"
)
_NAMED = {
    1e9: re.compile(r"billion|milliard|十亿"),
    1e6: re.compile(r"million|millon|milh|\bmio\b|\bppm\b|百万|(?<![a-z])m ?(?:h|hrs?|hours?)\b"),
    1e4: re.compile(r"万"),
    1e3: re.compile(r"thousand|tausend|\btsd\b|millier|千|(?<![a-z])k(?:h|hrs?|hours?|cycles?)?\b"),
}
_COUNT = re.compile(
    r"(?:\bper|\bpro|\bpar|\bpor|(?<!\d\d)/|每)\s*(\d+(?:[, .']\d{3})*)(?![\d/])"
    r"|(?<![\d.,-])(1(?:0{0,2}(?:[, .']?000)+|00?(?= ?(?:k?h|y|k\b|mill))))(?!\d)"
)
_PERCENT = re.compile(r"(?<!\d)(?<!\d )(?:%|percent)")
_JOINING = re.compile(r"per(?:cent)?|pro|par|por|in|failures?|[次每]|(?<![a-z])[a-z](?![a-z])")
_LONGEST = 32


class Unit(NamedTuple):
    """`multiple` of the unit `name`, as in "1000 h". Either may be unsaid."""

    name: str | None
    multiple: float | None
    percent: bool


@lru_cache(maxsize=1024)
def unit_of(text: str) -> Unit:
    """The first unit in the text. A lone letter counts only in lower case and set apart."""
    text = _SUPERSCRIPT.sub(lambda found: "^" + found[0], text[:300])
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    folded, letter = fold(text), _LETTER.search(text)
    times, uses = (
        [(found.start(), unit) for unit, spelt in each.items() if (found := spelt.search(folded))]
        for each in _SPELLINGS
    )
    if letter:
        times.append((letter.start(1), _LETTERS[letter[1]]))
    times = [each for each in times if each[1] != "minute"] or times  # as in "MTBF min (h)"
    name = min(times or uses, default=(0, None))[1]
    return Unit(name, _multiple(folded), bool(_PERCENT.search(folded)))


def _multiple(text: str) -> float | None:
    if word := re.search(r"(?<![a-z])(?:fits?|fpmh)(?![a-z])", text):
        return 1e6 if word[0] == "fpmh" else 1e9
    if power := _POWER.search(text):
        return 10.0 ** int(power[1])
    named = next((value for value, spelt in _NAMED.items() if spelt.search(text)), None)
    if found := _COUNT.search(text):
        count = float(re.sub(r"\D", "", found[1] or found[2]))
        # "Per million (1,000,000)" says one thing twice.
        return named if count in (0, named) else count * (named or 1)
    return named


def is_unit(cell: Cell) -> bool:
    """Whether a cell is just a unit, as in a row of units under the titles."""
    if isinstance(cell, float) or not 0 < len(cell) <= _LONGEST:
        return False
    unit = unit_of(cell)
    # "5 years" is a figure, whereas "1/h" and "10^-6/h" are units.
    figure = re.match(r"[\d.,]+(?:e[-+]?\d+)?(?![\d^/⁻⁶⁹e-])", cell.lower())
    rest = fold(cell)
    for spelt in (*(s for each in _SPELLINGS for s in each.values()), *_NAMED.values(), _JOINING):
        rest = spelt.sub(" ", rest)
    return not figure and bool(unit.name or unit.percent) and not re.search(r"[^\W\d]", rest)
