"""An agent that keeps running into checks has its warnings put to the user."""

from dataclasses import replace

from flowrail.checks.judgement import Judgement
from flowrail.checks.trust import after_rest, after_verdict
from flowrail.engine.scene import Scene
from flowrail.events import Action


def weigh(scene: Scene, judgement: Judgement) -> None:
    record = scene.records.trust(scene.origin.agent.id)
    trust = after_rest(record.level, scene.now - record.at)
    record.level, record.at = after_verdict(trust, judgement.action), scene.now
    scene.trust = record.level
    if trust >= scene.config.trust_ask_below or judgement.is_denied:
        return
    scene.is_distrusted = True
    why = f"This would be a warning, but the agent's trust has fallen to {trust:.2f}."
    judgement.verdicts = [
        replace(verdict, action=Action.ASK, reason=f"{verdict.reason}\n{why}")
        if verdict.action is Action.WARN
        else verdict
        for verdict in judgement.verdicts
    ]
