"""What a session hears of its tasks, and what it leaves for the next one."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from flowrail.engine.model_calls import start_worker
from flowrail.engine.scene import Scene
from flowrail.engine.standing import Standing
from flowrail.engine.workspace import Workspace
from flowrail.errors import FlowError
from flowrail.phase import Phase
from flowrail.record_files import Records
from flowrail.redaction import excerpt
from flowrail.text import fingerprint, local_time, shorten
from flowrail.workflow.task_files import tasks_in

if TYPE_CHECKING:
    from flowrail.tasks.task import Task

MAX_HANDOFF = 700
# Shorter answers are mostly courtesies, which should not push out a summary.
MIN_HANDOFF = 60
START_SECONDS = 4
CLAIM_RENEWAL_SECONDS = 1800


@dataclass
class Handoff:
    session: str = ""
    at: float = 0.0
    words: str = ""


def show_open_questions(scene: Scene) -> None:
    folder = scene.standing.task_folders[0]
    if not (tasks_in(folder) or scene.workspace.shares_tasks):
        return
    from flowrail.tasks.views import open_questions

    try:
        lines = open_questions(scene.workspace.task_store(folder, START_SECONDS).tasks())
    except FlowError as error:
        scene.tell_once(f"the tasks' open questions could not be read. {error}")
        return
    if lines:
        scene.notes.append("\n".join(lines))
        scene.notices.append("Flow: " + "\n".join(lines))


def briefing(scene: Scene) -> list[str]:
    """For /flow:next: what the task waits for, and where the last session left it."""
    from flowrail.tasks.views import open_questions

    standing = scene.standing
    task, lines = standing.task(), list[str]()
    if questions := open_questions([task]):
        scene.notices.append("Flow: " + "\n".join(questions))
        lines += questions
    with suppress(FlowError):
        waits = [each for each in standing.board().blockers(task) if each.startswith("task ")]
        lines += [f"It waits for {', '.join(waits)}."] * bool(waits)
    if task.handoff:
        lines.append(f"Handoff in the task: {shorten(task.handoff, MAX_HANDOFF)}")
    last = _handoff(scene, _handoffs(scene))
    if last.session not in ("", standing.session_id):
        when = local_time(last.at)
        lines.append(f'The last session on this task ended on {when} with: "{last.words}"')
    return lines


def on_turn_end(scene: Scene, answer: str) -> None:
    standing = scene.standing
    if scene.origin.agent.id or standing.phase in (Phase.NONE, Phase.PLANNING):
        return
    if len(answer) >= MIN_HANDOFF:
        records = _handoffs(scene)
        handoff = _handoff(scene, records)
        handoff.session, handoff.at = standing.session_id, scene.now
        handoff.words = excerpt(answer, MAX_HANDOFF)
        records.folder.mkdir(exist_ok=True)
        records.save()
    if scene.workspace.shares_tasks and standing.task_path.exists():
        stamp, session = standing.task_path.stat().st_mtime, scene.session
        is_due = abs(scene.now - session.shared_at) > CLAIM_RENEWAL_SECONDS
        if stamp != session.shared_stamp or is_due:
            session.shared_stamp, session.shared_at = stamp, scene.now
            share_later(scene, standing.session_id)


def record_approval(scene: Scene, tasks: "list[Task]") -> None:
    """The user has typed the command that starts work on them."""
    from flowrail.tasks.editing import approved

    for task in (task for task in tasks if task.is_proposed and not scene.workspace.rehearsal):
        try:
            scene.standing.board().store.edit(task.id, approved)
        except FlowError as error:
            scene.notices.append(f"Flow: `{task.id}` is still marked as proposed. {error}")


def forget_handoff(scene: Scene) -> None:
    """The next task of this name is another one."""
    (_handoffs(scene).folder / f"{_handoff_name(scene)}.json").unlink(missing_ok=True)


def share_later(scene: Scene, session_id: str) -> None:
    scene.session.cwd = str(scene.origin.cwd)
    try:
        start_worker("task", scene.workspace, session_id)
    except OSError as error:
        scene.tell_once(f"the task could not be sent to GitHub: {error}.")


def share(workspace: Workspace, session_id: str) -> None:
    """In the worker: bring the issue, its working copy and the session's claims together."""
    session = workspace.records(session_id).session
    cwd = workspace.project.root / session.cwd
    standing = Standing(workspace, session_id, session.home, cwd, workspace.config())
    try:
        with standing.claiming():
            pass
    except FlowError as error:
        workspace.leave_word(session_id, f"the task was not sent to GitHub. {error}")


def _handoffs(scene: Scene) -> Records:
    return Records(scene.workspace.state / "handoffs")


def _handoff(scene: Scene, records: Records) -> Handoff:
    return records.get(Handoff, _handoff_name(scene))


def _handoff_name(scene: Scene) -> str:
    project = scene.project
    return fingerprint(
        f"{project.root.relative_to(project.checkout)} {scene.standing.task_path.name}"
    )
