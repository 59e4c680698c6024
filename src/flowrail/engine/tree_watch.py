"""What project code changed while the project was locked. It is reported, and never reverted."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flowrail.checks.case import Case
from flowrail.engine.records import TreeWatch
from flowrail.engine.scene import Scene
from flowrail.engine.surveys import GONE, Moment, Survey
from flowrail.errors import FlowError
from flowrail.git import Git
from flowrail.redaction import excerpt
from flowrail.shell.effects import CHANGING, Kind, is_known
from flowrail.text import fingerprint, first_few, shorten

MAX_LISTED = 15

_MAY_BE_WRITTEN = re.compile(r"(^|/)\.flow/(.*\.md|\.gitignore)$")


def begin(scene: Scene, case: Case) -> bool:
    """Whether the call is watched."""
    if not scene.standing.phase.locked:
        return False
    doubtful = [
        effect
        for effect in case.effects(Kind.RUNS_CODE, Kind.UNKNOWN, *CHANGING)
        if effect.kind not in CHANGING or not is_known(effect.path[0])
    ]
    if not doubtful:
        return False
    watch = scene.records.watch(scene.origin.agent.id)
    if not scene.ledger.is_watching:
        vars(watch).update(vars(TreeWatch()))
    roots = (scene.project.root_at(Path(effect.command.cwd)) for effect in doubtful)
    with _failure_told(scene):
        for git in (case.terrain.git(str(root)) for root in dict.fromkeys(roots)):
            if git.folder not in watch.surveys:
                head, (survey, since) = _head(git), scene.workspace.surveyor.before(git)
                watch.heads[git.folder], watch.surveys[git.folder] = head, survey
                watch.since = watch.since or since
    scene.ledger.is_watching = True
    typed = excerpt(case.call.script.text if case.call.script else case.call.name, 80)
    watch.commands = list(dict.fromkeys([*watch.commands, f"`{typed}`"]))[-3:]
    watch.lingers |= case.call.in_background or case.analysis.outlives_call
    return True


def report(scene: Scene, agent: str, moment: Moment) -> bool:
    """False if git has yet to answer. A background command is watched until the user speaks."""
    ledger = scene.records.agent(agent)
    if not ledger.is_watching:
        return True
    watch, is_told = scene.records.watch(agent), True
    changed: list[str] = []
    with _failure_told(scene):
        for git in map(moment.terrain.git, list(watch.surveys)):
            if (after := scene.workspace.surveyor.after(git, moment)) is None:
                is_told = False
            else:
                changed += _differences(scene, watch, git, after)
    is_over = moment.is_last or (moment.has_ended and is_told and not watch.lingers)
    if is_over:
        ledger.is_watching, watch.surveys = False, {}
    if changed:
        news = (
            f"Flow: the project is locked, but this changed while {' and '.join(watch.commands)} "
            f"ran: {', '.join(first_few(changed, MAX_LISTED))}. Nothing was reverted."
        )
        scene.notices.append(news)
        scene.notes.append(f"{news} Tell the user, and leave the changes to them.")
    return is_told


def _differences(scene: Scene, watch: TreeWatch, git: Git, after: Survey) -> list[str]:
    """They are taken into the watch, so that each is told once."""
    before, head = watch.surveys[git.folder], _head(git)
    found = ["HEAD or the tags"] * (head != watch.heads[git.folder])
    for name in scene.workspace.surveyor.changed(git, before, after, watch.since):
        states = [survey[name] for survey in (before, after) if name in survey]
        is_new = all(state.startswith("??") for state in states)
        if not (_MAY_BE_WRITTEN.search(name) and (is_new or "/rules" not in name)):
            found.append(shorten(name, 100) + _how(after.get(name, "")))
    watch.surveys[git.folder], watch.heads[git.folder] = after, head
    prefix = "" if git.folder == scene.project.checkout.as_posix() else f"{git.folder}/"
    return [prefix + each for each in found]


def _how(state: str) -> str:
    return " (deleted)" if state.endswith(GONE) else " (untracked)" * state.startswith("??")


def _head(git: Git) -> str:
    wanted = "HEAD", "--tags"  # Each as a commit, and then by its name.
    return fingerprint(
        git.ask("rev-parse", "--revs-only", *wanted, "--symbolic-full-name", *wanted)
    )


@contextmanager
def _failure_told(scene: Scene) -> Iterator[None]:
    try:
        yield
    except FlowError as error:
        scene.tell_once(f"the working tree could not be compared: {error}.")
