"""The faults that are sought and the nodes that can be sensed, with their costs."""

import numpy as np
import pandas as pd

from anticip.inference.layout import Layout
from anticip.model import Model
from anticip.troubleshooting.question import Columns
from anticip.troubleshooting.rules import Chosen, Prices, faults_of, is_assumed, tests_of


class Menu:
    """`tests` are the chosen nodes, by default the tests, the health nodes and the faults.

    The model's nodes come first in any static network made from it, so the columns fit those too.
    """

    def __init__(self, model: Model, faults: Chosen, tests: Chosen) -> None:
        self.layout, self.prices = Layout(model.nodes.values()), Prices(model)
        self.faults = Columns(self.layout, faults_of(model, faults))
        sought, nodes = set(self.faults.names), model.nodes.values()
        self.parts = sought | {node.name for node in nodes if node.is_health}
        """What can be inspected and repaired."""
        usual = (node for node in nodes if node.role == "test" or node.name in self.parts)
        self.tests = Columns(self.layout, usual if tests is None else tests_of(model, tests))
        self.index = pd.Index(self.tests.names, name="node")
        kinds = ["inspection" if name in self.parts else "test" for name in self.tests.names]
        self.kinds = pd.Index(kinds).array  # so that no table has to work out its type
        self.costs = np.array([self.prices.of(node) for node in self.tests.nodes], float)
        self.assumed = np.array([is_assumed(node) for node in self.tests.nodes], bool)


def menu_of(model: Model, faults: Chosen, tests: Chosen) -> Menu:
    """The last one is kept, since each click asks for it again. Hold the model's lock."""
    sought = None if faults is None else [node.name for node in faults_of(model, faults)]
    offered = None if tests is None else [node.name for node in tests_of(model, tests)]
    key, menu = model.derived.get(__name__, (None, None))
    if key != (model.revision, sought, offered):
        menu = Menu(model, sought, offered)
        model.derived[__name__] = (model.revision, sought, offered), menu
    assert isinstance(menu, Menu)
    return menu
