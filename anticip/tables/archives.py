"""Looking into an xlsx or ods archive before the workbook reader does.

That reader allocates a sheet's whole rectangle, so one far cell in a tiny file would end the
process, and the notebook with it.
"""

import io
import re
import zipfile
from collections import defaultdict
from functools import reduce

from defusedxml import ElementTree

from anticip.errors import FileError
from anticip.tables.sheet import MAX_CELLS, check_extent

MAX_UNPACKED_BYTES = 256 * 2**20

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last (row, column) of a merged cell."""

_CELL = re.compile(rb"<(?:\w+:)?c\s[^<>]*?\br\s*=\s*[\"']([A-Za-z]+)(\d+)[^<>]*(?<!/)>")
_UNPLACED_CELL = re.compile(rb"<(?:\w+:)?c(?=[\s>])(?![^<>]*\sr\s*=)")
_ROW = re.compile(rb"<(?:\w+:)?row\b(?:[^<>]*?\sr\s*=\s*[\"'](\d+))?")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si\b")
_SHARED_USE = re.compile(rb"\st=[\"']s[\"'][^<>]*>\s*<(?:\w+:)?v>(\d+)")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def inspect(file: str, data: bytes) -> dict[str, list[Merge]] | None:
    """Refuse an archive that is past the limits. For ods, return each sheet's merged cells."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_unpacked(file, sum(part.file_size for part in archive.infolist()))
        names = archive.namelist()
        if "content.xml" in names:
            return _scan_ods(file, archive.read("content.xml"))
        if not any(name.lower().endswith("workbook.xml") for name in names):
            raise FileError(f"{file} is an archive, but not xlsx or ods. Save it as one of them.")
        parts = {name: archive.read(name) for name in names}
    texts: list[int] = []
    for name, xml in parts.items():
        if name.lower().endswith("sharedstrings.xml"):
            texts = [len(each) for each in _SHARED_TEXT.split(xml)[1:]]
            for count in re.findall(rb"uniqueCount\s*=\s*[\"'](\d+)", xml):
                if int(count) > MAX_CELLS:
                    raise FileError(f"{file} claims over {MAX_CELLS:,} texts. Save it again.")
    copied = 0
    for name, xml in parts.items():
        if b"sheetData" in xml:
            check_extent(f"{file}, {name.rpartition('/')[2].removesuffix('.xml')}", *_extent(xml))
            uses = map(int, _SHARED_USE.findall(xml))
            copied += sum(texts[use] for use in uses if use < len(texts))
    _check_unpacked(file, copied)
    return None


def _check_unpacked(file: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise FileError(
            f"{file} unpacks to {size / 2**20:,.0f} MiB, which is past the limit of "
            f"{MAX_UNPACKED_BYTES // 2**20} MiB. Save the table by itself, or as CSV."
        )


def _extent(xml: bytes) -> tuple[int, int]:
    """The rows and columns that an xlsx sheet's values reach. Its own claim may be wrong."""
    letters, numbers = set(), set()
    for cell in _CELL.finditer(xml):
        letters.add(cell[1])
        numbers.add(cell[2])
    height = max(map(int, numbers), default=0)
    width = max((reduce(lambda n, c: n * 26 + c % 32, each[:9], 0) for each in letters), default=0)
    if _UNPLACED_CELL.search(xml):
        pieces, row = _ROW.split(xml), 0
        for number in pieces[1::2]:
            row = int(number) if number else row + 1
            height = max(height, row)
        width += max(len(_UNPLACED_CELL.findall(cells)) for cells in pieces[::2])
    return height, width


def _scan_ods(file: str, xml: bytes) -> dict[str, list[Merge]]:
    merges: dict[str, list[Merge]] = defaultdict(list)
    name, row, width, copied = "", 0, 0, 0
    for event, element in ElementTree.iterparse(io.BytesIO(xml), ("start", "end")):
        if event == "start" and element.tag == _TABLE + "table":
            name, row, width = element.get(_TABLE + "name", ""), 0, 0
        elif event == "end" and element.tag == _TABLE + "table-row":
            rows, column = int(element.get(_TABLE + "number-rows-repeated", 1)), 0
            for cell in element:
                columns = int(cell.get(_TABLE + "number-columns-repeated", 1))
                if len(cell) or any(key.endswith("value-type") for key in cell.attrib):
                    width = max(width, column + columns)
                    check_extent(f"{file}, sheet {name}", row + rows, width)
                    copied += rows * columns * sum(map(len, cell.itertext()))
                    down = int(cell.get(_TABLE + "number-rows-spanned", 1)) - 1
                    across = int(cell.get(_TABLE + "number-columns-spanned", 1)) - 1
                    if down or across:
                        merges[name].append(((row, column), (row + down, column + across)))
                column += columns
            row += rows
            element.clear()
    _check_unpacked(file, copied)
    return merges
