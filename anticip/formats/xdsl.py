"""Reading XDSL, the format of GeNIe and SMILE."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from anticip.errors import listing
from anticip.formats.reading import (
    DIAGNOSIS_ROLES,
    Draft,
    Unmodelled,
    Unreadable,
    number,
    numbers,
    shaped,
)
from anticip.formats.xmltree import Element
from anticip.model import Costs, Model
from anticip.model.node import HEALTHY_NAMES, usual_healthy

APP = "anticip"
ORDER = "anticip_node_order"  # XDSL lists parents first, so our own order goes in a property

_CONTENT = {
    "cpt": ("probabilities",),
    "deterministic": ("resultingstates",),
    "noisymax": ("strengths", "parameters"),
}
_KIND_NAMES = {"mau": "utility", "noisyadder": "noisy-adder"}
_GAP = 150.0  # between the drawings of submodels


def _declare(draft: Draft, node: Element) -> None:
    states = [state.need("id") for state in node.all("state")]
    role = DIAGNOSIS_ROLES.get(node.attributes.get("diagtype", ""), "other")
    keywords = draft.declare(node.need("id"), node.line, states=states, role=role)
    sound = [
        s.need("id") for s in node.all("state") if s.attributes.get("fault") not in ("true", "1")
    ]
    if 0 < len(sound) < len(states):
        keywords["healthy"] = usual_healthy(sound)
    elif node.tag == "noisymax" and usual_healthy(states).casefold() not in HEALTHY_NAMES:
        keywords["healthy"] = states[-1]


def _define(draft: Draft, node: Element) -> None:
    node.allow("state", "parents", "property", "intervals", "pointvalues", *_CONTENT[node.tag])
    name, parents = node.need("id"), node.text_of("parents").split()
    content = node.one(_CONTENT[node.tag][-1])
    words = content.text.split()
    if node.tag == "cpt":
        draft.table(name, parents, numbers(words, content.line), content.line)
    elif node.tag == "deterministic":
        draft.family(name, parents, content.line)
        draft.nodes[name]["deterministic"] = words
    else:
        _noisy_max(draft, node, parents, content)


def _noisy_max(draft: Draft, node: Element, parents: list[str], parameters: Element) -> None:
    """Rows follow each parent's order of strengths, and the leak is last.

    The node's states run from the most severe to the mildest.
    """
    name, line = node.need("id"), parameters.line
    keywords = draft.nodes[name]
    own, given = keywords["states"], [draft.states(parent, node.line) for parent in parents]
    shape = [sum(map(len, given)) + 1, len(own)]
    *rows, leak = table = shaped(numbers(parameters.text.split(), line), shape, name, line)
    indices = [[str(index) for index in range(len(states))] for states in given]
    strengths = node.text_of("strengths").split() or [i for each in indices for i in each]
    links, start = {}, 0
    for parent, states, wanted in zip(parents, given, indices, strict=True):
        order = strengths[start : start + len(states)]
        if set(order) != set(wanted) or len(strengths) != len(rows):
            raise Unreadable(
                f"the strengths of {name} must number each parent's states once, from 0. "
                f"Check those of {parent}.",
                node.one("strengths").line,
            )
        links[parent] = {states[int(index)]: rows[start + i] for i, index in enumerate(order)}
        start += len(states)
    keywords["parents"] = parents
    binary = len(own) == 2 and np.allclose(1 - table[:, 0], table[:, 1], rtol=1e-9, atol=0)
    if binary and keywords.get("healthy", usual_healthy(own)) == own[-1]:
        noisy_or = {p: {state: row[0] for state, row in link.items()} for p, link in links.items()}
        keywords |= {"noisy_or": noisy_or, "leak": leak[0]}
    else:
        keywords |= {"noisy_max": links, "leak": leak, "order": own[::-1]}


def _cost(draft: Draft, node: Element) -> None:
    name, cost = node.need("id"), node.one("cost")
    draft.states(name, node.line)
    values = set(numbers(cost.text.split(), cost.line).tolist())
    if len(values) != 1:
        parents = listing(node.text_of("parents").split())
        why = f"depends on {parents}, and a cost here is one number"
    elif not 0 <= (value := values.pop()) < np.inf:
        why = f"is {value:g}, and a cost here is 0 or more"
    else:
        draft.nodes[name]["costs"] = Costs(sense=value)
        return
    draft.remark("left out", f"The cost to observe {name} {why}.", cost.line, name)


def _pages(page: Element, group: tuple[str, ...]) -> Iterator[tuple[Element, tuple[str, ...]]]:
    yield page, group
    for submodel in page.all("submodel"):
        name = " ".join(submodel.text_of("name").split()) or submodel.need("id")
        yield from _pages(submodel, (*group, name))


def _describe(draft: Draft, genie: Element) -> None:
    """Take labels, notes, groups and positions from GeNIe's drawing."""
    ours = genie.attributes.get("app") == APP

    def prose(element: Element, tag: str) -> str:
        return element.text_of(tag) if ours else element.text_of(tag).replace("\\n", "\n")

    draft.about |= {"name": genie.attributes.get("name"), "notes": prose(genie, "comment")}
    bottom: float | None = None
    for page, group in _pages(genie, ()):
        placed: list[dict[str, Any]] = []
        for node in page.all("node"):
            if (keywords := draft.nodes.get(name := node.need("id"))) is None:
                continue
            label = prose(node, "name")
            keywords |= {"label": label * (label != name), "notes": prose(node, "comment")}
            keywords["group"] = group
            if len(box := node.text_of("position").split()) == 4:
                keywords["position"] = number(box[0], node.line), number(box[1], node.line)
                placed.append(keywords)
        if placed and not ours:
            # Each submodel has a window of its own in GeNIe. Here they share one canvas.
            heights = [keywords["position"][1] for keywords in placed]
            shift = 0.0 if bottom is None else bottom + _GAP - min(heights)
            for keywords, height in zip(placed, heights, strict=True):
                keywords["position"] = keywords["position"][0], height + shift
            bottom = max(heights) + shift


def read(root: Element, source: str) -> Model:
    draft, unmodelled = Draft(source), Unmodelled()
    nodes = root.one("nodes").children
    slices = [node for node in nodes if node.attributes.get("dynamic", "none") != "none"]
    if slices := slices + [each for each in root.all("dynamic") if each.children]:
        raise Unreadable(
            "it holds a dynamic network, with time slices, which anticip does not model. "
            "Unroll it in GeNIe, and save that.",
            slices[0].line,
        )
    for node in nodes:
        if node.tag not in _CONTENT:
            unmodelled.add(_KIND_NAMES.get(node.tag, node.tag), node.need("id"), node.line)
    unmodelled.refuse()
    for node in nodes:
        _declare(draft, node)
    for node in nodes:
        _define(draft, node)
    for costs in root.all("observationcost"):
        for node in costs.all("node"):
            _cost(draft, node)
    for cases in root.all("cases"):
        if cases.children:
            draft.remark("left out", "The saved cases are left out.", cases.line)
    drawings = [genie for extensions in root.all("extensions") for genie in extensions.all("genie")]
    for genie in drawings:
        _describe(draft, genie)
    if any("agrum" in genie.attributes.get("app", "").lower() for genie in drawings):
        draft.refuse_pyagrum_layout("remove the app attribute of <genie>")
    draft.about["name"] = draft.about.get("name") or root.attributes.get("id")
    for each in (each for found in root.all("properties") for each in found.children):
        if each.attributes.get("id") == ORDER and set(each.text.split()) == draft.nodes.keys():
            draft.nodes = {name: draft.nodes[name] for name in each.text.split()}
    return draft.build()
