"""Files that a command writes unseen, as `sed -i` or a script does, are checked once it has run."""

import os
from contextlib import suppress
from pathlib import Path

from flowrail.checks.case import Case
from flowrail.checks.in_rules.calls import in_change, objections
from flowrail.checks.in_rules.code import code_checks_on
from flowrail.checks.judgement import Judgement
from flowrail.checks.rewrites import present_text
from flowrail.checks.wildcards import is_wild
from flowrail.engine import stopping
from flowrail.engine.records import ShellWrites
from flowrail.engine.scene import Scene
from flowrail.errors import FlowError
from flowrail.git import Git
from flowrail.rules.selection import by_checks
from flowrail.shell.effects import WRITING, Kind, is_known

MAX_FILES = 50
# About 20,000 files. Beyond that, asking git twice takes longer than most commands do.
MAX_INDEX_BYTES = 2_000_000


def begin(scene: Scene, case: Case, places: list[str]) -> None:
    if not (scene.catalog.enforcing and (case.call.script or scene.ledger.has_shell_writes)):
        return
    judged = {os.path.normpath(rewrite.path) for rewrite in case.rewrites}
    paths = [path for path in _named(scene, case, places) if path not in judged]
    is_open_ended = bool(case.call.script) and _writes_unnamed_files(scene, case)
    if not (paths or is_open_ended or scene.ledger.has_shell_writes):
        return
    record = scene.records.shell_writes(scene.origin.agent.id)
    with suppress(FlowError):
        ignored = case.terrain.ignored(paths)
        paths = [path for path in paths if path not in ignored]
        if is_open_ended and not record.checkout:
            git = case.terrain.git(str(scene.project.root_at(case.cwd)))
            record.stamps, record.checkout = _changed(scene, git, ""), git.folder
            paths += record.stamps
        if record.checkout and case.effects(Kind.COMMITS):
            record.base = record.base or case.terrain.git(record.checkout).commit("HEAD")
    room = max(0, MAX_FILES - len(record.texts))
    for path in paths[:room]:
        record.texts.setdefault(path, present_text(path))
    record.judged += judged
    record.texts = {path: text for path, text in record.texts.items() if path not in judged}
    scene.ledger.has_shell_writes = True


def report(scene: Scene, has_ended: bool) -> None:
    if not scene.ledger.has_shell_writes:
        return
    record, judgement = scene.records.shell_writes(scene.origin.agent.id), Judgement()
    try:
        record.texts |= _newly_changed(scene, record)
    except FlowError as error:
        judgement.faults.append(f"what a command wrote could not be checked: {error}.")
    now, found = {path: present_text(path) for path in record.texts}, []
    for path, before in record.texts.items():
        for place in scene.project.places(path, scene.origin.cwd)[: before != now[path]]:
            added = in_change(judgement, scene.catalog.enforcing, place, before, now[path])
            stopping.remember(scene, path, before, added)
            found += added
    record.texts = now
    if has_ended:
        vars(record).update(vars(ShellWrites()))
    scene.ledger.has_shell_writes = not has_ended
    scene.select(by_checks(violation.rule for violation in found))
    for fault in judgement.faults:
        scene.tell_once(fault)
    if verdicts := [*objections(found), *judgement.verdicts]:
        scene.late_verdicts += verdicts
        news = "\n".join(["Flow: a command has already written this.", *map(str, verdicts)])
        scene.notices.append(news)
        scene.notes.append(f"{news}\nMend it before you go on.")


def _named(scene: Scene, case: Case, places: list[str]) -> list[str]:
    if not (places and case.call.script):
        return []
    root = scene.project.root_at(case.cwd)
    paths = [f"{root}/{p}" for p in places if code_checks_on(scene.catalog.enforcing, p)]
    is_kept = os.path.exists if case.effects(Kind.MOVES) else bool  # A new name adds no code.
    return [path for path in paths if is_kept(path) and not os.path.islink(path)]


def _writes_unnamed_files(scene: Scene, case: Case) -> bool:
    """Tests and builds are left out: asking git twice would slow the commonest commands."""
    paths = [effect.path for effect in case.effects(*WRITING)]
    if paths[MAX_FILES:] or any(not is_known(p) or is_wild(p) or os.path.isdir(p) for p in paths):
        return True
    if not case.effects(Kind.UNKNOWN):
        return False
    with suppress(OSError):
        if os.stat(scene.project.repository / "index").st_size > MAX_INDEX_BYTES:
            scene.tell_once(
                "in a repository this large, what an unknown program writes is not checked as it "
                "happens. `flowrail check` finds it."
            )
            return False
    return True


def _changed(scene: Scene, git: Git, base: str) -> dict[str, int]:
    """The files with checks that differ from the commit, each with when it last changed."""
    since = git.names("diff", "--name-only", "--no-renames", base, "HEAD", "--") if base else []
    stamps = {}
    for path in (f"{git.folder}/{name}" for name in [*git.changes(), *since]):
        places = scene.project.places(path, Path()) if not os.path.islink(path) else []
        if places and code_checks_on(scene.catalog.enforcing, places[0]):
            with suppress(OSError):
                stamps[path] = os.stat(path).st_mtime_ns
    return stamps


def _newly_changed(scene: Scene, record: ShellWrites) -> dict[str, str]:
    """With no text of theirs kept from before the command, the committed one stands in."""
    if not record.checkout:
        return {}
    git, known = scene.workspace.terrain().git(record.checkout), {*record.judged, *record.texts}
    changed = _changed(scene, git, record.base).items() - record.stamps.items()
    paths = sorted(path for path, _ in changed if path not in known)
    if paths[MAX_FILES:]:
        scene.notices.append(
            f"Flow: a command changed more than {MAX_FILES} files, and the rest were not checked. "
            "`flowrail check --base HEAD` checks them all."
        )
    names = {path: os.path.relpath(path, git.folder) for path in paths[:MAX_FILES]}
    return {path: git.committed_text(name, record.base or "HEAD") for path, name in names.items()}
