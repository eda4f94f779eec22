"""What is drawn for a model and where: cards, group frames and arcs. No beliefs, no pixels."""

import itertools
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import msgspec
import numpy as np

from anticip.errors import amount
from anticip.model import (
    Deterministic,
    Gate,
    Intensities,
    Lifetime,
    MarkovChain,
    Node,
    NoisyMax,
    NoisyOr,
)
from anticip.model.distributions import Floats
from anticip.ui import layout

Group = tuple[str, ...]
Point = tuple[float, float]

# The canvas's style sheet draws cards to these measures.
LINE, ROW, HEAD_PADDING, FOOT = 15, 18, 10, 5
NARROW, WIDE = 156, 216
FRAME_PADDING, FRAME_HEAD = 12, 24
TITLE_INSET = 36  # the role's symbol and the margins
MOST_LINES, MOST_ROWS, FOLDED_ROWS = 4, 8, 3
FOLD_ABOVE = 40  # nodes; a larger model opens with its groups collapsed
_PROCESSES = {Lifetime: "lifetime", MarkovChain: "chain", Intensities: "rates"}


class Card(msgspec.Struct):
    """A node, or a collapsed group. A node's `id` is its name."""

    id: str
    title: str
    lines: Sequence[str]
    width: float
    height: float
    rows: int
    role: str
    tag: str
    far_size: int
    """The size of the title's font when the card is seen from afar."""
    states: Sequence[str] = ()
    healthy: int = -1
    placeholder: bool = False
    notes: str = ""
    group: Group = ()
    members: Sequence[str] = ()
    x: float = 0
    y: float = 0


class Frame(msgspec.Struct):
    """The outline of an open group."""

    group: Group
    x: float
    y: float
    width: float
    height: float


class Scene(msgspec.Struct):
    cards: list[Card]
    frames: list[Frame]
    arcs: list[tuple[str, str]]
    drives: list[tuple[str, str]] = []
    """From a node to one whose rates depend on it. These may form loops."""

    def corners(self) -> dict[str, Point]:
        return {card.id: (card.x, card.y) for card in self.cards}


@dataclass(frozen=True)
class View:
    """Which part of a model is shown. `corners` hold cards in place while the view is reduced."""

    collapsed: frozenset[Group] = frozenset()
    focus: str | None = None
    corners: Mapping[str, Point] = field(default_factory=dict)

    def is_reduced(self, nodes: Iterable[Node]) -> bool:
        """Whether the view has a layout of its own, and so leaves the model's positions alone."""
        return self.focus is not None or (
            bool(self.collapsed) and all(node.position is None for node in nodes)
        )


def groups_of(nodes: Iterable[Node]) -> dict[Group, list[Node]]:
    """Every group, at every depth, with all the nodes under it."""
    found = defaultdict(list)
    for node in nodes:
        for depth in range(len(node.group)):
            found[node.group[: depth + 1]].append(node)
    return dict(found)


def opening_view(nodes: Sequence[Node]) -> View:
    """A large model that nobody has arranged opens as an outline of its groups."""
    if len(nodes) <= FOLD_ABOVE or any(node.position for node in nodes):
        return View()
    sizes = {group: len(held) for group, held in groups_of(nodes).items()}
    sizes[()] = len(nodes)
    grouped = sum(bool(node.group) for node in nodes)
    # A group that holds everything stays open, and so does all that is inside a small one.
    return View(
        frozenset(
            g
            for g, size in sizes.items()
            if g and 1 < size < grouped and sizes[g[:-1]] > FOLD_ABOVE
        )
    )


def text_width(text: str) -> float:
    """About how wide 12 px semi-bold text is. It errs on the wide side, since fonts differ."""
    return sum(map(_letter_width, text))


@lru_cache(maxsize=4096)
def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 12.2
    if letter in " .,:;'|!()ijlftrI":
        return 5
    return 12.4 if letter in "mwMW@%" else 9.4 if letter.isupper() else 8.3


def shortened(text: str, width: float) -> str:
    if text_width(text) <= width:
        return text
    fits = sum(x <= width - 10 for x in itertools.accumulate(map(_letter_width, text)))
    return text[:fits].rstrip() + "…"


