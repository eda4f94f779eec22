"""Users' names and numbers as generated code spells them. A name never becomes code."""

import re
import unicodedata
from collections.abc import Iterable
from importlib.resources import files
from string import Template

_LONGEST = 40  # with a prefix and a suffix, within the 50 of C2PO and the 63 of C99


def identifiers(
    names: Iterable[str], reserved: Iterable[str] = (), *, upper: bool = False
) -> list[str]:
    """A distinct ASCII identifier for each name, as like it as may be."""
    taken, found = set(reserved), []
    counts: dict[str, int] = {}
    for name in names:
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall("[A-Za-z0-9]+", plain))
        stem = (stem if stem[:1].isalpha() else f"x{stem}")[:_LONGEST]
        stem = spelt = stem.upper() if upper else stem
        while spelt in taken:
            counts[stem] = counts.get(stem, 1) + 1
            spelt = f"{stem}_{counts[stem]}"
        taken.add(spelt)
        found.append(spelt)
    return found


def c_string(text: str) -> str:
    """A literal in which all but plain characters are octal, so there are no trigraphs either."""
    data = text.encode("utf-8", "replace")
    return '"' + re.sub(rb"[^\w .,+=()-]", lambda m: b"\\%03o" % m[0][0], data).decode() + '"'


def c_list(items: Iterable[str], per_line: int) -> str:
    """The inside of an initializer."""
    cells = list(items)
    rows = (cells[start : start + per_line] for start in range(0, len(cells), per_line))
    return ",\n".join("    " + ", ".join(row) for row in rows)


def c_source(template: str, prefix: str, **values: object) -> str:
    """A template of this package, filled in. `$p` and `$P` are the prefix in each letter case."""
    text = files(__package__).joinpath(template).read_text("ascii")
    return Template(text).substitute(values, p=prefix, P=prefix.upper())
