"""Files that a command writes unseen, as `sed -i` or a script does, are checked once it has run."""

import os
from collections.abc import Iterable, Iterator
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
from flowrail.engine.surveys import Moment, with_stamps
from flowrail.errors import FlowError
from flowrail.rules.selection import by_checks
from flowrail.shell.effects import WRITING, Kind, is_known

MAX_FILES = 50


def begin(scene: Scene, case: Case, places: list[str]) -> bool:
    """Whether the call writes what can only be checked afterwards."""
    if not scene.catalog.enforcing:
        return False
    judged = {os.path.normpath(rewrite.path) for rewrite in case.rewrites}
    paths = [path for path in _named(scene, case, places) if path not in judged]
    surveyor = scene.workspace.surveyor
    surveyor.note_written([*judged, *paths])
    is_open_ended = bool(case.call.script) and _writes_unnamed_files(scene, case)
    if not (paths or is_open_ended or scene.ledger.has_shell_writes):
        return False
    record = scene.records.shell_writes(scene.origin.agent.id)
    if is_open_ended and not record.checkout:
        paths += _with_checks(scene, surveyor.written)
    elif is_open_ended and scene.ledger.survey_due:
        paths += _with_checks(scene, record.judged)
    with suppress(FlowError):
        ignored = case.terrain.ignored(paths)  # They may hold secrets, so no copy is kept.
        paths = [path for path in paths if path not in ignored]
        if is_open_ended and not record.checkout:
            git = case.terrain.git(str(scene.project.root_at(case.cwd)))
            record.survey, record.since = surveyor.before(git)
            record.checkout = git.folder
            paths += _with_checks(scene, (f"{git.folder}/{name}" for name in record.survey))
        if record.checkout and case.effects(Kind.COMMITS):
            record.base = record.base or case.terrain.git(record.checkout).commit("HEAD")
    for path in list(dict.fromkeys(paths))[: max(0, MAX_FILES - len(record.texts))]:
        record.texts.setdefault(path, present_text(path))
    record.judged += judged
    record.texts = {path: text for path, text in record.texts.items() if path not in judged}
    scene.ledger.has_shell_writes = True
    return is_open_ended or bool(paths)


def report(scene: Scene, agent: str, moment: Moment) -> bool:
    """False if git has yet to tell of the files that no command named."""
    ledger = scene.records.agent(agent)
    if not ledger.has_shell_writes:
        return True
    record, judgement, is_told = scene.records.shell_writes(agent), Judgement(), True
    try:
        is_told = _add_unnamed(scene, record, moment)
    except FlowError as error:
        judgement.faults.append(f"what a command wrote could not be checked: {error}.")
    now, found = {path: present_text(path) for path in record.texts}, []
    for path, before in record.texts.items():
        if before != now[path] and (place := moment.terrain.place(path)):
            added = in_change(judgement, scene.catalog.enforcing, place, before, now[path])
            stopping.remember(scene, path, before, added)
            found += added
    record.texts = now
    if moment.has_ended:
        record.texts, record.judged = {}, [*record.judged, *now]
    if moment.has_ended and is_told:
        vars(record).update(vars(ShellWrites()))
        ledger.has_shell_writes = False
    scene.select(by_checks(violation.rule for violation in found))
    for fault in judgement.faults:
        scene.tell_once(fault)
    if verdicts := [*objections(found), *judgement.verdicts]:
        scene.late_verdicts += verdicts
        news = "\n".join(["Flow: a command has already written this.", *map(str, verdicts)])
        scene.notices.append(news)
        scene.notes.append(f"{news}\nMend it before you go on.")
    return is_told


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
    if is_vast := scene.workspace.surveyor.is_vast:
        scene.tell_once(
            "in a repository this large, what an unknown program writes is not checked as it "
            "happens. `flowrail check` finds it."
        )
    return not is_vast


def _with_checks(scene: Scene, paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        is_file = os.path.isfile(path) and not os.path.islink(path)
        places = scene.project.places(path, Path()) if is_file else []
        if places and code_checks_on(scene.catalog.enforcing, places[0]):
            yield path


def _add_unnamed(scene: Scene, record: ShellWrites, moment: Moment) -> bool:
    """With no text of theirs kept from before the command, the committed one stands in."""
    if not record.checkout:
        return True
    git, surveyor = moment.terrain.git(record.checkout), scene.workspace.surveyor
    if (after := surveyor.after(git, moment)) is None:
        return False
    base = record.base or "HEAD"
    made = (
        git.names("diff", "--name-only", "--no-renames", base, "HEAD", "--") if record.base else []
    )
    after = with_stamps(git, dict.fromkeys(made, " M")) | after
    # Staging or committing a file changes its status, and not its text.
    before, after = ({n: state[2:] for n, state in each.items()} for each in (record.survey, after))
    names = surveyor.changed(git, before, after, record.since)
    changed = (f"{git.folder}/{name}" for name in names if name in after)
    known = {*record.judged, *record.texts}
    paths = [path for path in _with_checks(scene, changed) if path not in known]
    if paths[MAX_FILES:]:
        scene.notices.append(
            f"Flow: a command changed more than {MAX_FILES} files, and the rest were not checked. "
            "`flowrail check --base HEAD` checks them all."
        )
    for path in paths[:MAX_FILES]:
        record.texts[path] = git.committed_text(path.removeprefix(f"{git.folder}/"), base)
    return True
