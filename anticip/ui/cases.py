"""The panel of past cases: the similar ones, all of them, and the relations."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import traitlets

from anticip.cases.reading import prepared
from anticip.cases.recall import recall
from anticip.cases.suspects import suspects_of
from anticip.errors import AnticipWarning, EvidenceError
from anticip.model.case import Term
from anticip.model.relations import End
from anticip.troubleshooting.actions import downstream
from anticip.ui import cases_pages
from anticip.ui.findings import Findings, arguments
from anticip.ui.jobs import Job
from anticip.ui.marks import Mark
from anticip.ui.moment import Moment
from anticip.ui.notices import Notice, explain
from anticip.ui.panel import command, file_command, json_trait
from anticip.ui.pasting import required
from anticip.ui.scene import title_of
from anticip.ui.session import Session
from anticip.ui.slow import Question, SlowPanel, present_moment
from anticip.ui.uploads import Receiver
from anticip.ui.visits import deeds
from anticip.ui.wording import fault_title


@dataclass(frozen=True)
class _Choices:
    page: str = "Similar"
    k: int = 3
    search: str = ""
    opened: str | None = None


class Page(NamedTuple):
    shown: dict[str, Any]
    marks: tuple[Mark, ...] = ()


class Cases(Receiver, SlowPanel[Page]):
    """Recalls cases for the session's findings, keeps new ones, and edits cases and relations."""

    view = traitlets.Unicode("cases").tag(sync=True)
    state = json_trait()

    def __init__(self, session: Session) -> None:
        self._choices = _Choices()
        self._reading: Path | None = None
        self._importing = Job(self._import, daemon=False)
        super().__init__(session)

    def options(self) -> _Choices:
        return self._choices

    def refresh(self) -> None:
        super().refresh()
        model = self.session.model
        counts = {"cases": len(model.cases), "relations": len(model.relations)}
        reading = self._reading and self._reading.name
        self.show(state={**vars(self._choices), **counts, "reading": reading})

    def work(self, question: Question) -> Page:
        model, choices = question.model, question.options
        if choices.page == "Relations":
            return Page({"page": choices.page, **cases_pages.relations(model)})
        if choices.page == "All":
            causes = cases_pages.causes(model.nodes, suspects_of(model, None))
            listed = cases_pages.library(model, choices.search, choices.opened)
            return Page({"page": choices.page, "causes": causes, **listed})
        moment = question.moment
        as_found = _as_found(moment)
        found = recall(
            model,
            arguments(as_found, moment.nodes, forced=False),
            k=choices.k,
            at=question.at,
            do=arguments(as_found, moment.nodes, forced=True),
            single_fault=question.single_fault,
        )
        shown = {
            "page": choices.page,
            "findings": sum(each.kind == "is" for each in as_found.values()),
            "elsewhen": len(moment.elsewhen),
            "repairs": _repairs(moment, as_found),
            **cases_pages.similar(found, choices.opened),
        }
        reasons = [r for m in found.matches if m.case.name == choices.opened for r in m.reasons]

        def nodes(kind: str) -> list[str]:
            return [each.finding[0] for each in reasons if each.kind == kind]

        return Page(
            shown,
            (
                Mark("shared", nodes("shared"), "green"),
                Mark("related", nodes("related"), "blue"),
                Mark("differs", nodes("differs"), "orange"),
            ),
        )

    def present(self, found: Page | None) -> None:
        self.show(result=found and found.shown)
        self.mark(*(found.marks if found else ()))

    def wait(self, timeout: float | None = 60) -> Page | None:
        self._importing.wait(timeout)
        return super().wait(timeout)

    @command
    def choose(self, **choices: Any) -> None:
        """Change the page, k, the search or the opened case."""
        self._choices = replace(self._choices, **choices)

    @command
    def reveal(self, name: str) -> None:
        self.session.select([name], reveal=True)

    @command
    def keep(self, confirmed: Sequence[Term] = (), solution: str = "", name: str = "") -> None:
        """Keep the present findings as a case. Those that are no plain state go into its notes."""
        session = self.session
        with session.step():
            nodes, causes = session.model.nodes, dict(confirmed)
            seen, rest = {}, []
            for node, finding in _as_found(present_moment(session)).items():
                states = finding.states(nodes[node])
                if finding.kind != "is":
                    rest.append(f"{node}: {finding.words(nodes[node])}")
                elif causes.get(node) != states[0]:
                    seen[node] = states[0]
            if not seen:
                raise EvidenceError("A case needs a finding. Click a state on the canvas first.")
            notes = f"Also, {'; '.join(rest)}." if rest else ""
            options: Any = {"name": name.strip()} if name.strip() else {}
            case = session.model.add_case(
                seen, confirmed=causes, solution=solution.strip(), notes=notes, **options
            )
        self._choices = replace(self._choices, opened=case.name)
        said = f"Kept as {case.name!r}." + " Only plain findings count in it." * bool(rest)
        session.notice = Notice("info", said)

    @command
    def update_case(self, case: str, **changes: Any) -> None:
        if "confirmed" in changes:
            changes["confirmed"] = dict(changes["confirmed"])
        changed = self.session.model.update_case(case, **changes)
        self._choices = replace(self._choices, opened=changed.name)

    @command
    def weigh(self, case: str, node: str, text: str) -> None:
        relevance = {
            **self.session.model.cases[case].relevance,
            node: required(text, "A relevance"),
        }
        self.session.model.update_case(case, relevance=relevance)

    @command
    def remove_case(self, case: str) -> None:
        self.session.model.remove_case(case)

    @command
    def relate(self, source: str, target: str, kind: str, strength: str) -> None:
        """The ends are as typed: a node, `node=state`, or a concept."""
        model = self.session.model
        known = cases_pages.ends_of(model)

        def end(text: str) -> End:
            node, _, state = (part.strip() for part in text.partition("="))
            return known.get(text.strip(), (node, state) if node in model.nodes else text.strip())

        with warnings.catch_warnings(record=True) as doubts:
            warnings.simplefilter("always", AnticipWarning)
            model.relate(end(source), end(target), kind.strip(), required(strength, "A strength"))
        if doubts:
            self.session.notice = Notice("info", str(doubts[0].message))

    @command
    def set_strength(self, key: tuple[End, End, str], text: str) -> None:
        self.session.model.relate(*key, required(text, "A strength"))

    @command
    def unrelate(self, key: tuple[End, End, str]) -> None:
        self.session.model.unrelate(*key)

    @file_command
    def import_upload(self, ticket: str) -> None:
        self._reading = self.uploaded(ticket)
        self._importing.request()

    def _import(self) -> None:
        session, path = self.session, self._reading
        if path is None:
            return
        try:
            read = prepared(session.model, path)
            with session.lock, session.guarding(edits=True), session.step():
                added, remarks = read.add_to(session.model)
            said = [f"Cases imported from {path.name}: {len(added):,}.", *remarks]
            notice = Notice("info", " ".join(said))
        except Exception as error:  # on this thread it would be seen nowhere
            notice = Notice("error", explain(error))
        with session.lock:
            session.notice, self._reading = notice, None if self._reading is path else self._reading
            session.changed()


def _as_found(moment: Moment) -> Findings:
    """The findings that tell of the system before this visit's repairs, which cure the symptoms."""
    found, changed = dict(moment.forced), set[str]()
    for entry in (deed.entry for deed in deeds(moment) if deed.is_present):
        if entry.finding is None:
            changed |= downstream(moment.nodes, entry.node, moment.forced)
        elif entry.node not in changed:
            found[entry.node] = entry.finding
    return found


def _repairs(moment: Moment, as_found: Findings) -> dict[str, Any]:
    """What this visit's repairs say of its case. A part repaired on suspicion is not confirmed."""
    confirmed, done = {}, []
    for entry in (d.entry for d in deeds(moment) if d.is_present and d.entry.finding is None):
        node, finding = moment.nodes[entry.node], as_found.get(entry.node)
        done.append(f"{'Fixed' if entry.act == 'repair' else 'Replaced'} {title_of(node)}.")
        if finding and finding.kind == "is" and finding.states(node)[0] != node.healthy:
            confirmed[node.name] = finding.states(node)[0]
    causes = [(term, fault_title(moment.nodes, term)) for term in confirmed.items()]
    return {"confirmed": causes, "solution": " ".join(done)}
