"""Holding each step to a contract."""

from dataclasses import dataclass, field

from flowrail.checks.case import Case
from flowrail.contracts.clause import CallClause, Clause
from flowrail.contracts.contract import Contract
from flowrail.contracts.operators import ToolList
from flowrail.contracts.steps import Memory, Step
from flowrail.errors import FlowError
from flowrail.events import Action, Verdict
from flowrail.text import count

PREFIX = "contract: "


@dataclass
class Observation:
    """What the journal keeps of a step. A session's report is made from these alone."""

    hard: list[int] = field(default_factory=lambda: [0, 0])
    """How many clauses were kept, of how many."""
    soft: list[int] = field(default_factory=lambda: [0, 0])
    violations: list[str] = field(default_factory=list)
    recovered: list[int] = field(default_factory=list)
    """The steps that each recovery took."""
    unrecovered: int = 0
    penalty: float = 0.0
    drift: float | None = None

    def tally(self, clause: Clause, is_kept: bool) -> None:
        counts = self.hard if clause.is_hard else self.soft
        counts[:] = counts[0] + is_kept, counts[1] + 1

    def violate(self, clause: Clause) -> None:
        self.violations.append(clause.name)
        self.penalty += clause.penalty


@dataclass
class Outcome:
    verdicts: list[Verdict] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    observed: Observation = field(default_factory=Observation)

    def object(self, clause: Clause, action: Action | None, reason: str) -> None:
        if action:
            self.verdicts.append(Verdict(PREFIX + clause.name, action, reason))


def hold(contract: Contract, step: Step, memory: Memory, is_refused: bool) -> Outcome:
    """A call that is refused, here or by another check, never happened as far as memory goes."""
    outcome, breaches = Outcome(), {}
    for clause in contract.clauses:
        try:
            if (breach := clause.breach(step, memory)) is not None:
                breaches[clause] = breach
        except FlowError as error:
            outcome.faults.append(f"the contract's {clause.name} could not run: {error}.")
    is_refused |= any(breach and c.action is Action.DENY for c, breach in breaches.items())
    for clause, breach in breaches.items():
        outcome.observed.tally(clause, not breach)
        if breach and clause.action is Action.DENY:
            outcome.observed.violate(clause)
            outcome.object(clause, Action.DENY, breach)
        elif step.case and is_refused:
            continue
        elif clause.recovery_window:
            _follow_recovery(outcome, clause, breach, step, memory)
        elif breach and (topic := f"{step.agent.id} {clause}") not in memory.told:
            memory.told.append(topic)
            outcome.observed.violate(clause)
            outcome.object(clause, clause.action, breach)
    if step.case and not is_refused:
        _note_call(contract, step.case, step, memory)
        outcome.observed.drift = round(memory.drift, 4)
    return outcome


def listed_objections(contract: Contract, case: Case) -> list[Verdict]:
    """Those that need no session."""
    outcome = Outcome()
    for clause in contract.clauses:
        if isinstance(clause, ToolList) and (objection := clause.objection(case)):
            outcome.object(clause, clause.action, objection)
    return outcome.verdicts


def _follow_recovery(
    outcome: Outcome, clause: Clause, breach: str, step: Step, memory: Memory
) -> None:
    key, window = f"{step.agent.id} {clause.name}", clause.recovery_window
    taken = memory.recovering.pop(key, -1) + 1
    if not breach:
        outcome.observed.recovered += [taken] * (0 < taken <= window)
        return
    memory.recovering[key] = taken
    steps = count(window, "step" if step.case else "answer")
    if not taken:
        outcome.observed.violate(clause)
        outcome.object(clause, clause.action, f"{breach} Keep to it again within {steps}.")
    elif taken >= window:
        outcome.observed.unrecovered += taken == window
        action = Action.ASK if step.case else Action.WARN
        outcome.object(clause, action, f"{breach} It is still broken after {steps}.")


def _note_call(contract: Contract, case: Case, step: Step, memory: Memory) -> None:
    window = contract.scoring.window
    memory.calls, memory.turn_calls = memory.calls + 1, memory.turn_calls + 1
    memory.first_tools = [*memory.first_tools, case.call.name][:window]
    memory.latest_tools = [*memory.latest_tools, case.call.name][-window:]
    for clause in contract.clauses:
        if isinstance(clause, CallClause):
            clause.note(case, step, memory)
