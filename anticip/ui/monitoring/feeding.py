"""The half of the Monitors panel that takes telemetry: a file, a table or a live source."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from anticip.errors import AnticipError
from anticip.monitors.logs import from_file
from anticip.monitors.recording import from_memory
from anticip.monitors.stream import Samples
from anticip.monitors.syntax import quote
from anticip.monitors.telemetry import Signals, check_options
from anticip.monitors.texts import is_code
from anticip.tables import Question
from anticip.telemetry.replay import is_live
from anticip.telemetry.result import Replay
from anticip.ui.monitoring.live import Live
from anticip.ui.monitoring.playback import Playback
from anticip.ui.monitoring.watcher import MOST_PLOTS, Watcher
from anticip.ui.notices import explain
from anticip.ui.panel import command
from anticip.ui.uploads import Receiver


class Feeder(Receiver):
    def __init__(self, watcher: Watcher) -> None:
        self.watcher = watcher
        self.live: Live | None = None
        self._title = ""
        super().__init__(watcher.session)

    @property
    def result(self) -> Replay:
        """What `replay` gives for the model and findings as they are. Raises what it raises."""
        with self.session.lock:
            playback, moment = self._playback(), self.session.moment
        found = playback.watched(moment).replay
        assert found is not None
        return found

    @property
    def signals(self) -> list[str]:
        """The columns of the telemetry."""
        playback = self.session.playback
        return [c for c in playback.recording.columns if isinstance(c, str)] if playback else []

    def load(self, signals: Signals | Iterable[Samples], **options: Any) -> None:
        """Replay other telemetry. `options` are the keywords of `replay` for reading it."""
        check_options(options)
        options = {key: value for key, value in options.items() if value is not None}
        live, watch = None, self.watcher.watch
        if is_live(signals):
            live = Live(signals, self._grown)
            recording, title = live.recording, "Live source"
        elif isinstance(signals, str | os.PathLike):
            wanted = [key for key in watch.program().inputs if isinstance(key, str)]
            reading = (options.get(key) for key in ("sheet", "header", "decimal", "encoding"))
            recording, title = from_file(signals, wanted, *reading), Path(signals).name
        else:
            recording = from_memory(signals)
            recording.columns = {name: column.copy() for name, column in recording.columns.items()}
            title = str(getattr(signals, "attrs", {}).get("source", "Table from Python"))
        with self.session.lock:
            self._play(Playback(recording, options, None if live else 0.0, bool(live)))
            self.live, self._title = live, title
            pinned = [name for name in self.watcher.pinned if name in self.signals]
            self.watcher.pinned = tuple(pinned)
        if live:
            live.start()

    @command
    def stop(self) -> None:
        """Take no more samples from a live source. Those so far stay."""
        if self.live:
            self.live.stop()

    @command
    def eject(self) -> None:
        """Put the telemetry away, and leave the replay."""
        with self.session.lock:
            self._play(None)

    @command
    def open_upload(self, ticket: str) -> None:
        self.load(self.uploaded(ticket))

    @command
    def follow(self) -> None:
        """Keep the cursor on the newest sample."""
        self.session.move_cursor(None)

    @command
    def read_with(self, option: str, value: Any) -> None:
        """Change a keyword such as `time` or `run`. An empty value leaves it out."""
        playback = self._playback()
        options = {key: each for key, each in playback.options.items() if key != option}
        if value not in ("", None):
            options[option] = value
        self.session.play(replace(playback, options=options))

    @command
    def pin(self, name: str) -> None:
        """Plot a signal, whichever formula is chosen."""
        with self.session.lock:
            recording = self._playback().recording
            name = recording.named(name, "name")
            if is_code(np.fmax.reduce(recording.numbers(name, text=True), initial=0)):
                raise AnticipError(
                    f"{name} holds text, so it has no line. Watch it with a monitor that compares "
                    f'it with text, as in {quote(name)} == "idle".'
                )
            others = [each for each in self.watcher.pinned if each != name]
            self.watcher.pinned = (*others, name)[-(MOST_PLOTS - 2) :]
            self.session.changed()

    def _playback(self) -> Playback:
        if self.session.playback is None:
            raise AnticipError("There is no telemetry. Give it with workbench.replay(signals).")
        return self.session.playback

    def _play(self, playback: Playback | None) -> None:
        self.stop()
        self.live = None
        if self.session.moment.chronicle.window:  # it is of another axis
            self.session.set_chronicle(window=None)
        self.session.play(playback)

    def _grown(self, live: Live) -> None:
        with self.session.lock:
            if live is self.live:
                self.session.play(replace(self._playback(), recording=live.recording))

    def _source(self) -> dict[str, Any] | None:
        session, live = self.session, self.live
        if (playback := session.playback) is None:
            return None
        answer, chronicle = session.answer, session.moment.chronicle
        error = answer.error if answer and answer.playback and not answer.watched else None
        if live and live.is_running and not playback.recording.length:
            error = None
        problems = live.problem if live else "", explain(error) if error else ""
        return {
            "title": self._title,
            "samples": playback.recording.length,
            "columns": self.signals,
            "time": str(playback.options.get("time", "")),
            "run": str(playback.options.get("run", "")),
            "isLive": bool(live and live.is_running),
            "isFollowing": playback.time is None,
            "problem": " ".join(problems).strip(),
            "question": (error.keyword, list(error.choices))
            if isinstance(error, Question) and error.keyword
            else None,
            "leavesOut": bool(chronicle.entries or chronicle.single_fault),
        }

    def close(self) -> None:
        if live := getattr(self, "live", None):
            live.stop()
        super().close()
