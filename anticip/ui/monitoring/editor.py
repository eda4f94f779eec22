"""The Monitors panel: formulas, their bindings, and why a verdict is what it is."""

from typing import Any

import traitlets

from anticip.errors import AnticipError
from anticip.model.watch import Watch, binding_name
from anticip.monitors.editing import TEMPLATES, vocabulary
from anticip.monitors.explaining import Reason
from anticip.monitors.syntax import FormulaError, quote
from anticip.monitors.words import in_words
from anticip.ui.monitoring.feeding import Feeder
from anticip.ui.monitoring.watched import Watched
from anticip.ui.monitoring.watcher import Watcher
from anticip.ui.panel import command, json_trait
from anticip.ui.scene import title_of

_DEEPEST = 16  # levels of a reason


class Monitors(Feeder):
    """Edits a model's monitors, and holds the telemetry on which they are replayed."""

    view = traitlets.Unicode("monitors").tag(sync=True)
    formulas = json_trait()
    language = json_trait()
    verdicts = json_trait()
    state = json_trait()
    drafts: Any = traitlets.List().tag(sync=True)  # set by the front end, for after a page reload

    def __init__(self, watcher: Watcher) -> None:
        self._listed: object = None
        super().__init__(watcher)

    def wait(self, timeout: float | None = None) -> bool:
        """Wait until the verdicts, and the reason for one, are worked out."""
        steps = (self.session.wait, self.watcher.wait) * 2 + (self.session.wait,)
        return all(wait(timeout) for wait in steps)

    def _keep_up(self) -> None:
        if self.is_visible:
            self._refresh()
        else:
            self.watcher.update()  # the timeline's rows need it

    def refresh(self) -> None:
        watcher, snapshot = self.watcher, self.session.moment.snapshot
        watcher.update()
        if (listed := (snapshot.watch, snapshot.nodes, self.signals)) != self._listed:
            self._listed = listed
            self._list(snapshot.watch)
        watched, why = watcher.watched, watcher.why
        sample = watched.sample_at(self.session.time) if watched else 0
        is_asked = watcher.explaining and why and why.name == watcher.chosen
        self.show(
            verdicts={n: watched.said(n, sample) for n in watched.verdicts} if watched else {},
            state={
                "chosen": watcher.chosen,
                "source": self._source(),
                "problem": self.session.explain_beside(watcher.problem),
                "hasReason": bool(watched and watcher.has_reason(watched, watcher.chosen)),
                "isExplaining": watcher.explaining,
                "why": _told(why.reason, why.reason.deciding, why.watched)
                if why and is_asked
                else None,
            },
        )

    def _list(self, watch: Watch) -> None:
        nodes = self.session.moment.nodes
        states = [(name, state) for name, node in nodes.items() for state in node.states]
        labels = {binding_name(n, s): f"{title_of(nodes[n])}: {s}" for n, s in states}
        self.show(
            formulas=[
                {
                    "name": name,
                    "label": name if name in watch.monitors else labels[name],
                    "text": text,
                    "isBinding": name not in watch.monitors,
                    "feeds": [
                        (key, labels[key])
                        for node, state, formula in watch.bound()
                        if formula == quote(name) and (key := binding_name(node, state))
                    ],
                    **self.check(name, text),
                }
                for name, text in watch.formulas().items()
            ],
            language={
                "completions": vocabulary(self.signals, watch.monitors, states),
                "templates": TEMPLATES,
                "states": list(labels.items()),
            },
        )

    @command
    def check(self, name: str, text: str) -> dict[str, Any]:
        """A formula in words, or what is wrong with it and where. "" names a new monitor."""
        try:
            self._try(name or "new monitor", text)
        except AnticipError as error:
            if isinstance(error, FormulaError) and error.text == text:
                reason = error.reason[:1].upper() + error.reason[1:]
                return {
                    "words": "",
                    "error": reason,
                    "span": _in_utf16(text, error.start, error.end),
                }
            return {"words": "", "error": str(error), "span": None}
        return {"words": in_words(text), "error": "", "span": None}

    def _try(self, name: str, text: str) -> None:
        session, watch = self.session, self.watcher.watch
        if watch.formulas().get(name) != text:
            for node, state in (bound := self.watcher.bound(name)):
                binding = {**watch.bindings[node], state: text}
                watch = watch.with_binding(session.moment.nodes[node], binding)
            watch = watch if bound else watch.with_monitors({name: text})
            watch.checked(session.moment.nodes)
        if session.playback and session.playback.recording.columns:
            program, recording = self.watcher.program_of(watch), session.playback.recording
            for signal in program.needs(name).signals:
                if recording.find(signal) is None:
                    raise program.lacks(signal, recording.columns)

    @command
    def choose(self, name: str) -> None:
        """Open a monitor or a binding, and plot what it reads. "" goes back to the list."""
        with self.session.lock:
            self.watcher.chosen = name
            self.session.changed()

    @command
    def explain(self, wanted: bool = True) -> None:
        self.watcher.explaining = wanted

    @command
    def add(self, name: str, text: str) -> None:
        self.session.model.add_monitor(name.strip(), text)
        self.choose(name.strip())

    @command
    def write(self, name: str, text: str) -> None:
        self.watcher.rewrite(name, text)

    @command
    def rename(self, name: str, to: str) -> None:
        self.session.model.rename_monitor(name, to.strip())
        self.choose(to.strip())

    @command
    def remove(self, name: str) -> None:
        """Remove a binding; or a monitor, with the bindings that are just its name."""
        model = self.session.model
        with self.session.step():
            direct = [(n, s) for n, s, text in self.watcher.watch.bound() if text == quote(name)]
            for node, state in self.watcher.bound(name) or direct:
                if rest := {s: text for s, text in model.bindings[node].items() if s != state}:
                    model.bind(node, rest)
                else:
                    model.unbind(node)
            if name in model.monitors:
                model.remove_monitor(name)

    @command
    def bind(self, name: str, to: str) -> None:
        """Make a monitor the formula of a state, which is named as a binding is."""
        model = self.session.model
        states = {
            binding_name(n, s): (n, s) for n, node in model.nodes.items() for s in node.states
        }
        if to not in states:
            raise AnticipError(f"The model no longer has the state {to}. Choose another.")
        node, state = states[to]
        model.bind(node, {**model.bindings.get(node, {}), state: quote(name)})

    @command
    def go_to(self, time: float) -> None:
        self.session.move_cursor(time)


def _in_utf16(text: str, start: int, end: int) -> list[int]:
    """Positions as a browser counts them."""
    return [len(text[:at].encode("utf-16-le", "replace")) // 2 for at in (start, end)]


def _told(reason: Reason, deciding: Reason, watched: Watched, depth: int = 0) -> dict[str, Any]:
    causes = {(each.text, each.sample): each for each in reason.because if depth < _DEEPEST}
    value = reason.value
    said = f"{value:.5g}" if isinstance(value, float) else str(value)
    return {
        "text": reason.text,
        "value": {True: "true", False: "false", None: "unknown"}[value]
        if isinstance(value, bool | None)
        else said,
        "time": float(watched.x[reason.sample]),
        "place": watched.place_of(reason.sample),
        "note": reason.note,
        "decides": reason is deciding,
        "because": [_told(each, deciding, watched, depth + 1) for each in causes.values()],
    }
