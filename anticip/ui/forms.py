"""How a model, a node and a report look in a notebook."""

from collections.abc import Iterable, Sequence
from html import escape

from anticip.markup import shielded
from anticip.model import Model, Node, Report
from anticip.ui.picture import draw
from anticip.ui.scene import compose, opening_view, title_of
from anticip.ui.solver import Moment, Solver

MOST_SOLVED = 300  # nodes; showing a larger model must not start a long computation
MOST_REMARKS = 200


def model_svg(model: Model) -> str:
    moment = Moment(model.snapshot())
    nodes = moment.snapshot.nodes
    answer = Solver().solve(moment) if len(nodes) <= MOST_SOLVED else None
    return draw(compose(nodes, opening_view(nodes)), moment, answer)


def _table(caption: str, rows: Iterable[Sequence[object]]) -> str:
    cell = '<td style="text-align:left">{}</td>'
    body = "".join(
        "<tr>" + "".join(cell.format(escape(str(value))) for value in row) + "</tr>" for row in rows
    )
    return shielded(f"<b>{escape(caption)}</b><table>{body}</table>")


def node_html(node: Node) -> str:
    costs = {action: cost for action, cost in vars(node.costs).items() if cost is not None}
    facts = {
        "name": node.name,
        "role": node.role,
        "states": ", ".join(s + " (healthy)" * (s == node.healthy) for s in node.states),
        "parents": ", ".join(node.parents),
        "numbers": type(node.distribution).__name__ + " (placeholder)" * node.placeholder,
        "group": " / ".join(node.group),
        **{f"cost to {action}": f"{cost:g}" for action, cost in costs.items()},
        "severity": "" if node.severity is None else f"{node.severity:g}",
        **{name: f"{rating:g}" for name, rating in node.ratings.items()},
        "source": node.source,
        "notes": node.notes,
    }
    return _table(title_of(node), (fact for fact in facts.items() if fact[1]))


def report_html(report: Report) -> str:
    rows = [
        (str(remark.kind), remark.place, remark.text) for remark in report.remarks[:MOST_REMARKS]
    ]
    if more := len(report.remarks) - len(rows):
        rows.append(("…", "", f"{more:,} more; print the report to see them all."))
    return _table(f"Report on {report.source}", rows)
