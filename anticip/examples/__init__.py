"""Small models to try things on, by name."""

from collections.abc import Callable

from anticip.errors import UnknownName, listing, suggestion
from anticip.examples.car import car
from anticip.examples.cooling import cooling
from anticip.model import Model

_EXAMPLES: dict[str, Callable[[], Model]] = {"car": car, "cooling": cooling}


def names() -> list[str]:
    """The names that `load` takes."""
    return list(_EXAMPLES)


def load(name: str) -> Model:
    """A fresh copy of an example. Its `notes` say where its numbers come from."""
    if name not in _EXAMPLES:
        raise UnknownName(
            f"There is no example {name!r}. The examples are {listing(_EXAMPLES)}."
            + suggestion(name, _EXAMPLES)
        )
    return _EXAMPLES[name]()
