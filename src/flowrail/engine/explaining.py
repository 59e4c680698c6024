"""What a new session would be sent, by the engine's own selection. Nothing is saved."""

from typing import NamedTuple

from flowrail.engine.prompts import listen
from flowrail.engine.scene import Scene
from flowrail.engine.workspace import Workspace
from flowrail.events import Origin
from flowrail.phase import Phase
from flowrail.rules.ledger import SEPARATOR
from flowrail.rules.rule import Rule
from flowrail.rules.selection import is_guess
from flowrail.text import tokens_in


class Explained(NamedTuple):
    name: str
    outcome: str
    tokens: int
    why: str
    text: str = ""


def explain_selection(
    workspace: Workspace, origin: Origin, prompt: str, paths: list[str], phase: Phase
) -> list[Explained]:
    agent, cwd = origin.agent, origin.cwd
    scene = Scene(workspace, origin, workspace.records(origin.session_id), resident=False)
    scene.select(scene.picks_for([p for path in paths for p in scene.project.places(path, cwd)]))
    listen(scene, prompt)
    ledger, catalog = scene.ledger, scene.catalog
    known = catalog.rules | catalog.notes
    reasons = dict.fromkeys((rule.name for rule in catalog.always), "always on")
    for name in sorted(ledger.selected, key=lambda name: -ledger.selected[name]["specificity"]):
        pick = ledger.selected[name]
        clues = _clues(known[name], prompt) if is_guess(pick) else ""
        reasons[name] = pick["why"] + clues
    rows = []
    for name, why in reasons.items():
        rule = known[name]
        if rule.is_for(agent, phase):
            text = SEPARATOR.join(block.text for block in ledger.send([rule], room=10**9, now=0))
            tokens = tokens_in(text)
            outcome = "sent" if tokens >= tokens_in(rule.body) else "sent in part"
            rows.append(Explained(name, outcome, tokens, why, text))
        else:
            cause = (
                "Claude Code loads it" if rule.is_loaded_by_host else "not for this agent or phase"
            )
            rows.append(Explained(name, "not sent", 0, f"{why}, but {cause}"))
    for name in (name for name in scene.runners_up if name not in reasons):
        rows.append(
            Explained(name, "pointed to", 0, f"a runner-up{_clues(catalog.rules[name], prompt)}")
        )
    return rows


def _clues(rule: Rule, prompt: str) -> str:
    from flowrail.rules.ranking.profiles import shared_clues

    return f": {', '.join(shared_clues(rule, prompt)[:6])}"
