"""The commands that a user types."""

from collections.abc import Callable
from typing import NamedTuple

from flowrail.engine import gates, relevance, reports
from flowrail.engine.cleanup import clean_up
from flowrail.engine.playbooks import PLAYBOOKS
from flowrail.engine.prompts import listen
from flowrail.engine.scaffold import adopt_shipped_rules, initialize
from flowrail.engine.scene import Scene
from flowrail.errors import FlowError
from flowrail.events import CommandTyped
from flowrail.text import count
from flowrail.workflow.transitions import TRANSITIONS


class Checkpoint(NamedTuple):
    model: str
    plan: str


def checkpoint_for(scene: Scene, event: CommandTyped) -> Checkpoint | None:
    """The pass that a command waits for. One that is going to be refused waits for none."""
    config, standing = scene.config, scene.standing
    if not relevance.is_needed(scene):
        return None
    if event.name == "reload-rules":
        return Checkpoint(config.relevance_model, "")
    if event.name not in ("approve", "implement") or event.name not in TRANSITIONS[standing.phase]:
        return None
    plan = gates.written_plan(standing) if event.name == "implement" else ""
    return Checkpoint(config.relevance_checkpoint_model, plan)


def on_command(scene: Scene, event: CommandTyped) -> None:
    if event.name in GATES and event.name != "reset" and scene.session.forked_at:
        if scene.standing.entries:
            raise FlowError(
                "This session is a fork, and Claude Code had not yet saved the history that "
                f"tells its task. Nothing changed. Run /flow:{event.name} again."
            )
        scene.session.forked_at = 0.0
    listen(scene, event.arguments)
    ACTIONS[event.name](scene, event.arguments.strip())
    if event.name in ("build", "next"):
        relevance.request_pass(scene)


def _init(scene: Scene, _: str) -> None:
    report = "" if scene.workspace.rehearsal else initialize(scene.project)
    scene.notes.append(f"Flow: {report}")
    scene.notices.append(f"Flow: {report}")


def _add_rule(scene: Scene, _: str) -> None:
    # The first rule of a project's own would otherwise switch the shipped ones off.
    if scene.catalog.is_shipped and not scene.workspace.rehearsal:
        adopt_shipped_rules(scene.project)
        scene.notices.append("Flow: copied the shipped rules to .flow/rules/always/.")
    scene.notes.append(f"Flow keeps this project's rules in {scene.project.flow / 'rules'}")


def _reload_rules(scene: Scene, _: str) -> None:
    scene.ledger.forget_sent()
    scene.session.told = []
    scene.records.schedule.runs = 0
    scene.records.schedule.log = scene.records.schedule.log[-1:]
    scene.notes.append("Flow has reloaded the rules.")
    scene.notices.append(f"Flow: read {count(len(scene.catalog.rules), 'rule')} again.")


def _cleanup(scene: Scene, arguments: str) -> str:
    option = arguments.strip().lstrip("-").lower()
    if option not in ("", "apply", "dry-run"):
        raise FlowError("/flow:cleanup takes one option, --apply.")
    apply = option == "apply" and not scene.workspace.rehearsal
    return clean_up(scene.workspace, apply, keep=scene.origin.session_id)


GATES: dict[str, Callable[[Scene, str], None]] = {
    "build": gates.build,
    "approve": gates.approve,
    "next": gates.next_items,
    "implement": gates.implement,
    "lock": gates.lock,
    "reset": gates.reset,
}
ACTIONS = GATES | PLAYBOOKS | {"init": _init, "add-rule": _add_rule, "reload-rules": _reload_rules}
REPORTS: dict[str, Callable[[Scene, str], str]] = {
    "phase": lambda scene, _: reports.phase(scene.standing),
    "rules": lambda scene, _: reports.rules(scene.catalog, scene.ledger, scene.standing.phase),
    "rules-status": lambda scene, _: reports.rules_status(scene),
    "cleanup": _cleanup,
}
NAMES = frozenset(ACTIONS | REPORTS)
