"""Going back from a node to the row of the sheet that it came from."""

import re
from pathlib import Path
from typing import Any

from anticip.errors import FileError
from anticip.formats.files import is_sheet
from anticip.formats.fmea.columns import find_header
from anticip.model import Model, Node
from anticip.tables import as_text, choose_sheet, column_letter, read_sheets
from anticip.ui.importing.recipe import Recipe
from anticip.ui.uploads import FOLDER

_ROW = re.compile(r"([^/\\]+?)(?:, sheet (.+?))?, (?:row|line) (\d+)(?:;|$)")
_MOST_CELLS = 60


def remember(model: Model, recipe: Recipe) -> None:
    model.derived.setdefault("imports", {})[recipe.path.name] = (
        recipe.path.resolve(),
        recipe.keywords,
    )


def has_row(node: Node) -> bool:
    place = _ROW.match(node.source)
    return place is not None and is_sheet(place[1])


def row_of(model: Model, node: Node) -> list[tuple[str, str]]:
    """The titles and cells of a node's first row, as the file is now."""
    place = _ROW.match(node.source)
    if place is None or not has_row(node):
        raise FileError(f"{node.name} does not come from the row of a sheet.")
    name, sheet_name, number = place.groups()
    nearby: tuple[Path, dict[str, Any]] = (
        Path(name if Path(name).exists() else Path(FOLDER, name)),
        {},
    )
    path, keywords = model.derived.get("imports", {}).get(name, nearby)
    if not path.is_file():
        raise FileError(f"Cannot find {name}. Put it beside the notebook to see its rows.")
    sheets = read_sheets(path, encoding=keywords.get("encoding"))
    sheet = choose_sheet(sheets, sheet_name, bool, "tables")
    rows = [row for row in sheet.used_rows() if sheet.number(row) == int(number)]
    if not rows:
        raise FileError(f"{sheet.title} has changed: row {number} is empty. Import it again.")
    titles = find_header(sheet, keywords.get("header"), None).titles
    cells = enumerate(map(as_text, sheet.rows[rows[0]]))
    return [(titles[c] or column_letter(c), text) for c, text in cells if text][:_MOST_CELLS]
