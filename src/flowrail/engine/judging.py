"""A contract's judges. One that can deny is waited for, and the others work in the background."""

from flowrail.contracts.judges import INSTRUCTIONS, MAX_ANSWER, Judge
from flowrail.contracts.monitor import Outcome
from flowrail.engine.journaling import as_recorded
from flowrail.engine.model_calls import ModelCall, start_worker
from flowrail.engine.workspace import Workspace
from flowrail.errors import FlowError
from flowrail.events import AgentStopping
from flowrail.redaction import redacted_start
from flowrail.storage import locked

MAX_WAITING = 10
_LONGEST_HEARING_SECONDS = 150


def on_turn_end(workspace: Workspace, event: AgentStopping) -> None:
    origin, judges = event.origin, _judges(workspace).values()
    if not (judges and event.answer.strip()) or origin.agent.id or workspace.rehearsal:
        return
    answer = redacted_start(event.answer, MAX_ANSWER)
    with workspace.editing(origin.session_id) as records:
        hearings = records.hearings
        if not workspace.config().relevance_enabled:
            hearings.faults.append("model calls are off, so `judge_predicate` is not enforced.")
            return
        turn = f"{origin.session_id} {records.contract.turns}"
        due = [judge for judge in judges if judge.samples(turn)]
        later = [[judge.id, answer] for judge in due if not judge.is_hard]
        hearings.waiting = [*hearings.waiting, *later][-MAX_WAITING:]
        if later:
            try:
                start_worker("judges", workspace, origin.session_id)
            except OSError as error:
                hearings.faults.append(f"the contract's judge did not start: {error}.")
    for judge in due:
        if judge.is_hard:
            _hear(workspace, origin.session_id, judge, answer)


def work(workspace: Workspace, session_id: str) -> None:
    with workspace.editing(session_id) as records:
        waiting, records.hearings.waiting = records.hearings.waiting, []
    for judge_id, answer in waiting:
        if judge := _judges(workspace).get(judge_id):
            _hear(workspace, session_id, judge, answer)


def _judges(workspace: Workspace) -> dict[str, Judge]:
    return {c.id: c for c in workspace.contract().clauses if isinstance(c, Judge)}


def _hear(workspace: Workspace, session_id: str, judge: Judge, answer: str) -> None:
    """One at a time for each judge, so that two cannot both start just under its ceiling."""
    call, outcome = ModelCall(workspace, session_id, "judge", judge.model), Outcome()
    with locked(
        workspace.records(session_id).folder / f"{judge.id}.lock", _LONGEST_HEARING_SECONDS
    ):
        spent = workspace.records(session_id).hearings.spent.get(judge.id, 0)
        if spent >= judge.ceiling:
            outcome.faults.append(f"a judge has spent its ${judge.ceiling:g}, and has stopped.")
        else:
            _rule(call, judge, answer, outcome)
        with workspace.editing(session_id) as records:
            hearings = records.hearings
            hearings.spent[judge.id] = spent + call.usd
            hearings.faults += outcome.faults
            told = hearings.refusals if judge.is_hard else hearings.warnings
            told += map(str, outcome.verdicts)


def _rule(call: ModelCall, judge: Judge, answer: str, outcome: Outcome) -> None:
    try:
        breach = judge.breach_in(call.ask(INSTRUCTIONS, judge.question(answer)))
    except FlowError as error:
        outcome.faults.append(f"the contract's judge failed, so the answer passed: {error}.")
        call.record(error=str(error))
        return
    outcome.observed.tally(judge, not breach)
    if breach:
        outcome.observed.violate(judge)
        outcome.object(judge, judge.action, breach)
    verdicts = list(map(as_recorded, outcome.verdicts))
    call.record(contract=vars(outcome.observed), verdicts=verdicts)
