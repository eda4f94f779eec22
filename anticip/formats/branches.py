"""Grouping a large fault tree by its branches, so that it can be read one branch at a time."""

import heapq
from collections import deque
from itertools import count

from anticip.model import Model

_CARDS = 12  # what one group shows when it is opened, unless its own gate has more inputs
_SMALL = 3  # nodes; a smaller branch takes no more room than its group would
_MOST_EVENTS = 6  # a gate's basic events, above which they get a group of their own
_DEEPEST = 8


def group_by_branch(model: Model) -> None:
    """Give each node with no group the gates above it. A shared one goes where it is highest."""
    used = {parent for node in model.nodes.values() for parent in node.parents}
    tops = [name for name in model.nodes if name not in used]
    below: dict[str, list[str]] = {}
    queue, reached = deque(tops), set(tops)
    while queue:
        name = queue.popleft()
        below[name] = [each for each in model.nodes[name].parents if each not in reached]
        reached.update(below[name])
        queue += below[name]
    sizes: dict[str, int] = {}
    for name in reversed(below):
        sizes[name] = 1 + sum(sizes[each] for each in below[name])
    groups: dict[str, tuple[str, ...]] = {}

    turns = count()

    def ranked(name: str) -> tuple[int, int, str]:
        return -sizes[name], next(turns), name

    def cards(name: str) -> int:
        events = sum(not below[each] for each in below[name])
        return len(below[name]) - (events - 1 if events > _MOST_EVENTS else 0)

    def arrange(roots: list[str], path: tuple[str, ...]) -> None:
        """Show the largest branches while there is room, and fold the others."""
        waiting, shown = sorted(map(ranked, roots)), len(roots)
        while waiting:
            *_, name = heapq.heappop(waiting)
            must = roots == [name] or sizes[name] < _SMALL or len(path) >= _DEEPEST
            if not must and shown + cards(name) > _CARDS:
                arrange([name], (*path, model.nodes[name].label or name))
                continue
            groups[name], shown = path, shown + cards(name)
            events = [each for each in below[name] if not below[each]]
            bundle = (f"events of {name}",) if len(events) > _MOST_EVENTS else ()
            groups.update(dict.fromkeys(events, (*path, *bundle)))
            for each in filter(below.get, below[name]):
                heapq.heappush(waiting, ranked(each))

    arrange(tops, ())
    with model.transaction():
        for name, group in groups.items():
            if group and not model.nodes[name].group:
                model.update(name, group=group)
