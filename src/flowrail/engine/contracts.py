"""A session under a contract."""

from flowrail.checks.case import Case
from flowrail.checks.judgement import Judgement
from flowrail.contracts.steps import Step
from flowrail.engine.scene import Scene
from flowrail.events import Action, AgentStopping, Verdict

MAX_HOLDS = 2


def begin_turn(scene: Scene) -> None:
    if scene.contract.clauses:
        scene.records.contract.begin_turn(scene.now)


def on_call(scene: Scene, case: Case, is_refused: bool) -> list[Verdict]:
    return _hold(scene, case, "", is_refused) if scene.contract.clauses and case.is_analysed else []


def on_turn_end(scene: Scene, event: AgentStopping) -> str:
    """What holds the agent. An answer cannot be unsaid, so it is asked for a better one."""
    if not scene.contract.clauses or scene.origin.agent.id:
        return ""
    memory, hearings = scene.records.contract, scene.records.hearings
    judgement = Judgement(_hold(scene, None, event.answer, False))
    scene.verdicts += judgement.verdicts
    if warnings := judgement.reasons(Action.WARN):
        scene.notices.append(warnings)
        scene.ledger.reminders.append(warnings)
    refusal = "\n".join(filter(None, [judgement.reasons(Action.DENY), *hearings.refusals]))
    hearings.refusals = []
    if refusal and memory.holds >= MAX_HOLDS:
        scene.notices.append(f"{refusal}\nThe agent was sent back {MAX_HOLDS} times.")
        return ""
    memory.holds += bool(refusal)
    return refusal and f"{refusal}\nGive your whole answer again, mended."


def pass_on_rulings(scene: Scene) -> None:
    """A judge answers behind the session's back."""
    if not scene.contract.clauses or scene.origin.agent.id:
        return
    hearings = scene.records.hearings
    scene.notices += hearings.warnings
    scene.ledger.reminders += hearings.warnings
    for fault in hearings.faults:
        scene.tell_once(fault)
    hearings.warnings, hearings.faults = [], []


def _hold(scene: Scene, case: Case | None, answer: str, is_refused: bool) -> list[Verdict]:
    from flowrail.contracts.monitor import hold

    agent = scene.origin.agent
    transcript = scene.origin.transcript.of_agent(agent.id)
    step = Step(case, agent, scene.standing.phase, transcript, scene.now, answer)
    outcome = hold(scene.contract, step, scene.records.contract, is_refused)
    for fault in outcome.faults:
        scene.tell_once(fault)
    scene.observed = vars(outcome.observed)
    return outcome.verdicts
