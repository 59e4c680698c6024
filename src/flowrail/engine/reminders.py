"""What the agent is told about its phase. A reminder comes with every prompt, so each is short."""

from flowrail.engine.scene import Scene
from flowrail.engine.standing import Standing
from flowrail.phase import Phase
from flowrail.text import first_few, shorten

_CONDUCT = {
    Phase.PLANNING: "Discuss only; the user ends it with /flow:approve.",
    Phase.PLANNED: (
        "Claim the items that the user picks (`flowrail status`, `flowrail focus N`) and study "
        "them. Writes wait for the user's /flow:implement."
    ),
    Phase.IMPLEMENTING: "Keep to the focus, verify, and log finished items in the task file.",
}


def remind(scene: Scene) -> None:
    phase = scene.standing.phase
    lines = [f"Flow phase: {phase}. {_CONDUCT[phase]}"] if phase in _CONDUCT else []
    # The first prompt follows the rules at once.
    if scene.config.rules_reminders and scene.ledger.sent and scene.ledger.recent_prompts:
        lines.append("The Rule blocks above still apply.")
    if lines:
        scene.notes.append(" ".join(lines))


def orient(scene: Scene) -> None:
    """For an agent that may know nothing of the task."""
    standing = scene.standing
    if not standing.entry:
        return
    if not scene.origin.agent.id:
        scene.notes.append(f"{position(standing)}\n{_CONDUCT[standing.phase]}")
    elif standing.phase.locked:
        scene.notes.append(f"Flow phase: {standing.phase}. The project is read-only for now.")


def position(standing: Standing) -> str:
    focus = [shorten(title, 120) for title in standing.entry.focus] if standing.entry else []
    lines = [f"Flow phase: {standing.phase}.", f"Task file: {standing.task_path}"]
    if focus:
        lines += ["Focus:", *(f"- {title}" for title in first_few(focus, 20))]
    return "\n".join(lines)
