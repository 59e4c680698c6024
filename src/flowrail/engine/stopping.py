"""Before the agent that implements a plan stops, what it left open goes back to it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from flowrail.checks.in_rules.calls import in_change, objections
from flowrail.checks.in_rules.code import EXEMPTION, Violation
from flowrail.checks.judgement import Judgement
from flowrail.checks.rewrites import present_text
from flowrail.engine.scene import Scene
from flowrail.events import AgentStopping
from flowrail.phase import Phase
from flowrail.text import fingerprint, first_few

DEVELOPER = "flow-dev"
MAX_HOLDS = 2
MAX_LINES_OF_A_FILE = 50
MAX_VERDICTS = 10


def remember(scene: Scene, path: str, before: str, violations: Iterable[Violation]) -> None:
    """A line is known by its text, with how many such lines the file had to begin with."""
    if _is_held_to_account(scene):
        old, lines = Counter(map(str.strip, before.split("\n"))), {}
        for line in (violation.source_line.strip() for violation in violations):
            lines[fingerprint(line)] = old[line]
        if lines := lines | scene.ledger.flagged.get(path, {}):
            scene.ledger.flagged[path] = dict(list(lines.items())[:MAX_LINES_OF_A_FILE])


def on_stopping(scene: Scene, event: AgentStopping) -> str:
    if not _is_held_to_account(scene):
        return ""
    return "\n\n".join(filter(None, [_open_violations(scene), _review(scene, event)]))


def _is_held_to_account(scene: Scene) -> bool:
    agent = scene.origin.agent
    return agent.type == DEVELOPER if agent.id else scene.standing.phase is Phase.IMPLEMENTING


def _open_violations(scene: Scene) -> str:
    ledger = scene.ledger
    found = [violation for path in ledger.flagged for violation in _still_there(scene, path)]
    if not found or ledger.holds >= MAX_HOLDS:
        ledger.flagged, ledger.holds = {}, 0
        return ""
    ledger.holds += 1
    way_on = (
        f"Mend each one. If one has to stay, tell the user, or add `{EXEMPTION} <rule>: <reason>` "
        "in a comment for them to approve. Then give your whole report again."
    )
    listed = first_few(list(objections(found)), MAX_VERDICTS)
    return "\n".join(["Flow: your changes still break these rules.", *listed, way_on])


def _still_there(scene: Scene, path: str) -> Iterator[Violation]:
    allowed = scene.ledger.flagged[path]
    for place in scene.project.places(path, Path())[:1]:
        found = in_change(Judgement(), scene.catalog.enforcing, place, "", present_text(path))
        seen: Counter[object] = Counter()
        for violation in found:
            line = fingerprint(violation.source_line.strip())
            seen[line, violation.check] += 1
            if line in allowed and seen[line, violation.check] > allowed[line]:
                yield violation


def _review(scene: Scene, event: AgentStopping) -> str:
    """Hold the developer agent once. Either flag alone would prevent a loop."""
    if not scene.origin.agent.id or event.already_held or scene.ledger.reviewed:
        return ""
    scene.ledger.reviewed = True
    if not scene.ledger.sent:
        return ""
    return (
        "Flow: before you finish, go over your changes against each rule you were given "
        f"({', '.join(first_few(list(scene.ledger.sent), 40))}). Mend what breaks one. Then give "
        "your whole report again, since only your last message is passed on, and name any rule "
        "that you could not keep."
    )
