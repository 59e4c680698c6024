"""A conversation begins, resumes, or loses its history."""

import os
from contextlib import suppress
from dataclasses import replace

from flowrail.engine import delegation, forks, task_work
from flowrail.engine.reminders import orient
from flowrail.engine.scene import Scene
from flowrail.errors import FlowError
from flowrail.events import SessionStarted
from flowrail.storage import replace_text
from flowrail.workflow.sessions import ensure_ignored


def on_session_started(scene: Scene, event: SessionStarted) -> None:
    if event.source not in ("resume", "fork"):
        scene.ledger.forget_sent()
        scene.ledger.turns = {}
    here = [f"{place}/" for place in scene.project.places(".", scene.origin.cwd) if place != "."]
    picks = scene.picks_for(here)
    scene.select({name: pick for name, pick in picks.items() if scene.catalog.rules[name].scope})
    if scene.origin.agent.id:
        orient(scene)  # A subagent was compacted.
        return
    if event.source != "resume" or not scene.session.introduced:
        forks.sign(scene)
    _keep_overlay_private(scene)
    previous = _take_over_client(scene)
    if event.source == "clear" and previous not in ("", scene.origin.session_id):
        _leave_task_open(scene, previous)
    orient(scene)
    if event.source not in ("resume", "fork"):
        delegation.announce(scene)
    if event.source != "compact":
        task_work.show_open_questions(scene)
    if event.source == "fork" and not scene.standing.entry:
        scene.session.forked_at = scene.now
        forks.find_parent(scene, event.resumed_id)


def _keep_overlay_private(scene: Scene) -> None:
    flow = scene.project.flow
    if os.path.isdir(flow / "rules.local") and not scene.workspace.rehearsal:
        with suppress(FlowError, OSError):
            ensure_ignored(scene.project.confine(flow))


def _take_over_client(scene: Scene) -> str:
    """Record which session the client runs now, and return the one it ran before."""
    path = scene.workspace.state / "clients" / str(scene.origin.client_pid or 0)
    path.parent.mkdir(exist_ok=True)
    previous = path.read_text(encoding="utf-8") if path.exists() else ""
    replace_text(path, scene.origin.session_id)
    return previous


def _leave_task_open(scene: Scene, previous_id: str) -> None:
    """The cleared session keeps its phase, in case it is resumed, but gives up its claims."""
    previous = scene.standing_of(previous_id, scene.workspace.records(previous_id).session.home)
    if not (entry := previous.entry):
        return
    with previous.editing() as entries:
        entries[previous_id] = replace(entry, focus=(), seen=0)
    if entry.focus and scene.workspace.shares_tasks:
        task_work.share_later(scene, previous_id)
    way_on = (
        f"/flow:next {entry.task_file} takes it up again"
        if previous.task_path.exists()
        else "It has no written plan, so /resume or /flow:build is the way back"
    )
    message = f"Flow: the task {entry.task_file} was left open, and writes are unlocked. {way_on}."
    scene.notices.append(message)
    scene.notes.append(message)
