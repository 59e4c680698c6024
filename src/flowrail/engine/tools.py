"""The agent uses a tool."""

import glob
import itertools
import re
from contextlib import suppress
from dataclasses import replace

from flowrail.checks.case import Case
from flowrail.checks.in_rules.calls import enforce
from flowrail.checks.in_rules.code import Violation
from flowrail.checks.judgement import Judgement, judge
from flowrail.checks.phase_lock import check_phase_lock
from flowrail.checks.rewrites import present_text
from flowrail.engine import (
    aftermath,
    contracts,
    delegation,
    forks,
    ranking,
    relevance,
    stopping,
    subagents,
    trust,
)
from flowrail.engine.delivery import hold_for_rules
from flowrail.engine.scene import Scene
from flowrail.errors import FlowError
from flowrail.events import Action, ToolRequested
from flowrail.phase import Phase
from flowrail.rules.selection import Selection, by_checks, by_keywords
from flowrail.shell.effects import REMOVING, WRITING, Kind
from flowrail.shipped import REMOVED, is_removed
from flowrail.workflow.sessions import Entry

MAX_PATHS = 200
# A wildcard that holds more files than this says little about which rules matter.
MAX_FILES_OF_A_WILDCARD = 50

_TASK_FILE = re.compile(r"\.flow/[^/]+")


def on_tool_requested(scene: Scene, event: ToolRequested) -> Judgement:
    call = event.call
    case = scene.workspace.case(call, scene.origin.cwd, scene.standing.entry, scene.policy)
    if _may_inherit_a_lock(scene, case):
        forks.find_parent(scene, wait=True)
        if scene.session.forked_at:
            return Judgement([forks.UNKNOWN_PARENT])
        case.entry = scene.standing.entry
    scene.case, judgement = case, judge(case)
    goes_on = not judgement.is_denied and case.is_analysed
    written = _written_places(case) if goes_on else []
    picks = scene.picks_for(written)
    violations = enforce(judgement, case, scene.catalog.enforcing)
    scene.select(by_checks(violation.rule for violation in violations))
    for fault in judgement.faults:
        scene.tell_once(REMOVED if is_removed() else fault)
    held = None
    if goes_on:
        _select_rules(scene, case, picks)
        if picks and scene.config.rules_before_write:
            held = hold_for_rules(scene, f"{written} {call.part}", picks)
    judgement.verdicts += delegation.check_delegation(scene, call, written)
    judgement.verdicts += contracts.on_call(scene, case, bool(held) or judgement.is_denied)
    scene.verdicts += filter(None, [*judgement.verdicts, held])
    scene.trust = scene.records.trust(scene.origin.agent.id).level
    if held:
        # A check's objection comes with the rules, which saves a second refusal.
        denials = [verdict for verdict in judgement.verdicts if verdict.action is Action.DENY]
        return Judgement([*denials, held])
    trust.weigh(scene, judgement)
    if goes_on and not judgement.is_denied:
        _let_through(scene, case, written)
        _remember_warnings(scene, case, violations)
    return judgement


def _select_rules(scene: Scene, case: Case, picks: Selection) -> None:
    if not case.call.brief:
        scene.select(picks)
        scene.select(scene.picks_for(_seen_places(case)))
        ranking.note_activity(scene, case)
        # The project's own folder name is no signal.
        text = case.call.text.replace(str(scene.project.root), "")
        scene.select(by_keywords(scene.catalog, text))
    if not scene.origin.agent.id:
        relevance.request_pass(scene)


def _let_through(scene: Scene, case: Case, written: list[str]) -> None:
    if case.call.brief:
        subagents.expect(scene, case.call.id, case.call.brief)
    delegation.note(scene, case.call)
    aftermath.begin(scene, case, written)


def _remember_warnings(scene: Scene, case: Case, violations: list[Violation]) -> None:
    """What a check asked about is written only if the user agrees, so it is not left open."""
    warned = [each for each in violations if each.line and each.check.action is Action.WARN]
    for path in (rewrite.path for rewrite in case.rewrites) if warned else ():
        place = case.terrain.place(path)
        stopping.remember(scene, path, present_text(path), (w for w in warned if w.place == place))


def _written_places(case: Case) -> list[str]:
    places: list[str] = []
    for effect in case.effects(*WRITING)[:MAX_PATHS]:
        with suppress(FlowError):
            reached = list(itertools.islice(case.reach(effect), MAX_FILES_OF_A_WILDCARD + 1))
            places += reached if len(reached) <= MAX_FILES_OF_A_WILDCARD else reached[:1]
    return [place for place in places if not _TASK_FILE.fullmatch(place)]


def _seen_places(case: Case) -> list[str]:
    paths = dict.fromkeys(effect.path for effect in case.effects(Kind.READS, *REMOVING))
    for path in list(paths)[:MAX_PATHS]:
        if "*" in path and "**" not in path:
            paths |= dict.fromkeys(itertools.islice(glob.iglob(path), MAX_FILES_OF_A_WILDCARD))
    places = (p for path in list(paths)[:MAX_PATHS] for p in case.terrain.places(path))
    return [place for place in places if not _TASK_FILE.fullmatch(place)]


def _may_inherit_a_lock(scene: Scene, case: Case) -> bool:
    entries = scene.standing.entries.values()
    if not (scene.session.forked_at and any(entry.phase.locked for entry in entries)):
        return False
    try:
        return bool(check_phase_lock(replace(case, entry=Entry(Phase.PLANNING, ""))))
    except FlowError:
        return True
