"""Getting rules to the agent: whole, once, and before the write that they govern."""

from flowrail.engine.scene import Scene
from flowrail.events import Action, Verdict
from flowrail.rules.ledger import SEPARATOR
from flowrail.rules.rendering import size
from flowrail.rules.selection import Selection, by_model
from flowrail.text import fingerprint, first_few

# Past these the host shows the model a preview. It cuts a refusal near 50,000.
CONTEXT_LIMIT = 10_000
REFUSAL_LIMIT = 40_000

_PREFACE = "This project's rules, from Flow. Each applies from here on."


def context(scene: Scene) -> str:
    """The scene's notes, and as many due rules as fit beside them."""
    scene.select(by_model(scene.records.schedule.chosen))
    due = scene.ledger.due(scene.catalog, scene.origin.agent, scene.standing.phase)
    if scene.session.forked_at and not scene.origin.agent.id:
        due = [rule for rule in due if not rule.always]  # Its parent's history holds them.
    room = CONTEXT_LIMIT - size(SEPARATOR.join([*scene.notes, _PREFACE]))
    blocks = scene.ledger.send(due, room, scene.now)
    return SEPARATOR.join([*scene.notes, *([_PREFACE, *blocks] if blocks else [])])


def hold_for_rules(scene: Scene, write: str, picks: Selection) -> Verdict | None:
    """Refuse a write that was composed without its rules. Context would arrive after it ran."""
    ledger, attempt = scene.ledger, fingerprint(write)
    if not scene.resident and attempt in ledger.refused:
        # Without the resident engine nothing reports a batch's end. But no batch replaces the
        # same text twice, so this is a retry.
        ledger.mark_read()
    names = sorted(picks, key=lambda name: -picks[name]["specificity"])
    unread = [
        rule
        for rule in (scene.catalog.rules[name] for name in names)
        if rule.is_for(scene.origin.agent, scene.standing.phase) and not ledger.has_read(rule)
    ]
    if not unread:
        return None
    ledger.refused.append(attempt)
    blocks = ledger.send(unread, REFUSAL_LIMIT, scene.now)
    reason = (
        "nothing was written. This file has rules that you had not seen: "
        f"{', '.join(first_few([rule.name for rule in unread], 20))}. "
        f"Read them {'below' if blocks else 'in the results beside this one'}, "
        "then make the write again, changed if they call for it."
    )
    return Verdict("rules-first", Action.DENY, SEPARATOR.join([reason, *blocks]))
