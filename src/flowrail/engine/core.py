"""The one function behind every transport: an event goes in, and a reply comes out."""

import functools
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from flowrail.checks.judgement import Judgement
from flowrail.engine import (
    aftermath,
    commands,
    contracts,
    delegation,
    delivery,
    forks,
    relevance,
    rewinds,
    stopping,
    subagents,
    task_work,
    tools,
)
from flowrail.engine.failures import Failures
from flowrail.engine.journaling import Handled, Scribe
from flowrail.engine.prompts import on_prompt, recall
from flowrail.engine.records import SessionRecords
from flowrail.engine.scene import Scene
from flowrail.engine.session_start import on_session_started
from flowrail.engine.trouble import report_trouble
from flowrail.engine.workspace import Workspace, default_state_home
from flowrail.errors import FlowError
from flowrail.events import (
    PAST_LIMITS,
    Action,
    AgentStopping,
    BatchFinished,
    CommandTyped,
    Event,
    Origin,
    PromptSubmitted,
    Reply,
    SessionStarted,
    SubagentStarted,
    ToolRequested,
)
from flowrail.project import Project
from flowrail.shell.table import Table

REMEMBERED_EVENTS = 16


class Engine:
    """It holds caches only. What is true is on disk, where other processes change it too."""

    def __init__(
        self, start: Path | None, *, resident: bool = False, scratch: Path | None = None
    ) -> None:
        """`start` is where the client started. With `scratch`, it only rehearses, in there."""
        self._start, self._resident, self._scratch = start, resident, scratch
        self._state_home = scratch or default_state_home()
        self._workspaces: dict[Path, Workspace] = {}
        self._failures, self._scribe = Failures(), Scribe()

    def handle(self, event: Event, is_cancelled: Callable[[], bool] = lambda: False) -> Reply:
        """Call `settle` once the host has the reply."""
        started, workspace = time.perf_counter(), self.workspace(event.origin.cwd)
        scene: Scene | None = None
        try:
            advice = self._wait_for_models(workspace, event)
            if is_cancelled():
                return Reply()
            with workspace.editing(event.origin.session_id) as records:
                # As the engine starts or dies, both it and the backstop may be handed one event.
                handled = records.agent(event.origin.agent.id).handled
                if handled.get(event.origin.event_id, self._resident) != self._resident:
                    return Reply()
                scene = _enter(workspace, event.origin, records, self._resident)
                scene.notes += filter(None, [advice.context])
                scene.notices += filter(None, [advice.notice])
                reply = _play(scene, event)
                _note_handled(scene, reply)
        except Exception as error:
            if isinstance(error, FlowError) and isinstance(event, CommandTyped):
                reply = Reply(refusal=str(error))
            else:
                reply, scene = self._failures.reply(workspace, event, error), None
        if not workspace.rehearsal:
            seconds = time.perf_counter() - started
            self._scribe.take(Handled(workspace, event, reply, seconds, scene))
        return reply

    def settle(self) -> None:
        """The work that no reply has to wait for."""
        self._scribe.write()
        if self._resident:
            for workspace in list(self._workspaces.values()):
                workspace.look_at_all()
            _load_shell_analysis()

    def warm_up(self) -> None:
        """Read and index the rules while the user is still typing. An event reports any fault."""
        with suppress(Exception):
            workspace = self.workspace(self._start or Path.cwd())
            (catalog := workspace.catalog()).keywords.found_in("")
            if workspace.config().relevance_local and catalog.rankable:
                catalog.ranker.rank("")

    def waits_between_turns(self, cwd: Path) -> bool:
        """Whether a prompt or a turn's end may have to wait for a model, or for GitHub."""
        try:
            config, _, contract = (workspace := self.workspace(cwd)).settings()
        except Exception:
            return False  # The event itself meets the fault, and reports it.
        return config.gate_enabled or bool(contract.clauses) or workspace.shares_tasks

    def workspace(self, cwd: Path) -> Workspace:
        start = self._start or cwd
        known = self._workspaces.get(start)
        # Until there is a `.flow/`, one may appear in another folder and move the root.
        if not (known and os.path.isdir(known.project.flow)):
            project = Project.around(start)
            if not known or known.project != project:
                self._workspaces[start] = Workspace(
                    project, self._state_home, bool(self._scratch), self._resident
                )
        return self._workspaces[start]

    def _wait_for_models(self, workspace: Workspace, event: Event) -> Reply:
        """With no lock held, and before anything changes, since the user may interrupt it."""
        origin = event.origin
        if isinstance(event, AgentStopping) and workspace.contract().clauses:
            from flowrail.engine import judging

            judging.on_turn_end(workspace, event)
        if isinstance(event, PromptSubmitted) and workspace.config().gate_enabled:
            from flowrail.engine import prompt_gate

            return prompt_gate.advice_on(workspace, event)
        if not isinstance(event, CommandTyped):
            return Reply()
        with workspace.editing(origin.session_id) as records:
            scene = Scene(workspace, origin, records, self._resident)
            forks.find_parent(scene)  # The command's own note tells the agent what it inherits.
        if due := commands.checkpoint_for(scene, event):
            relevance.run_pass(workspace, origin.session_id, origin.transcript, scene.config, *due)
        return Reply()


