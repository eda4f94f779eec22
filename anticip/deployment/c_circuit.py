"""A model's circuit as the text of a C99 file."""

from collections.abc import Sequence

import numpy as np

from anticip.circuit.circuit import TRUSTED_TOTAL, plan_for
from anticip.circuit.factors import Factor, flat, pad
from anticip.circuit.plan import REUSED
from anticip.circuit.program import lower
from anticip.deployment.spelling import c_list, c_source, c_string, identifiers
from anticip.errors import TooWide
from anticip.inference.compiled import compiled
from anticip.inference.evidence import Evidence, likelihood
from anticip.inference.layout import Layout
from anticip.model import Model
from anticip.temporal.look import infer

MAX_INSTRUCTIONS = 2**23
_MOST_PRODUCTS = 2**24


class CCircuit:
    """The nodes of `layout` come first in the `static` network, whose others are summed out."""

    def __init__(self, layout: Layout, static: Model, assumed: Evidence) -> None:
        self._layout = layout
        network = compiled(static, frozenset()).network
        sizes, numbers = list(network.layout.sizes), network.layout.numbers
        factors = network.factors(network.everything(), {}, sizes)
        factors += [
            Factor((numbers[name],), likelihood(static.nodes[name], finding))
            for name, finding in assumed.items()
        ]
        asked = [(node,) for node in range(len(layout.sizes))]
        factors += pad(sizes, [*asked, *(factor.scope for factor in factors)])
        plan, tables = plan_for(sizes, asked, factors, _MOST_PRODUCTS, REUSED), flat(factors)
        if not (program := plan and lower(plan, layout.sizes, tables > 0, MAX_INSTRUCTIONS)):
            raise TooWide(
                f"This model's circuit has over {MAX_INSTRUCTIONS:,} instructions, too many to "
                "export. Export its subsystems one by one, or remove nodes that are never observed."
            )
        self._program, self._constants = program, np.append(tables[program.parameters], 1.0)
        self._assumed = np.exp(infer(static, assumed).log_evidence)
        self._index_bytes = 2 if program.slots <= 2**16 else 4
        self.instructions = len(program.instructions)
        self.memory = 8 * program.slots
        self.constant_memory = 3 * self._index_bytes * self.instructions + self._constants.nbytes

    def source(self, prefix: str, moment: str) -> str:
        """`moment` is a line for the opening comment, and so must hold no text of the user's."""
        program, nodes = self._program, self._layout.nodes.values()
        places = _places(self._layout, prefix)
        columns = (column.tolist() for column in program.instructions.T)
        return c_source(
            "circuit.c.in",
            prefix,
            moment=moment and f"\n * {moment}",
            nodes=len(nodes),
            states=program.width,
            slots=program.slots,
            total=program.total,
            length=self.instructions,
            forward=program.forward,
            memory=self.memory,
            constant=self.constant_memory,
            index=f"uint{8 * self._index_bytes}_t",
            trusted=TRUSTED_TOTAL,
            assumed=float(self._assumed),
            places=c_list(places, 1),
            last=places[-1],
            node_names=c_list((c_string(node.name) for node in nodes), 1),
            state_names=c_list((c_list(map(c_string, n.states), 8).lstrip() for n in nodes), 1),
            first=c_list(map(str, [0, *(span.stop for span in self._layout.spans)]), 12),
            constants=c_list(map(repr, self._constants.tolist()), 4),
            code=c_list(map("{{{},{},{}}}".format, *columns), 5),
        )


def _places(layout: Layout, prefix: str) -> Sequence[str]:
    names = (f"{n.name} is {state}" for n in layout.nodes.values() for state in n.states)
    # The file's own names have no IS in them, so none is taken.
    return [f"{prefix.upper()}_{name}" for name in identifiers(names, upper=True)]
