"""What the report says of an imported network's shape: islands, and nodes to merge."""

import re
from collections import defaultdict
from itertools import combinations, pairwise

import networkx as nx

from anticip.formats.dmatrix.parts import Log
from anticip.model import Model
from anticip.tables import fold
from anticip.tables.headers import words

_ALIKE = 0.6
_COMMON = 25  # a word in more names than this pairs none, which keeps the search linear
_MOST = 50
# Model-labelled. Names that differ by one of these words say different things.
_TELLING = {"high", "low", "open", "close", "not", "no", "left", "right", "over", "under", "early"}
_TELLING |= {"late", "front", "rear", "高", "低"}
_SMALL = {"the", "a", "an", "of", "to", "in", "on", "and", "or", "de", "du", "la", "le", "et"}


def report_islands(model: Model, log: Log) -> None:
    graph = nx.Graph(model.arcs)
    graph.add_nodes_from(model.nodes)
    sizes = [len(island) for island in nx.connected_components(graph)]
    if len(sizes) > 1:
        text = f"The network has {len(sizes):,} islands, the largest of {max(sizes):,} nodes."
        log.add("summary", f"{text} Evidence on one says nothing of the others.")


def suggest_merges(model: Model, log: Log) -> None:
    """Pairs of like-worded nodes that play one part, the most alike first."""
    stems, telling = {}, {}
    index: dict[tuple[object, str], list[str]] = defaultdict(list)
    for name, node in model.nodes.items():
        found = [word[:5] for word in words(name) if word not in _SMALL]
        chinese = bool(re.search("[\u3400-\u9fff]", name))
        stems[name] = {a + b for a, b in pairwise(found)} if chinese else set(found)
        telling[name] = (_TELLING.intersection(found), re.findall(r"\d+", fold(name)))
        for stem in sorted(stems[name]):
            index[node.group if node.role == "fault" else node.role, stem].append(name)
    pairs = {
        pair: len(stems[pair[0]] & stems[pair[1]]) / len(stems[pair[0]] | stems[pair[1]])
        for names in index.values()
        if len(names) <= _COMMON
        for pair in combinations(names, 2)
        if telling[pair[0]] == telling[pair[1]]
    }
    alike = sorted((p for p, score in pairs.items() if score >= _ALIKE), key=lambda p: -pairs[p])
    for pair in alike[:_MOST]:
        text = f"{pair[0]!r} and {pair[1]!r} are worded alike. Merge them if they are one thing."
        log.add("suggestion", text, nodes=pair)
    if alike[_MOST:]:
        log.add("summary", f"{len(alike) - _MOST:,} more pairs of nodes are worded alike.")
