"""The canvas: the drawing, its toolbar and its status line."""

import itertools
import time
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import traitlets

from anticip.errors import AnticipError, AnticipWarning, UnknownName, listing
from anticip.formats.python import to_python
from anticip.inference.evidence import Not
from anticip.model import Node
from anticip.ui import picture, routing
from anticip.ui.findings import Finding, successors
from anticip.ui.keeping import SUFFIX
from anticip.ui.marks import marked
from anticip.ui.notices import Notice, explain
from anticip.ui.panel import Panel, command, file_command, json_trait
from anticip.ui.readings import approximation, conflict_of, readings
from anticip.ui.scene import (
    Point,
    Scene,
    View,
    compose,
    groups_of,
    opening_view,
    place,
    title_of,
)
from anticip.ui.session import Session
from anticip.ui.stories import Story

_MOST_CASES_AS_CODE = 2000


def _dated(written: float) -> str:
    return time.strftime("%d %b %H:%M", time.localtime(written))


class Canvas(Panel):
    """Draws a session's model with its beliefs, and edits it."""

    view = traitlets.Unicode("canvas").tag(sync=True)
    viewport = traitlets.Dict().tag(sync=True)  # set by the front end, for after a page reload
    scene = json_trait()
    readings = json_trait()
    selection = json_trait()
    status = json_trait()
    marks = json_trait()
    covered = False  # while a sheet hides the drawing, which is then not kept up

    def __init__(self, session: Session) -> None:
        self._nodes = session.moment.snapshot.nodes
        self._view = opening_view(self._nodes)
        self._scene: Scene | None = None
        self._read: tuple[object, ...] = ()
        self._revealed = session.revealed
        self._fits = 0  # grows when the picture is so different that the canvas should fit it anew
        self._anchor: Sequence[str] = ()  # the group to fit, if not the whole picture
        super().__init__(session)

    def drawn(self) -> Scene:
        """The scene of the model as it is now."""
        nodes = self.session.moment.snapshot.nodes
        if nodes != self._nodes:
            self._follow(nodes)
        if self._scene is None:
            self._scene = compose(nodes, self._view)
            if self._view.is_reduced(nodes):
                self._view = replace(self._view, corners=self._scene.corners())
        return self._scene

    def _follow(self, nodes: tuple[Node, ...]) -> None:
        now, view = successors(self._nodes, nodes), self._view
        if len(nodes) - len(now) > max(len(now), 1):  # another model has taken this one's place
            self.start_afresh()
        else:
            self._view = View(
                view.collapsed & groups_of(nodes).keys(),
                now[view.focus].name if view.focus in now else None,
                {now[key].name if key in now else key: at for key, at in view.corners.items()},
            )
        self._nodes, self._scene = nodes, None

    @property
    def is_focused(self) -> bool:
        return self._view.focus is not None

    def start_afresh(self) -> None:
        """Show the model as if it had just been opened."""
        self._nodes = self.session.moment.snapshot.nodes
        self._look(opening_view(self._nodes))
        self._fits += 1

    def _look(self, view: View, anchor: Sequence[str] = ()) -> None:
        nodes = self.session.moment.snapshot.nodes
        self._fits += view.is_reduced(nodes) or self._view.is_reduced(nodes) or not self._nodes
        self._view, self._scene, self._anchor = view, None, anchor

    def refresh(self) -> None:
        session = self.session
        if self.covered:
            self.show(status=self._status())
            return
        if self._revealed != session.revealed:
            self._revealed = session.revealed
            self._uncover(session.selection)
        scene = self.drawn()
        read = (scene, session.moment, session.answer)
        if not self._read or scene is not self._read[0]:
            names = [(node.name, title_of(node)) for node in self._nodes]
            drawing = {**msgspec.structs.asdict(scene), "bends": routing.bends(scene)}
            fitting = {"fits": self._fits, "anchor": self._anchor}
            self.show(scene={"drawing": drawing, "names": names, **fitting})
        if not self._read or any(a is not b for a, b in zip(read, self._read, strict=True)):
            self.show(readings=readings(scene.cards, session.moment, session.answer))
        self._read = read
        selection = {"names": session.selection, "revealed": self._revealed}
        marks = marked(scene.cards, [mark for some in session.marks.values() for mark in some])
        self.show(selection=selection, status=self._status(), marks=marks)

    def _uncover(self, names: Sequence[str]) -> None:
        if not set(names) <= self.drawn().corners().keys():
            around = groups_of(self.session.model.nodes[name] for name in names)
            self._look(View(self._view.collapsed.difference(around)))

    def _status(self) -> dict[str, Any]:
        session, keeper, focus = self.session, self.session.keeper, self._view.focus
        is_solving, is_stopped = session.is_solving, session.answering.is_stopped
        answer = None if is_solving or is_stopped else session.answer
        draft = None if session.locked else session.draft
        return {
            "notice": session.notice,
            "problem": explain(answer.error) if answer and answer.error else "",
            "conflict": conflict_of(answer),
            "solving": is_solving,
            "news": session.answering.effort.news if is_solving else None,
            "stopped": is_stopped,
            "approximate": approximation(session.answer),
            "findings": len(session.moment.findings),
            "canUndo": session.can_undo,
            "canRedo": session.can_redo,
            "name": session.model.name,
            "file": keeper.path.name if keeper.path else "",
            "origin": keeper.origin.name if keeper.origin else "",
            "suggestedFile": (keeper.origin.stem if keeper.origin and not keeper.path else "")
            or session.model.name,
            "fileChanged": keeper.conflict,
            "saveFailure": keeper.failure or session.stories.failure,
            "draft": draft
            and {"nodes": len(draft.snapshot.nodes), "written": _dated(draft.written)},
            "earlier": [(_dated(each.written), each.words()) for each in session.stories.earlier],
            "repairs": sum(
                not entry.finding and session.moment.is_of_visit(entry)
                for entry in session.moment.chronicle.entries
            ),
            "focus": title_of(session.model.nodes[focus]) if focus else "",
            "hasGroups": any(node.group for node in self._nodes),
            "hasCollapsed": bool(self._view.collapsed),
        }

    def pin(self, moved: Mapping[str, Point] | None = None) -> None:
        """Fix every card where it is, so that the next edit makes nothing jump. Some may move."""
        scene, model = self.drawn(), self.session.model
        before = scene.corners()
        if moved:
            still = {key: corner for key, corner in before.items() if key not in moved}
            self._scene = None
            place(scene.cards, scene.arcs, {**still, **moved})
        if self._view.is_reduced(self._nodes):
            self._view = replace(self._view, corners=scene.corners())
            return
        corners = compose(self._nodes).corners() if self._view.collapsed else before.copy()
        for card in scene.cards:
            x, y = card.x - before[card.id][0], card.y - before[card.id][1]
            for name in card.members:
                corners[name] = corners[name][0] + x, corners[name][1] + y
            if not card.members and (x or y):
                corners[card.id] = card.x, card.y
        for name, corner in corners.items():
            if model.nodes[name].position != corner:
                model.update(name, position=corner)

    @command
    def add(self, x: float, y: float, parent: str | None = None) -> str:
        """Add a node, as a child of `parent` if one is given."""
        session, model = self.session, self.session.model
        name = next(name for n in itertools.count(1) if (name := f"node {n}") not in model.nodes)
        corner = round(x), round(y)
        with session.step():
            if self._view.focus and parent is None:
                self._look(View(self._view.collapsed))
            self.pin()
            reduced = self._view.is_reduced(self._nodes)
            parents = [parent] if parent else []
            model.add(name, parents=parents, position=None if reduced else corner)
            self._view = replace(self._view, corners={**self._view.corners, name: corner})
            session.select([name])
        return name

    @command
    def move(self, corners: Mapping[str, Sequence[float]]) -> None:
        with self.session.step():
            self.pin({key: (round(x), round(y)) for key, (x, y) in corners.items()})

    @command
    def connect(self, parent: str, child: str) -> None:
        with self.session.step():
            self.pin()
            self.session.model.connect(parent, child)
            self.session.select([child])

    @command
    def remove(self, names: Sequence[str], arcs: Sequence[Sequence[str]] = ()) -> None:
        with self.session.step():
            self.pin()
            for parent, child in arcs:
                self.session.model.disconnect(parent, child)
            self.session.model.remove(*names)

    @command
    def rename(self, name: str, title: str) -> None:
        """Change what a card shows: its label if it has one, else its name."""
        model = self.session.model
        with self.session.step():
            self.pin()
            if model.nodes[name].label:
                model.update(name, label=title.strip())
            else:
                model.rename(name, title.strip())

    @command
    def lay_out(self) -> None:
        """Arrange the nodes afresh."""
        model = self.session.model
        with self.session.step():
            if not self._view.focus:
                loose = [replace(node, position=None) for node in model.nodes.values()]
                corners = {} if self._view.collapsed else compose(loose).corners()
                for node in loose:
                    model.update(node.name, position=corners.get(node.name))
        self._look(replace(self._view, corners={}))
        self._fits += 1

    @command
    def clamp(self, name: str, state: str, exclude: bool = False) -> None:
        """Observe a state, or with `exclude` rule it out. Doing so again takes that back."""
        node, old = self.session.model.nodes[name], self.session.moment.findings.get(name)
        named = old.states(node) if old and old.kind != "likelihood" else []
        if exclude:
            out = set(named if old and old.kind == "not" else []) ^ {state}
            given: object = Not(*(each for each in node.states if each in out)) if out else None
        else:
            given = None if named == [state] else state
        self.session.set_findings({name: None if given is None else Finding.of(node, given)})

    @command
    def release(self, names: Sequence[str] | None = None) -> None:
        """Retract the findings on some nodes, or on all."""
        self.session.set_findings(dict.fromkeys(names or self.session.moment.findings))

    @command
    def select(self, names: Sequence[str], reveal: bool = False) -> None:
        nodes = self.session.model.nodes
        self.session.select([name for name in names if name in nodes], reveal=reveal)

    @command
    def focus_on(self, name: str | None = None) -> None:
        """Show only a node with its causes and its effects; with no name, show everything."""
        with self.session.lock:
            self.drawn()
            self._look(View(self._view.collapsed, name and self.session.model.nodes[name].name))
            self.session.changed()

    @command
    def collapse(self, group: Sequence[str] | None = None, collapsed: bool = True) -> None:
        """Collapse or open a group, such as `["Pump", "Seal"]`; with no group, all of them."""
        with self.session.lock:
            self.drawn()
            groups = groups_of(self._nodes).keys()
            path = (group,) if isinstance(group, str) else tuple(group or ())
            if path and path not in groups:
                raise UnknownName(f"There is no group {path!r}. They are {listing(groups)}.")
            chosen, now = {path} if path else set(groups), self._view.collapsed
            self._look(View(now | chosen if collapsed else now - chosen), () if collapsed else path)
            self.session.changed()

    @command
    def dismiss(self) -> None:
        self.session.notice = None

    @command
    def stop(self) -> None:
        self.session.answering.stop()

    @command
    def resume(self) -> None:
        self.session.answering.resume()

    @command
    def python(self) -> str:
        model = self.session.model
        if len(model.cases) > _MOST_CASES_AS_CODE:
            raise AnticipError(
                f"This model has {len(model.cases):,} cases, too many to copy as code. "
                "Save it to a file, and use ac.read."
            )
        return to_python(model)

    @command
    def export(self) -> str:
        """The picture, unless that would hold up the workbench."""
        if self.session.is_solving or self.session.answering.is_stopped:
            raise AnticipError("The beliefs are not worked out yet. Export the picture after that.")
        return self.svg()

    def svg(self) -> str:
        return picture.draw(self.drawn(), self.session.moment, self.session.solved())

    @file_command
    def save_as(self, path: str) -> None:
        file = Path(path.strip() if Path(path.strip()).suffix else path.strip() + SUFFIX)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", AnticipWarning)
            self.session.keeper.save_as(file)
        losses = [str(each.message) for each in caught if each.category is AnticipWarning]
        done = f"Saved. Open it again with Workbench({str(file)!r})."
        self.session.notice = Notice("info", " ".join([done, *losses]))

    @file_command
    def resolve(self, keep_mine: bool) -> None:
        self.session.keeper.resolve(keep_mine=keep_mine)

    @file_command
    def settle_draft(self, restore: bool) -> None:
        self.session.settle_draft(restore=restore)

    @command
    def restore_findings(self, index: int = 0) -> None:
        """Bring back what an earlier workbench was told of this model; 0 is the latest."""
        session, earlier = self.session, self.session.stories.earlier
        if not 0 <= index < len(earlier):
            raise AnticipError(f"There are {len(earlier)} sets of earlier findings on this model.")
        story = earlier[index]
        session.revise(story.told_of)
        if lost := story.states.keys() - Story.of(session.moment).states.keys():
            text = f"Left out, since the model has changed: {listing(sorted(lost))}."
            session.notice = Notice("info", text)
