"""XMLBIF 0.3, as JavaBayes, AIspace, Weka, pgmpy and pyAgrum write it."""

from xml.etree import ElementTree

from anticip.formats import properties
from anticip.formats.reading import Draft, Unmodelled, Unreadable, numbers
from anticip.formats.writing import Export, rows
from anticip.formats.xmltree import Element, add, document, legal
from anticip.model import Model


def read(root: Element, source: str) -> Model:
    network = root.one("network")
    if old := network.all("probability"):
        raise Unreadable(
            "<PROBABILITY> belongs to XMLBIF before 0.3, which is not read. "
            "Save the network as XMLBIF 0.3.",
            old[0].line,
        )
    network.allow("name", "property", "variable", "definition")
    notes = properties.parse(each.text for each in network.all("property")).get("notes")
    draft = Draft(source, {"name": network.text_of("name"), "notes": notes})
    unmodelled = Unmodelled()
    for variable in network.all("variable"):
        name, kind = variable.text_of("name"), variable.attributes.get("type", "nature").lower()
        if kind not in ("nature", "chance", "discrete"):
            unmodelled.add(kind, name, variable.line)
            continue
        states = [outcome.text for outcome in variable.all("outcome")]
        described = properties.parse(each.text for each in variable.all("property"))
        if described.get("notes") == name:  # pyAgrum's description when there is none
            del described["notes"]
        draft.declare(name, variable.line, states=states, **described)
    unmodelled.refuse()
    for definition in network.all("definition"):
        definition.allow("for", "given", "table", "property")
        table = definition.one("table")
        parents = [given.text for given in definition.all("given")]
        values = numbers(table.text.split(), table.line)
        draft.table(definition.one("for").text, parents, values, definition.line)
    draft.require_tables()
    return draft.build()


def _spell(name: str) -> str:
    return legal(name) or "_"


def write(model: Model) -> tuple[str, list[str]]:
    holds = ["labels", "notes", "positions", "model notes"]
    export = Export(model, holds, _spell, _spell, legal)
    export.narrow()
    root = ElementTree.Element("BIF", VERSION="0.3")
    network = add(root, "NETWORK")
    add(network, "NAME", export.model.name)
    if export.model.notes:
        add(network, "PROPERTY", f"notes = {export.model.notes}")
    for node in export.nodes:
        variable = add(network, "VARIABLE", TYPE="nature")
        add(variable, "NAME", node.name)
        for state in node.states:
            add(variable, "OUTCOME", state)
        if node.position:
            add(variable, "PROPERTY", properties.position(node.position))
        for key, text in [("label", node.label), ("notes", node.notes)]:
            if text:
                add(variable, "PROPERTY", f"{key} = {text}")
    for node, table in zip(export.nodes, export.tables().values(), strict=True):
        definition = add(network, "DEFINITION")
        add(definition, "FOR", node.name)
        for parent in node.parents:
            add(definition, "GIVEN", parent)
        add(definition, "TABLE", "\n        ".join(rows(table)))
    return document(root), export.losses
