"""A model as the Python code that builds it."""

from collections.abc import Mapping
from dataclasses import asdict

from anticip.inference.static import check_question
from anticip.model import Case, Costs, Intensities, Lifetime, MarkovChain, Model
from anticip.model.curves import Curve

_WIDTH = 100
_MOST_CALLS = 200  # more cases than this are added as one edit, a line for each


def _arguments(value: object) -> list[tuple[str, object]]:
    """What the class of a curve, of dynamics or of costs takes; nothing for any other value."""
    match value:
        case Curve():
            return [(f"{key}=", each) for key, each in value.parameters.items()]
        case Lifetime(curve, age):
            return [("", curve), *[("age=", age)] * bool(age)]
        case MarkovChain(matrix, step):
            return [("", matrix.tolist()), ("step=", step)]
        case Intensities(matrices, parents):
            listed = [] if parents is None else [("parents=", list(parents))]
            return [("", matrices.tolist()), *listed]
        case Costs():
            return [(f"{key}=", cost) for key, cost in asdict(value).items() if cost is not None]
    return []


def _flat(value: object) -> str:
    if arguments := _arguments(value):
        return f"ac.{type(value).__name__}({', '.join(k + _flat(v) for k, v in arguments)})"
    match value:
        case str():
            # repr escapes whatever could end the string, so text stays text.
            return repr(value) if '"' in value or "'" in value else f'"{repr(value)[1:-1]}"'
        case dict():
            return "{" + ", ".join(f"{_flat(k)}: {_flat(v)}" for k, v in value.items()) + "}"
        case list():
            return "[" + ", ".join(map(_flat, value)) + "]"
        case tuple():
            return "(" + ", ".join(map(_flat, value)) + "," * (len(value) == 1) + ")"
    return repr(value)


def _laid_out(start: str, value: object, depth: int) -> str:
    """`start` and the value: on one line if it fits or is a table's row, else an item a line."""
    indent = "    " * depth
    line = f"{indent}{start}{_flat(value)},"
    if len(line) <= _WIDTH:
        return line
    if items := _arguments(value):
        start, brackets = f"{start}ac.{type(value).__name__}", "()"
    elif isinstance(value, dict):
        brackets, items = "{}", [(f"{_flat(key)}: ", item) for key, item in value.items()]
    elif isinstance(value, list) and not isinstance(value[0], float):
        brackets, items = "[]", [("", item) for item in value]
    else:
        return line
    inner = (_laid_out(key, item, depth + 1) for key, item in items)
    return "\n".join([f"{indent}{start}{brackets[0]}", *inner, f"{indent}{brackets[1]},"])


def call(function: str, positional: list[object], named: Mapping[str, object]) -> str:
    """A call as Python source, on one line if it fits."""
    arguments = [*(("", v) for v in positional), *((f"{k}=", v) for k, v in named.items())]
    line = f"{function}({', '.join(start + _flat(value) for start, value in arguments)})"
    if len(line) <= _WIDTH:
        return line
    return "\n".join([f"{function}(", *(_laid_out(*each, 1) for each in arguments), ")"])


def _parents_first(model: Model) -> bool:
    seen: set[str] = set()
    for name, node in model.nodes.items():
        if not seen.issuperset(node.parents + node.drivers):
            return False
        seen.add(name)
    return True


def to_python(model: Model) -> str:
    """Code that leaves an equal model, without the import report, in the variable `model`."""
    check_question("to_python", model)
    with model.lock:
        about = {"time_unit": model.time_unit, "now": model.now, "notes": model.notes}
        about = {key: value for key, value in about.items() if value != getattr(Model(), key)}
        nodes = {name: dict(model.keywords(name)) for name in model.nodes}
        if _parents_first(model):
            lines = [call("model = ac.Model", [model.name], about)]
            lines += [call("model.add", [name, k.pop("states")], k) for name, k in nodes.items()]
        else:
            # `add` wants parents first, but rates may form loops, and results follow the order.
            lines = ["nodes = {}"]
            lines += [call(f"nodes[{_flat(name)}] = dict", [], k) for name, k in nodes.items()]
            named = ", ".join(f"{k}={_flat(v)}" for k, v in {"name": model.name, **about}.items())
            lines.append(f"model = ac.Model.build(nodes, {named})")
        lines += [call("model.add_monitor", [*pair], {}) for pair in model.monitors.items()]
        lines += [call("model.bind", [name, dict(b)], {}) for name, b in model.bindings.items()]
        lines += [call("model.relate", [*r.key], {"strength": r.strength}) for r in model.relations]
        lines += ["model.describe(locked=True)"] * model.locked
        cases = model.cases
    for keywords in map(Case.keywords, cases) if len(cases) <= _MOST_CALLS else ():
        lines.append(call("model.add_case", [keywords.pop("findings")], keywords))
    if len(cases) > _MOST_CALLS:
        lines += ["model.add_cases([", *(f"    {case.keywords()!r}," for case in cases), "])"]
    return "\n".join(["import anticip as ac", "", *lines, ""])
