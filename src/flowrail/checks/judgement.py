"""All the checks on a tool call. Each one runs, and the worst verdict wins."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial

from flowrail.checks.case import Case
from flowrail.checks.flow_state import check_flow_settings, check_flow_state, check_gates
from flowrail.checks.guards import GUARDS
from flowrail.checks.phase_lock import check_phase_lock
from flowrail.checks.policy import Policy
from flowrail.checks.team_work import check_decisions, check_notes
from flowrail.events import Action, Verdict
from flowrail.redaction import excerpt

OWN_CHECKS: dict[str, Callable[[Case], Verdict | None]] = {
    "flow-state": check_flow_state,
    "user-gates": check_gates,
    "phase-lock": check_phase_lock,
    "flow-settings": check_flow_settings,
    "user-decisions": check_decisions,
    "notes": check_notes,
}


@dataclass
class Judgement:
    verdicts: list[Verdict] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """Checks that could not run, for the user."""

    @property
    def action(self) -> Action | None:
        return max((verdict.action for verdict in self.verdicts), default=None)

    @property
    def is_denied(self) -> bool:
        return self.action is Action.DENY

    def reasons(self, action: Action) -> str:
        return "\n".join(str(verdict) for verdict in self.verdicts if verdict.action is action)


def judge(case: Case) -> Judgement:
    """This writes no state, so it still works when the rest of the engine cannot."""
    judgement = Judgement()
    try:
        _ = case.analysis
    except Exception as error:
        _note_fault(judgement, case, "phase-lock", error)
        judgement.faults = [f"shell commands are not being checked: {_cause(error)}."]
        return judgement
    for name, check in _checks_under(case.policy).items():
        try:
            if verdict := check(case):
                judgement.verdicts.append(verdict)
        except Exception as error:
            _note_fault(judgement, case, name, error)
    return judgement


@lru_cache(maxsize=4)
def _checks_under(policy: Policy) -> dict[str, Callable[[Case], Verdict | None]]:
    actions = {guard: guard.action_under(policy) for guard in GUARDS.values()}
    return OWN_CHECKS | {g.name: partial(g.check, action=a) for g, a in actions.items() if a}


def _note_fault(judgement: Judgement, case: Case, name: str, error: Exception) -> None:
    judgement.faults.append(f"the {name} check could not run: {_cause(error)}.")
    if name == "phase-lock" and case.entry and case.entry.phase.locked:
        reason = (
            f"the project is locked, and this call could not be judged ({_cause(error)}). "
            "Tell the user."
        )
        judgement.verdicts.append(Verdict(name, Action.DENY, reason))


def _cause(error: Exception) -> str:
    return excerpt(str(error) or type(error).__name__, 200)
