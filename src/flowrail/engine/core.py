"""The one function behind every transport: an event goes in, and a reply comes out."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from flowrail.checks.judgement import Judgement
from flowrail.engine import (
    commands,
    delivery,
    forks,
    relevance,
    rewinds,
    shell_writes,
    stopping,
    subagents,
    tools,
    tree_watch,
)
from flowrail.engine.failures import Failures
from flowrail.engine.prompts import on_prompt, recall
from flowrail.engine.scene import Scene
from flowrail.engine.session_start import on_session_started
from flowrail.engine.trouble import report_trouble
from flowrail.engine.workspace import Workspace, default_state_home
from flowrail.errors import FlowError
from flowrail.events import (
    Action,
    AgentStopping,
    BatchFinished,
    CommandTyped,
    Event,
    PromptSubmitted,
    Reply,
    SessionStarted,
    SubagentStarted,
    ToolRequested,
)
from flowrail.project import Project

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
        self._failures = Failures()

    def handle(self, event: Event, is_cancelled: Callable[[], bool] = lambda: False) -> Reply:
        workspace = self._workspace(event.origin.cwd)
        try:
            if isinstance(event, CommandTyped):
                self._pass_checkpoint(workspace, event)
                if is_cancelled():
                    return Reply()
            return self._respond(workspace, event)
        except Exception as error:
            if isinstance(error, FlowError) and isinstance(event, CommandTyped):
                return Reply(refusal=str(error))
            return self._failures.reply(workspace, event, error)

    def warm_up(self) -> None:
        """Read and index the rules while the user is still typing. An event reports any fault."""
        with suppress(Exception):
            workspace = self._workspace(self._start or Path.cwd())
            if workspace.config().relevance_local and (catalog := workspace.catalog()).rankable:
                catalog.ranker.rank("")

    def _workspace(self, cwd: Path) -> Workspace:
        start = self._start or cwd
        known = self._workspaces.get(start)
        # Until there is a `.flow/`, one may appear in another folder and move the root.
        if not (known and os.path.isdir(known.project.flow)):
            project = Project.around(start)
            if not known or known.project != project:
                self._workspaces[start] = Workspace(project, self._state_home, bool(self._scratch))
        return self._workspaces[start]

    def _pass_checkpoint(self, workspace: Workspace, event: CommandTyped) -> None:
        """This comes before the move, so that a user who interrupts it has changed nothing."""
        origin = event.origin
        with workspace.editing(origin.session_id) as records:
            scene = Scene(workspace, origin, records, self._resident)
            forks.find_parent(scene)  # The command's own note tells the agent what it inherits.
        if due := commands.checkpoint_for(scene, event):
            relevance.run_pass(workspace, origin.session_id, origin.transcript, scene.config, *due)

    def _respond(self, workspace: Workspace, event: Event) -> Reply:
        origin = event.origin
        with workspace.editing(origin.session_id) as records:
            session = records.session
            # As the engine starts or dies, both it and the backstop may be handed one event.
            if session.handled.get(origin.event_id, self._resident) != self._resident:
                return Reply()
            session.transcript = origin.transcript.path or session.transcript
            session.client_pid = origin.client_pid or session.client_pid
            reply = _play(Scene(workspace, origin, records, self._resident), event)
            if origin.event_id and reply != Reply():
                handled = [*session.handled.items(), (origin.event_id, self._resident)]
                session.handled = dict(handled[-REMEMBERED_EVENTS:])
        return reply


def _play(scene: Scene, event: Event) -> Reply:
    forks.find_parent(scene)
    rewinds.forget_undone_turns(scene)
    subagents.confirm_brief(scene)
    scene.standing.keep_alive()
    recall(scene)
    judgement = Judgement()
    _look_back(scene, event)
    match event:
        case ToolRequested():
            judgement = tools.on_tool_requested(scene, event)
        case BatchFinished():
            subagents.end_batch(scene)
        case SessionStarted():
            on_session_started(scene, event)
        case PromptSubmitted():
            rewinds.note_turn(scene)
            on_prompt(scene, event)
        case CommandTyped(name=name) if name in commands.REPORTS:
            return Reply(report=f"/flow:{name}\n{commands.REPORTS[name](scene, event.arguments)}")
        case CommandTyped():
            rewinds.note_turn(scene)
            commands.on_command(scene, event)
        case SubagentStarted():
            subagents.on_started(scene, event)
        case AgentStopping():
            return Reply(refusal=stopping.on_stopping(scene, event))
    if judgement.action is not Action.DENY and (warnings := judgement.reasons(Action.WARN)):
        scene.notes.append(warnings)
        scene.notices.append(warnings)
    context = delivery.context(scene)
    if not isinstance(event, ToolRequested):
        scene.ledger.mark_read()  # The model reads all that was sent before it acts again.
    report_trouble(scene)
    refusal, question = judgement.reasons(Action.DENY), judgement.reasons(Action.ASK)
    return Reply(context, "\n".join(scene.notices), refusal, question)


def _look_back(scene: Scene, event: Event) -> None:
    """At what earlier commands did to the files."""
    is_report = isinstance(event, CommandTyped) and event.name in commands.REPORTS
    is_last = isinstance(event, PromptSubmitted | CommandTyped) and not is_report
    has_ended = is_last or isinstance(event, BatchFinished)
    # Without the resident engine nothing reports a batch's end.
    if has_ended or (isinstance(event, ToolRequested) and not scene.resident):
        tree_watch.report(scene, has_ended, is_last)
        shell_writes.report(scene, has_ended)
