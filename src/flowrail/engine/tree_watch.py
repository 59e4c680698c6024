"""What project code changed while the project was locked. It is reported, and never reverted."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from flowrail.checks.case import Case
from flowrail.engine.scene import Scene
from flowrail.errors import FlowError
from flowrail.git import Git
from flowrail.redaction import excerpt
from flowrail.shell.effects import CHANGING, Kind, is_known
from flowrail.text import fingerprint, first_few, shorten

MAX_LISTED = 15

_MAY_BE_WRITTEN = re.compile(r"(^|/)\.flow/(.*\.md|\.gitignore)$")


def begin(scene: Scene, case: Case) -> None:
    doubtful = [
        effect
        for effect in case.effects(Kind.RUNS_CODE, Kind.UNKNOWN, *CHANGING)
        if effect.kind not in CHANGING or not is_known(effect.path[0])
    ]
    if not (doubtful and scene.standing.phase.locked):
        return
    watch = scene.records.watch(scene.origin.agent.id)
    if not scene.ledger.is_watching:
        watch.folders, watch.files, watch.commands, watch.lingers = [], {}, [], False
    places = (Path(effect.command.cwd) for effect in doubtful)
    for folder in dict.fromkeys(str(scene.project.root_at(place)) for place in places):
        if folder not in watch.folders and (files := _snapshot(scene, [folder])) is not None:
            watch.folders.append(folder)
            watch.files |= files
    scene.ledger.is_watching = True
    typed = excerpt(case.call.script.text if case.call.script else case.call.name, 80)
    watch.commands = list(dict.fromkeys([*watch.commands, f"`{typed}`"]))[-3:]
    watch.lingers |= case.call.in_background or case.analysis.outlives_call


def report(scene: Scene, has_ended: bool, is_last: bool) -> None:
    """A command that is still running in the background is watched until the user next speaks."""
    if not scene.ledger.is_watching:
        return
    watch = scene.records.watch(scene.origin.agent.id)
    before, after = watch.files, _snapshot(scene, watch.folders)
    scene.ledger.is_watching = not is_last and (watch.lingers or not has_ended)
    if after is None:
        return
    watch.files = after if scene.ledger.is_watching else {}
    changed = sorted(name for name in before | after if before.get(name) != after.get(name))
    if not changed:
        return
    listed = first_few([shorten(n, 100) + _how(after.get(n, "")) for n in changed], MAX_LISTED)
    news = (
        f"Flow: the project is locked, but this changed while {' and '.join(watch.commands)} ran: "
        f"{', '.join(listed)}. Nothing was reverted."
    )
    scene.notices.append(news)
    scene.notes.append(f"{news} Tell the user, and leave the changes to them.")


def _how(state: str) -> str:
    return " (deleted)" if state.endswith("gone") else " (untracked)" * state.startswith("??")


def _snapshot(scene: Scene, folders: list[str]) -> dict[str, str] | None:
    terrain = scene.workspace.terrain()
    files: dict[str, str] = {}
    try:
        for git in map(terrain.git, folders):
            prefix = "" if git.folder == scene.project.checkout.as_posix() else f"{git.folder}/"
            files |= {prefix + name: state for name, state in _states(git)}
    except FlowError as error:
        scene.tell_once(f"the working tree could not be compared: {error}.")
        return None
    return files


def _states(git: Git) -> Iterator[tuple[str, str]]:
    """Git tells which files differ from the commit. Their times tell a further change to those."""
    yield "HEAD or the tags", fingerprint(git.branch() + git.ask("show-ref", "--head", "--tags"))
    for name, status in git.changes().items():
        if _MAY_BE_WRITTEN.search(name) and (status == "??" or "/rules" not in name):
            continue
        try:
            found = os.lstat(os.path.join(git.folder, name))
            yield name, f"{status} {found.st_size} {found.st_mtime_ns} {found.st_mode}"
        except OSError:
            yield name, f"{status} gone"