@functools.cache
def _load_shell_analysis() -> None:
    """Its code, its table and its parser, which the first command would wait for."""
    with suppress(Exception):
        from flowrail.shell.analysis import analyse

        analyse("ls | wc", "sh", os.sep, Table())


def _enter(workspace: Workspace, origin: Origin, records: SessionRecords, resident: bool) -> Scene:
    session = records.session
    session.transcript = origin.transcript.path or session.transcript
    session.client_pid = origin.client_pid or session.client_pid
    return Scene(workspace, origin, records, resident)


def _note_handled(scene: Scene, reply: Reply) -> None:
    if scene.origin.event_id and reply != Reply():
        handled = [*scene.ledger.handled.items(), (scene.origin.event_id, scene.resident)]
        scene.ledger.handled = dict(handled[-REMEMBERED_EVENTS:])


def _play(scene: Scene, event: Event) -> Reply:
    if scene.origin.is_unread and not isinstance(event, ToolRequested):
        if isinstance(event, CommandTyped):
            raise FlowError(f"/flow:{event.name} was not read: {PAST_LIMITS}. Nothing changed.")
        scene.notices.append(f"Flow: this message was not read for rules or checks: {PAST_LIMITS}.")
    forks.find_parent(scene)
    rewinds.forget_undone_turns(scene)
    subagents.confirm_brief(scene)
    scene.standing.keep_alive()
    recall(scene)
    contracts.pass_on_rulings(scene)
    judgement = Judgement()
    aftermath.look_back(scene, event)
    match event:
        case ToolRequested():
            judgement = tools.on_tool_requested(scene, event)
        case BatchFinished():
            subagents.end_batch(scene)
        case SessionStarted():
            on_session_started(scene, event)
        case PromptSubmitted():
            _begin_turn(scene, event.from_user)
            on_prompt(scene, event)
        case CommandTyped(name=name) if name in commands.REPORTS:
            report = f"/flow:{name}\n{commands.REPORTS[name](scene, event.arguments)}"
            return Reply(notice="\n".join(scene.notices), report=report)
        case CommandTyped():
            _begin_turn(scene, from_user=True)
            commands.on_command(scene, event)
        case SubagentStarted():
            subagents.on_started(scene, event)
        case AgentStopping():
            task_work.on_turn_end(scene, event.answer)
            holds = stopping.on_stopping(scene, event), contracts.on_turn_end(scene, event)
            scene.ledger.reminders += scene.notes  # The agent is not listening now.
            return Reply(notice="\n".join(scene.notices), refusal="\n\n".join(filter(None, holds)))
    if not judgement.is_denied and (warnings := judgement.reasons(Action.WARN)):
        scene.notes.append(warnings)
        scene.notices.append(warnings)
    context = delivery.context(scene)
    if not isinstance(event, ToolRequested):
        scene.ledger.mark_read()  # The model reads all that was sent before it acts again.
    report_trouble(scene)
    refusal, question = judgement.reasons(Action.DENY), judgement.reasons(Action.ASK)
    return Reply(context, "\n".join(scene.notices), refusal, question)


def _begin_turn(scene: Scene, from_user: bool) -> None:
    rewinds.note_turn(scene)
    if from_user:
        scene.begins_turn = True
        contracts.begin_turn(scene)
        delegation.begin_turn(scene)
