"""A fork takes over its parent's task, phase and ledger.

The host does not name the parent. Each session therefore signs its own context, and the fork's
copy of the history holds the parent's signature. That copy reaches the disk late.
"""

import re
import time
from dataclasses import replace

from flowrail.engine.reminders import orient
from flowrail.engine.scene import Scene
from flowrail.events import Action, Verdict
from flowrail.rules.selection import merge

_SIGNATURE = "Flow session: "
_WAIT_SECONDS = 3
_POLL_SECONDS = 0.02

UNKNOWN_PARENT = Verdict(
    "phase-lock",
    Action.DENY,
    "this session is a fork, and Claude Code has not saved its history yet, so its phase is "
    "unknown. Try again. If this goes on, /flow:reset makes it an ordinary session.",
)


def sign(scene: Scene) -> None:
    scene.session.introduced = True
    scene.notes.append(_SIGNATURE + scene.origin.session_id)


def find_parent(scene: Scene, resumed_id: str | None = None, wait: bool = False) -> None:
    if not scene.session.forked_at:
        return
    deadline = time.monotonic() + (_WAIT_SECONDS if wait and scene.origin.transcript.path else 0)
    while (parent := _signed_parent(scene)) is None and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    if parent is None:
        parent = resumed_id
    if parent:
        _inherit(scene, parent)
    if parent is not None:
        scene.session.forked_at = 0.0


def _signed_parent(scene: Scene) -> str | None:
    """The newest signature of another session. Empty if there is only ours, None if none yet."""
    parent = None
    for context in scene.origin.transcript.injected(_SIGNATURE):
        if signed := re.match(rf"{_SIGNATURE}(\S+)", context):
            if signed[1] != scene.origin.session_id:
                return signed[1]
            parent = ""
    return parent


def _inherit(scene: Scene, parent_id: str) -> None:
    parent, ledger = scene.workspace.records(parent_id), scene.records.agent()
    merge(ledger.selected, parent.agent().selected)
    for name, delivery in parent.agent().sent.items():
        if delivery["at"] <= scene.session.forked_at:
            ledger.sent.setdefault(name, delivery)
    ledger.recent_prompts = parent.agent().recent_prompts
    scene.session.packages = parent.session.packages
    scene.catalog = scene.workspace.catalog(scene.session.packages)
    scene.session.told += parent.session.told

    entry = scene.standing_of(parent_id, parent.session.home).entry
    if entry:
        scene.standing = scene.standing_of(scene.origin.session_id, parent.session.home)
        scene.standing.enter(replace(entry, focus=(), parent=parent_id))
        scene.session.home = str(scene.standing.home)
        scene.notices.append(f"Flow: this fork continues {entry.task_file} ({entry.phase}).")
        if not scene.origin.agent.id:
            scene.notes.append("This session is a fork. Its parent keeps the items it claimed.")
        orient(scene)
