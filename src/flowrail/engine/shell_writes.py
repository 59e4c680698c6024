"""Files that a command names but writes unseen, as `sed -i` does, are checked once it has run."""

import os
from contextlib import suppress

from flowrail.checks.case import Case, present_text
from flowrail.checks.in_rules.calls import in_change, objections
from flowrail.checks.in_rules.code import code_checks_on
from flowrail.checks.judgement import Judgement
from flowrail.engine import stopping
from flowrail.engine.scene import Scene
from flowrail.errors import FlowError
from flowrail.rules.selection import by_checks
from flowrail.shell.effects import Kind

MAX_FILES = 50


def begin(scene: Scene, case: Case, places: list[str]) -> None:
    rules = scene.catalog.enforcing
    if not (rules and case.call.script):
        return
    judged = {case.terrain.place(rewrite.path) for rewrite in case.rewrites}
    root = scene.project.root_at(case.cwd)
    paths = [f"{root}/{p}" for p in places if p not in judged and code_checks_on(rules, p)]
    if case.effects(Kind.MOVES):  # A file's new name adds no code.
        paths = list(filter(os.path.exists, paths))
    if not paths:
        return
    with suppress(FlowError):
        ignored = case.terrain.ignored(paths)
        paths = [path for path in paths if path not in ignored and not os.path.islink(path)]
    texts = scene.records.shell_writes(scene.origin.agent.id).texts
    for path in paths[: max(0, MAX_FILES - len(texts))]:
        texts.setdefault(path, present_text(path))
    scene.ledger.has_shell_writes = True


def report(scene: Scene, has_ended: bool) -> None:
    if not scene.ledger.has_shell_writes:
        return
    record, judgement = scene.records.shell_writes(scene.origin.agent.id), Judgement()
    now, found = {path: present_text(path) for path in record.texts}, []
    for path, before in record.texts.items():
        for place in scene.project.places(path, scene.origin.cwd)[:1]:
            added = in_change(judgement, scene.catalog.enforcing, place, before, now[path])
            stopping.remember(scene, path, before, added)
            found += added
    record.texts = {} if has_ended else now
    scene.ledger.has_shell_writes = not has_ended
    scene.select(by_checks(violation.rule for violation in found))
    for fault in judgement.faults:
        scene.tell_once(fault)
    if verdicts := [*objections(found), *judgement.verdicts]:
        news = "\n".join(["Flow: a command has already written this.", *map(str, verdicts)])
        scene.notices.append(news)
        scene.notes.append(f"{news}\nMend it before you go on.")
