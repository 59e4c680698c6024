"""The agent uses a tool."""

import re

from flowrail.checks.flow_state import check_flow_state
from flowrail.checks.phase_lock import check_phase_lock
from flowrail.checks.type_safety import check_type_safety
from flowrail.engine import forks, relevance, subagents
from flowrail.engine.delivery import hold_for_rules
from flowrail.engine.scene import Scene
from flowrail.engine.workspace import Workspace
from flowrail.events import FileEdited, ToolRequested, Verdict
from flowrail.rules.selection import by_keywords, by_paths
from flowrail.workflow.sessions import Entry

_TASK_FILE = re.compile(r"\.flow/[^/]+")


def on_tool_requested(scene: Scene, event: ToolRequested) -> Verdict | None:
    call = event.call
    path = call.writes or call.reads
    places = scene.project.places(path, scene.origin.cwd) if path else []
    if call.writes and places and _may_inherit_a_lock(scene):
        forks.find_parent(scene, wait=True)
        if scene.session.forked_at:
            return forks.UNKNOWN_PARENT
    if verdict := run_checks(scene.workspace, event, places, scene.standing.entry):
        return verdict

    picks = by_paths(scene.catalog, (p for p in places if not _TASK_FILE.fullmatch(p)))
    if call.brief:
        subagents.expect(scene, call.id, call.brief)
    else:
        scene.select(picks)
        # The project's own folder name is no signal.
        scene.select(by_keywords(scene.catalog, call.text.replace(str(scene.project.root), "")))
    if not scene.origin.agent.id:
        relevance.request_pass(scene)
    if call.writes and scene.config.rules_before_write:
        return hold_for_rules(scene, call, picks)
    return None


def run_checks(
    workspace: Workspace, event: ToolRequested, places: list[str], entry: Entry | None
) -> Verdict | None:
    """These write nothing, so they still work when the rest of the engine cannot."""
    verdict = check_flow_state(event.call, event.origin.cwd, workspace.state_home)
    if not verdict and event.call.writes and entry:
        return check_phase_lock(places, entry)
    return verdict


def review_edit(workspace: Workspace, event: FileEdited) -> Verdict | None:
    """Needs nothing of the session. Rules that are due follow at once, when the batch ends."""
    places = workspace.project.places(event.edit.path, event.origin.cwd)
    if places and workspace.config().checks_type_safety:
        return check_type_safety(event.edit, places[0])
    return None


def _may_inherit_a_lock(scene: Scene) -> bool:
    entries = scene.standing.entries.values()
    return bool(scene.session.forked_at) and any(entry.phase.locked for entry in entries)
