"""Whatever is off, the user hears of it, and hears once."""

from flowrail.engine import reports
from flowrail.engine.scene import Scene
from flowrail.shipped import REMOVED, is_removed


def report_trouble(scene: Scene) -> None:
    if not scene.origin.agent.id:
        if scene.begins_turn and is_removed():
            scene.tell_once(REMOVED)
        _faulty_files(scene)
        _lost_defaults(scene)
        _lost_state(scene)
        _failed_passes(scene)
        if scene.session.word:
            scene.tell_once(scene.session.word)
            scene.session.word = ""


def _faulty_files(scene: Scene) -> None:
    problems = scene.problems
    if news := [found for found in problems if scene.is_news(f"{found.path} {found.message}")]:
        scene.notices += reports.problems(news, "Flow: this needs mending. All else works.")


def _lost_defaults(scene: Scene) -> None:
    if scene.catalog.is_shipped:
        scene.session.used_shipped_rules = True
    elif scene.session.used_shipped_rules and not scene.catalog.always:
        scene.tell_once(
            "now that .flow/rules/ exists, it replaces the shipped always-on rules. "
            "/flow:init copies them in."
        )


def _lost_state(scene: Scene) -> None:
    store = scene.standing.store
    if scene.standing.entry and not store.path.exists():
        scene.tell_once(
            f".flow/{store.path.name} is gone. This session is still {scene.standing.phase}, "
            "until you move on or use /flow:reset."
        )
    if recovery := store.take_recovery_notice():
        scene.notices.append(f"Flow: {recovery}")


def _failed_passes(scene: Scene) -> None:
    for run in scene.records.schedule.log:
        if run["error"]:
            scene.tell_once(
                f"the relevance pass failed: {run['error']}. Patterns and keywords still select "
                "rules. /flow:rules-status shows each run.",
                topic="relevance failed",
            )
        if run["unknown"]:
            scene.tell_once(
                f"the relevance pass named unknown rules, which were ignored: "
                f"{', '.join(run['unknown'])}.",
                topic="relevance named unknown rules",
            )
