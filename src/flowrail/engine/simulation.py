"""Recorded tool calls, judged again by the rules and settings as they are now.

The disk has changed since, and the record is redacted. So only checks whose own settings differ
are compared, and the others keep their recorded verdicts.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from flowrail.checks.in_rules.calls import enforce
from flowrail.checks.judgement import judge
from flowrail.contracts.monitor import PREFIX, hold
from flowrail.contracts.steps import Memory, Step
from flowrail.engine.journaling import as_recorded
from flowrail.engine.terms import CONTRACT, RULE, terms_of
from flowrail.engine.workspace import Workspace
from flowrail.events import Agent
from flowrail.journal.calls import call_of, summary
from flowrail.journal.seals import Json
from flowrail.journal.stats import decision_of
from flowrail.phase import Phase
from flowrail.rules.catalog import Catalog
from flowrail.text import local_time
from flowrail.workflow.sessions import Entry

# They go by what an agent had been sent or had delegated, which is not replayed.
_OF_THE_MOMENT = ("rules-first", "delegation")


@dataclass(frozen=True)
class Change:
    entry: int
    time: str
    session: str
    call: str
    check: str
    before: str
    after: str
    reason: str


@dataclass
class Simulation:
    calls: int = 0
    partial: int = 0
    """Calls whose text was redacted, cut or not kept. They can gain a verdict, but not lose one."""
    changes: list[Change] = field(default_factory=list)


def simulate(workspace: Workspace, catalog: Catalog, entries: Iterable[Json]) -> Simulation:
    result, replay = Simulation(), _Replay(workspace, catalog)
    for entry in entries:
        if entry.get("begins_turn"):
            replay.memories[entry["session"]].begin_turn(entry["at"])
        elif "call" in entry:
            result.calls += 1
            result.partial += "partial" in entry["call"]
            result.changes += replay.changes(entry)
    return result


class _Replay:
    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        self._workspace, self._rules = workspace, catalog.enforcing
        self._policy, contract = workspace.settings()[1:]
        self._terms = terms_of(self._policy, catalog, contract)
        skipped = [c for c in contract.clauses if c.needs_transcript or c.needs_whole_input]
        self._skipped = {PREFIX + clause.name for clause in skipped}
        clauses = tuple(clause for clause in contract.clauses if clause not in skipped)
        self._contract, self._terrain = replace(contract, clauses=clauses), workspace.terrain()
        past = {name: entry["checks"] for name, entry in workspace.journal.terms().items()}
        self._same = {name for name, terms in past.items() if terms == self._terms}
        self._unchanged = {name: dict(t.items() & self._terms.items()) for name, t in past.items()}
        self.memories: defaultdict[str, Memory] = defaultdict(Memory)

    def changes(self, entry: Json) -> Iterator[Change]:
        if entry["terms"] in self._same and not self._contract.clauses:
            return
        unchanged = self._unchanged.get(entry["terms"], {})
        then, now = _by_check(entry.get("verdicts", ())), _by_check(self._verdicts(entry))
        for check in dict.fromkeys([*then, *now]):
            before, after = decision_of(then[check]), decision_of(now[check])
            verdict = (now[check] or then[check])[0]
            term = _term_of(verdict)
            may_be_hidden = "partial" in entry["call"] and term in self._terms and after == "pass"
            is_replayed = check not in _OF_THE_MOMENT and check not in self._skipped
            if before != after and is_replayed and term not in unchanged and not may_be_hidden:
                call = summary(entry["call"], self._workspace.project.root)
                when = local_time(entry["at"])
                yield Change(
                    entry["n"],
                    when,
                    entry["session"],
                    call,
                    check,
                    before,
                    after,
                    verdict["reason"],
                )

    def _verdicts(self, entry: Json) -> list[Json]:
        fields, phase = entry["call"], Phase(entry.get("phase", Phase.NONE))
        task = Entry(phase, entry["task"]) if "task" in entry else None
        case = self._workspace.case(call_of(fields), Path(fields["cwd"]), task, self._policy)
        case.terrain = self._terrain  # It remembers git's answers.
        judgement = judge(case)
        enforce(judgement, case, self._rules)
        if case.is_analysed:
            agent = Agent(entry.get("agent", ""), entry.get("agent_type", ""))
            is_held = any(each["check"] == "rules-first" for each in entry.get("verdicts", ()))
            step, memory = (
                Step(case, agent, phase, None, entry["at"]),
                self.memories[entry["session"]],
            )
            outcome = hold(self._contract, step, memory, is_held or judgement.is_denied)
            judgement.verdicts += outcome.verdicts
        return list(map(as_recorded, judgement.verdicts))


def _by_check(verdicts: Iterable[Json]) -> defaultdict[str, list[Json]]:
    grouped: defaultdict[str, list[Json]] = defaultdict(list)
    for verdict in verdicts:
        if not verdict.get("afterwards"):
            as_set = verdict | {"action": verdict.get("set_to", verdict["action"])}
            grouped[verdict.get("rule") or verdict["check"]].append(as_set)
    return grouped


def _term_of(verdict: Json) -> str:
    if "rule" in verdict:
        return f"{RULE}{verdict['rule']}"
    return CONTRACT if verdict["check"].startswith(PREFIX) else str(verdict["check"])
