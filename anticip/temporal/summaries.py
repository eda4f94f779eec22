"""Availability, and sample trajectories."""

from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from anticip.circuit.swarm import generator
from anticip.errors import AnticipError, TooWide
from anticip.inference.beliefs import Beliefs
from anticip.inference.static import check_question
from anticip.model import Model
from anticip.temporal.forecast import forecast
from anticip.temporal.history import Events, Observations, times_of
from anticip.temporal.paths import Paths
from anticip.temporal.story import Story

if TYPE_CHECKING:
    import xarray as xr

_MOST_STATES = 2**27


def availability(
    model: Model, node: str, times: ArrayLike, observations: Observations = None, **keywords: Any
) -> "xr.DataArray":
    """P(the node is healthy) over "time". The keywords are those of `forecast`."""
    check_question("availability", model)
    healthy = model.nodes[node].healthy
    beliefs: Beliefs = forecast(model, times, observations, **keywords)
    found = beliefs[node].sel(state=healthy, drop=True)
    return found.rename(f"availability of {node}")


def simulate(
    model: Model,
    times: ArrayLike,
    runs: int = 1,
    *,
    seed: int = 0,
    repairs: Events = None,
    replacements: Events = None,
    punish: float = 1.0,
) -> "xr.DataArray":
    """Seeded sample trajectories: the name of a state for each "run", "time" and "node"."""
    import xarray as xr

    check_question("simulate", model)
    story, given = Story(model, None, repairs, replacements, punish), times_of(times)
    if not isinstance(runs, Integral) or runs < 1:
        raise AnticipError(f"runs= must be a whole number, 1 or more, not {runs!r}.")
    nodes = story.layout.nodes
    if runs * len(given) * len(nodes) > _MOST_STATES:
        raise TooWide(f"That is over {_MOST_STATES:,} states. Ask for fewer runs or times.")
    asked = story.history.snapped(given).tolist()
    paths, states = Paths(story.persistence, story.history, runs, generator(seed)), {}
    for time in sorted({*asked, *story.history.moments}):
        if time:
            paths.advance(time)
        paths.instant()
        states[time] = paths.states.T.copy()
    names = np.array([state for node in nodes.values() for state in node.states], object)
    starts = np.array([span.start for span in story.layout.spans], np.intp)
    found = names[np.stack([states[time] for time in asked], axis=1) + starts]
    coords = {"run": np.arange(runs), "time": given, "node": list(nodes)}
    return xr.DataArray(found, coords, list(coords), "state", {"time_unit": story.time_unit})
