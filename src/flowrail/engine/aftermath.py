"""When to look at what earlier commands did to the files, and who hears of it."""

import time

from flowrail.checks.case import Case
from flowrail.engine import commands, shell_writes, tree_watch
from flowrail.engine.scene import Scene
from flowrail.engine.surveys import Moment
from flowrail.events import (
    AgentStopping,
    BatchFinished,
    CommandTyped,
    Event,
    PromptSubmitted,
    ToolRequested,
)


def look_back(scene: Scene, event: Event) -> None:
    is_report = isinstance(event, CommandTyped) and event.name in commands.REPORTS
    is_last = isinstance(event, PromptSubmitted | CommandTyped) and not is_report
    has_ended = is_last or isinstance(event, BatchFinished)
    is_call, is_stop = isinstance(event, ToolRequested), isinstance(event, AgentStopping)
    own, session = scene.origin.agent.id, scene.session
    is_overdue = scene.ledger.survey_due and (is_call or is_stop)
    if has_ended or is_overdue or (is_call and not scene.hears_of_batches):
        _report(scene, own, has_ended or scene.hears_of_batches, is_last, is_last or is_stop)
    # A subagent may end before its survey does. The main agent then hears for it.
    for agent in list(session.surveyed) if not own and (has_ended or is_stop) else ():
        _report(scene, agent, True, is_last, is_last or is_stop)
    if is_last and not own:
        scene.workspace.surveyor.renew()


def _report(scene: Scene, agent: str, has_ended: bool, is_last: bool, can_wait: bool) -> None:
    ledger, surveyed = scene.records.agent(agent), scene.session.surveyed
    due = ledger.survey_due or time.monotonic_ns()
    moment = Moment(due, can_wait, has_ended, is_last, scene.workspace.terrain())
    is_told = tree_watch.report(scene, agent, moment), shell_writes.report(scene, agent, moment)
    ledger.survey_due = 0 if all(is_told) else due
    _set_waiting(surveyed, agent, bool(agent and ledger.survey_due))


def begin(scene: Scene, case: Case, written: list[str]) -> None:
    """A call is about to run."""
    is_surveyed = tree_watch.begin(scene, case), shell_writes.begin(scene, case, written)
    if any(is_surveyed):
        scene.ledger.survey_due = 0  # One that is under way will not show what this call does.
        _set_waiting(scene.session.surveyed, scene.origin.agent.id, False)


def _set_waiting(agents: list[str], agent: str, is_waiting: bool) -> None:
    agents[:] = [other for other in agents if other != agent] + [agent] * is_waiting
