"""XML files, told apart by their root element."""

from collections.abc import Callable

from anticip.formats import fault_tree, xdsl, xmlbif, xmltree
from anticip.formats.reading import Source, Unreadable
from anticip.model import Model

_ROOTS: dict[str, Callable[[xmltree.Element, str], Model]] = {
    "smile": xdsl.read,
    "bif": xmlbif.read,
    "opsa-mef": fault_tree.read,
}


def read(source: Source) -> Model:
    root = xmltree.parse(source)
    if root.tag not in _ROOTS:
        raise Unreadable(
            f"its root is <{root.tag}>. Give XMLBIF (<BIF>), XDSL (<smile>) or an Open-PSA fault "
            "tree (<opsa-mef>).",
            root.line,
        )
    return _ROOTS[root.tag](root, source.name)
