"""Conversion to and from other libraries' objects. Each is imported only when it is needed."""

import warnings
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import numpy as np

from anticip.errors import AnticipWarning, ModelError, listing
from anticip.formats.splitting import SPLIT, narrowed
from anticip.formats.writing import beyond_the_network, without_time
from anticip.inference.static import check_question
from anticip.model import FILE_TOLERANCE, Keywords, Model

if TYPE_CHECKING:
    import networkx


def from_pgmpy(network: Any) -> Model:
    """Make a model of a pgmpy `DiscreteBayesianNetwork`. Names that aren't text become text."""
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    if not isinstance(network, DiscreteBayesianNetwork):
        raise ModelError(
            f"from_pgmpy takes a DiscreteBayesianNetwork, not a {type(network).__name__}."
        )
    cpds = {cpd.variable: cpd for cpd in network.get_cpds() if isinstance(cpd, TabularCPD)}
    if missing := [variable for variable in network.nodes if variable not in cpds]:
        raise ModelError(f"There is no TabularCPD for {listing(missing)}. Add or fit one.")
    nodes: dict[str, Keywords] = {}
    for variable in network.nodes:
        cpd, name = cpds[variable], str(variable)
        parents = cpd.variables[1:]
        if name in nodes:
            raise ModelError(f"Two variables are spelt {name!r}. Rename one.", name)
        if set(parents) != set(network.predecessors(variable)):
            raise ModelError(f"The CPD of {name} and its arcs name different parents.", name)
        table = np.moveaxis(np.asarray(cpd.values, dtype=np.float64), 0, -1)
        for axis, parent in enumerate(parents):
            # Each CPD has its own list of a parent's states, and they need not be in one order.
            here, states = list(cpd.state_names[parent]), list(cpds[parent].state_names[parent])
            if set(here) == set(states):
                table = table.take([here.index(state) for state in states], axis)
            elif here != list(range(len(states))):
                raise ModelError(
                    f"The CPD of {name} gives {parent} the states {listing(here)}, and its own "
                    f"gives it {listing(states)}. Make them agree.",
                    name,
                )
        nodes[name] = {
            "states": list(map(str, cpd.state_names[variable])),
            "parents": list(map(str, parents)),
            "table": table,
        }
    return Model.build(nodes, tolerance=FILE_TOLERANCE, name=str(network.name or "model"))


def to_pgmpy(model: Model) -> Any:
    """A pgmpy `DiscreteBayesianNetwork` with the model's names, arcs and full tables.

    A model with dynamics is given as it stands at `model.now`, with a warning.
    """
    check_question("to_pgmpy", model)
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    model, notes = without_time(model)
    model, wide = narrowed(model)
    if wide:
        notes.append(SPLIT.format(listing(node.name for node in wide)))
    notes += beyond_the_network(model)
    if notes:
        message = f"pgmpy holds only full tables, so {'; '.join(notes)}."
        warnings.warn(message, AnticipWarning, stacklevel=2)
    network = DiscreteBayesianNetwork()
    network.name = model.name
    network.add_nodes_from(model.nodes)
    network.add_edges_from(model.arcs)
    for name, node in model.nodes.items():
        table = model.table(name)
        states = {each: list(model.nodes[each].states) for each in (name, *node.parents)}
        columns = table.reshape(-1, len(node.states)).T.copy()
        evidence = list(node.parents), list(table.shape[:-1])
        network.add_cpds(TabularCPD(name, len(node.states), columns, *evidence, states))
    return network


def to_networkx(model: Model) -> "networkx.DiGraph[str]":
    """The model's graph. Each node carries the fields of its `Node` as attributes."""
    check_question("to_networkx", model)
    import networkx

    model = model.copy()
    graph: networkx.DiGraph[str] = networkx.DiGraph(name=model.name)
    for name, node in model.nodes.items():
        held = {each.name: getattr(node, each.name) for each in fields(node)}
        graph.add_node(name, **held | {"ratings": dict(node.ratings)})
    graph.add_edges_from(model.arcs)
    return graph
