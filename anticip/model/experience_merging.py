"""What becomes of cases and relations when models or nodes are merged."""

from collections.abc import Mapping

import numpy as np

from anticip.errors import listing
from anticip.model.casebase import CaseBase, free_names
from anticip.model.experience import Experience
from anticip.model.joining import Joiner
from anticip.model.node import Node
from anticip.model.watch_merging import matched_states


def followed(experience: Experience, old: Node, new: Node) -> Experience:
    """After a node took the name and the states of another."""
    return experience.moved(old, new.name, matched_states(old, new))


def fused(
    before: Experience, nodes: Mapping[str, Node], kept: str, gone: list[str], joiner: Joiner
) -> Experience:
    """After several nodes became one."""
    after = before
    for name in gone:
        after = followed(after, nodes[name], nodes[kept])
    pairs = zip(before.cases.blocks, after.cases.blocks, strict=True)
    if torn := sum(sum(map(str.__ne__, old.notes, new.notes)) for old, new in pairs):
        text = f"Cases in which they differ: {torn:,}. Each keeps one state, and notes the other."
        joiner.say("conflict", text, kept)
    if fewer := len(before.relations) - len(after.relations):
        joiner.say("left out", f"Relations that became loops or repeats: {fewer:,}.", kept)
    return after


def joined(first: Experience, later: Experience, joiner: Joiner) -> Experience:
    """Both sets of cases and relations. What both have is kept once."""
    strengths = {each.key: each.strength for each in first.relations}
    for each in later.relations:
        if (strength := strengths.get(each.key, each.strength)) != each.strength:
            joiner.say("conflict", f"The relation {each} keeps its first strength, {strength:g}.")
    relations = first.relations.including(r for r in later.relations if r.key not in strengths)
    cases, renamed = new_to(first.cases, later.cases)
    if renamed:
        text = f"Different cases shared a name. The later ones are now {listing(renamed, most=4)}."
        joiner.say("conflict", text)
    return Experience(first.cases.joined(cases), relations)


def new_to(first: CaseBase, later: CaseBase) -> tuple[CaseBase, list[str]]:
    """The later cases that are not among the first, under free names; and the names made."""
    if first == later:
        return CaseBase(), []
    places = {name: place for place, name in enumerate(first.names)}
    is_new = [
        name not in places or first[places[name]] != later[place]
        for place, name in enumerate(later.names)
    ]
    later = later.where(np.array(is_new, bool))
    names, made = later.names, []
    taken = {*places, *names}
    for place, name in enumerate(names):
        if name in places:
            names[place] = next(free_names(taken, 2, f"{name} (", ")"))
            taken.add(names[place])
            made.append(names[place])
    return (later.renamed(names) if made else later), made
