"""Which panel is beside the canvas and which sheet covers it, and the rail that chooses."""

from collections.abc import Callable
from dataclasses import dataclass

import ipywidgets
import traitlets

from anticip.errors import UnknownName, listing, suggestion
from anticip.ui.canvas import Canvas
from anticip.ui.panel import Panel, command, json_trait

NETWORK = "Network"


@dataclass
class Place:
    """A tab or a sheet. `make` is called when it is first needed."""

    make: Callable[[], ipywidgets.Widget]
    when: Callable[[], bool] = lambda: True
    is_sheet: bool = False
    widget: ipywidgets.Widget | None = None


class Desk(Panel):
    """Shows one tab in `side` and at most one sheet in `centre`. Its own view is the rail."""

    view = traitlets.Unicode("rail").tag(sync=True)
    rail = json_trait()

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self.places: dict[str, Place] = {}
        self.tab = self.sheet = ""
        self.side = ipywidgets.Box().add_class("anticip-side")
        self.centre = ipywidgets.Box([canvas.add_class("anticip-canvas")])
        self.centre.add_class("anticip-centre")
        super().__init__(canvas.session)
        self.add_class("anticip-rail")
        self.session.bring_up = self.turn_to

    @property
    def tabs(self) -> list[str]:
        return [title for title, each in self.places.items() if not each.is_sheet and each.when()]

    def refresh(self) -> None:
        tabs = self.tabs
        if self.tab and self.tab not in tabs:
            self.turn_to(tabs[0])
        self.show(rail={"tabs": tabs, "chosen": self.tab})

    def widget(self, title: str) -> ipywidgets.Widget:
        """The panel with a title, made if need be."""
        with self.session.lock:
            place = self.places[title]
            if place.widget is None:
                place.widget = place.make()
                _reveal(place.widget, title in (self.tab, self.sheet))
                box = self.centre if place.is_sheet else self.side
                place.widget.add_class("anticip-cover" if place.is_sheet else "anticip-tab")
                box.children = [*box.children, place.widget]
            return place.widget

    def turn_to(self, title: str) -> ipywidgets.Widget:
        """Bring a tab or a sheet into view, or the network again."""
        with self.session.lock:
            titles = [*self.tabs, *(t for t, each in self.places.items() if each.is_sheet), NETWORK]
            if title not in titles:
                hint = suggestion(title, titles) or f" It has {listing(titles)}."
                raise UnknownName(f"This workbench has no panel {title!r}.{hint}")
            if title == NETWORK:
                self._choose(self.tab, "")
                return self._canvas
            if self.places[title].is_sheet:
                self._choose(self.tab, title)
            else:
                self._choose(title, self.sheet)
            return self.widget(title)

    @command
    def fold(self) -> None:
        """Give the side panel's room to the canvas."""
        self._choose("", self.sheet)

    def _choose(self, tab: str, sheet: str) -> None:
        before, now = {self.tab, self.sheet}, {tab, sheet}
        self.tab, self.sheet = tab, sheet
        if sheet and self._canvas.is_focused:  # its node may be deleted meanwhile
            self._canvas.focus_on(None)
        self._canvas.covered = bool(sheet)
        for title in (before ^ now) - {""}:
            if widget := self.places[title].widget:
                _reveal(widget, title in now)
        (self.centre.add_class if sheet else self.centre.remove_class)("anticip-covered")
        self.side.layout.display = None if tab else "none"
        self.session.changed()

    def close(self) -> None:
        for place in getattr(self, "places", {}).values():
            if place.widget:
                place.widget.close()
        super().close()


def _reveal(widget: ipywidgets.Widget, is_visible: bool) -> None:
    if isinstance(widget, Panel):
        widget.set_visible(is_visible)
    widget.layout.display = None if is_visible else "none"
