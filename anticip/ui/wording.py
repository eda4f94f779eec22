"""How the side panels name a fault and write a ratio, so that all do it alike."""

import math
from collections.abc import Mapping

from anticip.model import Node
from anticip.model.case import Term
from anticip.ui.scene import title_of


def fault_title(nodes: Mapping[str, Node], term: Term) -> str:
    """A fault that has only one way to be wrong goes by its name alone."""
    node, state = nodes[term[0]], term[1]
    is_plain = len(node.states) == 2 and state != node.healthy
    return title_of(node) if is_plain else f"{title_of(node)}: {state}"


def times(factor: float) -> str:
    """A positive, finite factor, as in "×70.3" or "÷1,200"."""
    size = max(factor, 1 / factor)
    figure = f"{size:,.0f}" if 100 <= size < 1e5 else f"{size:.{2 + (size < 100)}g}"
    return ("×" if factor >= 1 else "÷") + figure.replace("e+0", "e").replace("e+", "e")


def rise(ratio: float) -> str:
    """A probability over its prior; or nothing, if it has not moved or is now 0."""
    if not ratio > 0 or abs(ratio - 1) < 0.005:
        return ""
    return times(ratio) if ratio < math.inf else "×∞"