@lru_cache(maxsize=20_000)
def wrapped(text: str, width: float) -> tuple[str, ...]:
    """Break at spaces and underscores, or anywhere in a long word or in Chinese."""
    lines = [""]
    words = re.findall(r"[^ _\u2e80-\uffef]+[ _]?|.", " ".join(text[:400].split()))
    for word in words:
        for piece in word if text_width(word) > width else [word]:
            if len(lines) < MOST_LINES and text_width((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return tuple(shortened(line.strip(), width) for line in lines)


def title_of(node: Node) -> str:
    return node.label or node.name


def _tag(node: Node, room: float) -> str:
    """A gate or a process always says so; another kind is named where there is room."""
    if node.dynamics:
        tag = _PROCESSES[type(node.dynamics)]
        return tag if _tag_width(tag) <= room else "◷"
    match node.distribution:
        case Gate("k_of_n", k):
            return f"{k} of {len(node.parents)}"
        case Gate(kind):
            return kind.upper()
    tags = {NoisyOr: "noisy-OR", NoisyMax: "noisy-MAX", Deterministic: "function"}
    tag = tags.get(type(node.distribution), "")
    return tag if _tag_width(tag) <= room else ""


def _tag_width(tag: str) -> float:
    return text_width(tag) * 0.62 + 3 * bool(tag)


def _card(key: str, title: str, tag: str, width: float, rows: int, role: str) -> Card:
    lines = wrapped(title, width - TITLE_INSET - _tag_width(tag))
    height = HEAD_PADDING + LINE * len(lines) + ROW * rows + FOOT
    loudness = min(1.75, (width - 6) / (text_width(lines[0]) + 1)) if len(lines) == 1 else 1
    return Card(key, title, lines, width, height, rows, role, tag, round(12 * loudness))


def _node_card(node: Node) -> Card:
    roomy = text_width(title_of(node)) > 1.4 * (NARROW - TITLE_INSET) or any(
        text_width(state) > 100 for state in node.states
    )
    rows = min(len(node.states), MOST_ROWS)
    width = WIDE if roomy else NARROW
    tag = _tag(node, width - TITLE_INSET - text_width(title_of(node)))
    card = _card(node.name, title_of(node), tag, width, rows, node.role)
    card.states = node.states
    if node.is_health or isinstance(node.distribution, Gate | NoisyOr):
        card.healthy = node.axis.healthy
    card.placeholder, card.notes, card.group = node.placeholder, node.notes, node.group
    return card


def _group_card(group: Group, members: Sequence[Node]) -> Card:
    # The tabs keep a group's id apart from the names of nodes.
    key = f"\t{json.dumps(group)}\t"
    tag = amount(len(members), "node")
    card = _card(key, group[-1], tag, WIDE + 24, min(len(members), FOLDED_ROWS), "group")
    card.group = group
    card.members = [node.name for node in members]
    card.placeholder = any(node.placeholder for node in members)
    return card


def relatives(nodes: Sequence[Node], name: str) -> set[str]:
    """A node with all its causes and all its effects."""
    parents = {node.name: node.parents + node.drivers for node in nodes}
    children = defaultdict(list)
    for node in nodes:
        for parent in parents[node.name]:
            children[parent].append(node.name)
    found = {name}
    for step in (parents, children):
        front = {name}
        while front := {near for each in front for near in step[each]} - found:
            found |= front
    return found


def compose(nodes: Sequence[Node], view: View | None = None) -> Scene:
    """Draw the nodes where they are, and find places for those that have none."""
    view = view or View()
    reduced = view.is_reduced(nodes)
    if view.focus is not None:
        kept = relatives(nodes, view.focus)
        nodes = [node for node in nodes if node.name in kept]
    cards, arcs, drives = _cards_and_arcs(nodes, frozenset() if view.focus else view.collapsed)
    if reduced:
        known = view.corners
    elif view.collapsed:
        whole = compose(nodes).corners()
        known = {
            card.id: min((whole[name] for name in card.members or [card.id]), key=sum)
            for card in cards
        }
    else:
        known = {node.name: node.position for node in nodes if node.position}
    linked = {end for arc in arcs for end in arc}  # drives arrange only what no arc does
    place(cards, arcs + [drive for drive in drives if not linked.issuperset(drive)], known)
    return Scene(cards, _frames(cards), arcs, drives)


def _cards_and_arcs(
    nodes: Sequence[Node], collapsed: frozenset[Group]
) -> tuple[list[Card], list[tuple[str, str]], list[tuple[str, str]]]:
    cards: dict[str, Card] = {}
    shown_by: dict[str, str] = {}
    for group, members in sorted(groups_of(nodes).items()):
        if group in collapsed and members[0].name not in shown_by:
            card = _group_card(group, members)
            cards[card.id] = card
            shown_by |= dict.fromkeys(card.members, card.id)
    cards |= {node.name: _node_card(node) for node in nodes if node.name not in shown_by}

    def between(pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        ends = ((shown_by.get(a, a), shown_by.get(b, b)) for a, b in pairs)
        return [(a, b) for a, b in dict.fromkeys(ends) if a != b and a in cards]

    arcs = between((parent, node.name) for node in nodes for parent in node.parents)
    drives = between((driver, node.name) for node in nodes for driver in node.drivers)
    return list(cards.values()), arcs, drives


def _sizes(cards: Sequence[Card]) -> Floats:
    return np.array([(card.width, card.height) for card in cards], float).reshape(-1, 2)


def _around(card: Card) -> Group:
    """The open group in which a card lies."""
    return card.group[:-1] if card.members else card.group


def place(
    cards: Sequence[Card], arcs: Sequence[tuple[str, str]], known: Mapping[str, Point]
) -> None:
    """Set each card's corner, so that none overlap. The earlier in `known`, the less it yields."""
    by_id = {card.id: card for card in cards}
    fixed = [by_id[key] for key in known if key in by_id]
    loose = [card for card in cards if card.id not in known]
    corners = np.array([known[card.id] for card in fixed], float).reshape(-1, 2)
    corners = layout.spread(corners, _sizes(fixed))
    fresh = _grouped(loose, arcs, 0)
    if fixed:
        fresh[:, 0] += corners[:, 0].min()
        fresh[:, 1] += (corners + _sizes(fixed))[:, 1].max() + layout.LAYER_GAP[1]
        if len(loose) <= len(fixed):
            _draw_near(fresh, loose, dict(zip((c.id for c in fixed), corners, strict=True)), arcs)
        fresh = layout.parted(np.concatenate([corners, fresh]), _sizes(fixed + loose))
    for card, (x, y) in zip(fixed + loose, fresh.tolist(), strict=True):
        card.x, card.y = x, y


def _draw_near(
    corners: Floats,
    loose: Sequence[Card],
    fixed: Mapping[str, Floats],
    arcs: Sequence[tuple[str, str]],
) -> None:
    """Put a newcomer to a drawing below its parents and above its children."""
    pulls = defaultdict(list)
    for parent, child in arcs:
        for here, there, drop in ((child, parent, 120), (parent, child, -120)):
            if there in fixed:
                pulls[here].append(fixed[there] + (0, drop))
    for index, card in enumerate(loose):
        if card.id in pulls:
            corners[index] = np.mean(pulls[card.id], axis=0).round()


def _grouped(cards: Sequence[Card], arcs: Sequence[tuple[str, str]], depth: int) -> Floats:
    """Lay out each group by itself, and then the groups as boxes among the other cards."""
    blocks = defaultdict(list)
    for index, card in enumerate(cards):
        blocks[_around(card)[depth : depth + 1] or index].append(index)
    block_of = {cards[i].id: number for number, held in enumerate(blocks.values()) for i in held}
    arcs = [(a, b) for a, b in arcs if a in block_of and b in block_of]
    sizes = _sizes(cards)
    corners, extents = np.zeros_like(sizes), np.zeros((len(blocks), 2))
    for number, (key, held) in enumerate(blocks.items()):
        if isinstance(key, tuple):
            inner = _grouped([cards[index] for index in held], arcs, depth + 1)
            corners[held] = inner + np.array([FRAME_PADDING, FRAME_PADDING + FRAME_HEAD])
        frames = np.array([[len(_around(cards[index])) - depth] for index in held])
        extents[number] = (corners[held] + sizes[held] + frames * FRAME_PADDING).max(axis=0)
    between = [(block_of[a], block_of[b]) for a, b in arcs]
    offsets = layout.layered(extents, between, across=any(card.group for card in cards))
    for held, offset in zip(blocks.values(), offsets, strict=True):
        corners[held] += offset
    return corners


def _frames(cards: Sequence[Card]) -> list[Frame]:
    edges = defaultdict(list)
    for card in cards:
        for levels in range(1, len(_around(card)) + 1):
            pad, head = levels * FRAME_PADDING, levels * FRAME_HEAD
            x, y = card.x, card.y
            edges[_around(card)[: len(_around(card)) - levels + 1]].append(
                (x - pad, y - pad - head, x + card.width + pad, y + card.height + pad)
            )
    frames = []
    for group, boxes in sorted(edges.items()):
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        x, y = min(lefts), min(tops)
        frames.append(Frame(group, x, y, max(rights) - x, max(bottoms) - y))
    return frames
