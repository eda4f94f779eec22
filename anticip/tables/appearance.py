"""What an xlsx sheet shows that its values do not: percent signs, and formulas with no result."""

import io
import re
import zipfile
from collections.abc import Sequence
from functools import reduce

from defusedxml import ElementTree

from anticip.tables.sheet import Sheet

_PLACE = re.compile(rb"\sr=\"([A-Z]{1,3})(\d{1,7})\"")
_UNSAVED = re.compile(rb"<c(\s[^<>]*)><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>")
_LITERAL = re.compile(r'"[^"]*"|\\.')
_BUILT_IN_PERCENT = {"9", "10"}


def mark(sheets: Sequence[Sheet], data: bytes) -> None:
    """Fill in each sheet's `percents` and `unsaved`, from an archive that is within the limits."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = set(archive.namelist())
        needed = ("xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml")
        for known in sheets if needed[0] in names else ():
            known.percents = set()
        if not names.issuperset(needed):
            return
        book, links, styles = (ElementTree.fromstring(archive.read(name)) for name in needed)
        formats = _BUILT_IN_PERCENT | {
            each.get("numFmtId", "")
            for each in styles.iterfind("{*}numFmts/*")
            if "%" in _LITERAL.sub("", each.get("formatCode", ""))
        }
        used = enumerate(styles.iterfind("{*}cellXfs/*"))
        percent = {b"%d" % i for i, each in used if each.get("numFmtId") in formats}
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        by_name = {sheet.name: sheet for sheet in sheets}
        for entry in book.iterfind("{*}sheets/*"):
            key = next((value for name, value in entry.items() if name.endswith("}id")), None)
            part = "xl/" + targets.get(key, "").removeprefix("/xl/")
            if (sheet := by_name.get(entry.get("name"))) is None or part not in names:
                continue
            xml = archive.read(part)
            # A formula whose result is empty text says so with t="str".
            sheet.unsaved = _places([tag for tag in _UNSAVED.findall(xml) if b't="str"' not in tag])
            styled = re.findall(rb"<c(\s[^<>]*?\bs=\"(\d+)\"[^<>]*)>", xml) if percent else []
            sheet.percents = _places([tag for tag, style in styled if style in percent])


def _places(tags: list[bytes]) -> set[tuple[int, int]]:
    return {
        (int(found[2]) - 1, reduce(lambda n, letter: n * 26 + letter % 32, found[1], 0) - 1)
        for found in filter(None, map(_PLACE.search, tags))
    }
