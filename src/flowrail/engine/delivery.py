"""Getting rules to the agent: whole, once, and before the write that they govern."""

from flowrail.engine.scene import Scene
from flowrail.events import Action, Verdict
from flowrail.rules.ledger import SEPARATOR
from flowrail.rules.pieces import size
from flowrail.rules.rendering import pointer
from flowrail.rules.rule import Rule
from flowrail.rules.selection import Selection, by_model
from flowrail.text import bytes_in, fingerprint, first_few

# Past these the host shows the model a preview. It cuts a refusal near 50,000.
CONTEXT_LIMIT = 10_000
REFUSAL_LIMIT = 46_000
MAX_POINTERS = 10

_PREFACE = "This project's rules, from Flow. Each applies from here on."
_POINTERS = "These rules of the project may apply too. Read one if the work turns that way:"


def context(scene: Scene) -> str:
    """The scene's notes, and as many due rules as fit beside them."""
    scene.notes, scene.ledger.reminders = [*scene.ledger.reminders, *scene.notes], []
    scene.select(by_model(scene.records.schedule.chosen))
    due = scene.ledger.due(scene.catalog, scene.origin.agent, scene.standing.phase)
    if scene.session.forked_at and not scene.origin.agent.id:
        due = [rule for rule in due if not rule.always]  # Its parent's history holds them.
    room = CONTEXT_LIMIT - size(SEPARATOR.join([*scene.notes, _PREFACE]))
    budget = scene.config.rules_turn_budget
    blocks = _send(scene, due, room, budget)
    parts = [*scene.notes, *([_PREFACE, *blocks] if blocks else [])]
    held_over = [rule.name for rule in due] if scene.ledger.spent >= budget else []
    room = CONTEXT_LIMIT - size(SEPARATOR.join([*parts, _POINTERS])) - len(SEPARATOR)
    if pointers := _pointers(scene, [*scene.runners_up, *held_over], room):
        parts.append("\n".join([_POINTERS, *pointers]))
    return SEPARATOR.join(parts)


def _send(scene: Scene, rules: list[Rule], room: int, budget: float = float("inf")) -> list[str]:
    byte_room = scene.origin.max_rule_bytes - sum(bytes_in(block.text) for block in scene.sent)
    blocks = scene.ledger.send(rules, room, scene.now, budget, byte_room)
    scene.sent += blocks
    return [block.text for block in blocks]


def _pointers(scene: Scene, names: list[str], room: int) -> list[str]:
    ledger = scene.ledger
    lines: list[str] = []
    for rule in (scene.catalog.rules[name] for name in names if name in scene.catalog.rules):
        is_news = rule.name not in ledger.pointed and rule.name not in ledger.sent
        if is_news and rule.is_for(scene.origin.agent, scene.standing.phase):
            if (room := room - size(line := pointer(rule)) - 1) < 0 or len(lines) == MAX_POINTERS:
                break
            ledger.pointed.append(rule.name)
            lines.append(line)
    return lines


def hold_for_rules(scene: Scene, write: str, picks: Selection) -> Verdict | None:
    """Refuse a write that was composed without its rules. Context would arrive after it ran."""
    ledger, attempt = scene.ledger, fingerprint(write)
    if not scene.hears_of_batches and attempt in ledger.refused:
        ledger.mark_read()  # No batch replaces the same text twice, so this is a retry.
    names = sorted(picks, key=lambda name: -picks[name]["specificity"])
    unread = [
        rule
        for rule in (scene.catalog.rules[name] for name in names)
        if rule.is_for(scene.origin.agent, scene.standing.phase) and not ledger.has_read(rule)
    ]
    if not unread:
        return None
    ledger.refused.append(attempt)
    blocks = _send(scene, unread, REFUSAL_LIMIT)
    reason = (
        "nothing was written. This file has rules that you had not seen: "
        f"{', '.join(first_few([rule.name for rule in unread], 20))}. "
        f"Read them {'below' if blocks else 'in the results beside this one'}, "
        "then make the write again, changed if they call for it."
    )
    return Verdict("rules-first", Action.DENY, SEPARATOR.join([reason, *blocks]))
