"""Turns that have left the conversation take their rules with them.

No hook reports a rewind, or a prompt that another plugin blocked. It shows in the transcript alone,
once the next prompt has been saved, which is before a model can answer it.
"""

from flowrail.engine.reminders import orient
from flowrail.engine.scene import Scene

RECENT_TURNS = 20


def note_turn(scene: Scene) -> None:
    if turn := scene.origin.turn_id:
        ledger = scene.ledger
        ledger.turns.setdefault(turn, False)
        # An old turn that brought no rule has nothing to take with it.
        needed = {delivery["turn"] for delivery in ledger.sent.values()}
        for old in list(ledger.turns)[1:-RECENT_TURNS]:
            if old not in needed:
                del ledger.turns[old]


def forget_undone_turns(scene: Scene) -> None:
    turns = scene.ledger.turns
    order = list(turns)
    if scene.origin.agent.id or len(order) < 2 or turns[order[-1]]:
        return
    kept, start = [], 0
    for turn in scene.origin.transcript.turns():
        if turn in turns:
            kept.append(turn)
            if turns[turn] or turn == order[0]:
                start = order.index(turn)
                break
    # Turns after the newest saved one may only be late.
    settled = order[start : order.index(kept[0])] if kept else []
    turns.update(dict.fromkeys(kept, True))
    if undone := set(settled).difference(kept):
        scene.ledger.forget_turns(undone)
        orient(scene)
