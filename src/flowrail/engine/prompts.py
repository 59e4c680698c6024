"""The user says something."""

import os
import re

from flowrail.engine import relevance
from flowrail.engine.ranking import ranked
from flowrail.engine.reminders import remind
from flowrail.engine.scene import Scene
from flowrail.events import PromptSubmitted
from flowrail.redaction import excerpt
from flowrail.rules.selection import by_keywords, paths_named

RECENT_PROMPTS = 3
RECENT_PROMPT_LENGTH = 2_000
MAX_MENTIONS = 50

_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]{1,500})"|([^\s#]{1,500}))')


def on_prompt(scene: Scene, event: PromptSubmitted) -> None:
    if event.from_user:
        remind(scene)
        listen(scene, event.text)
        relevance.request_pass(scene)


def recall(scene: Scene) -> None:
    """What the user said lately also counts for keywords that were added since."""
    session = scene.session
    if not scene.origin.agent.id and session.keywords_version != scene.catalog.keywords_version:
        session.keywords_version = scene.catalog.keywords_version
        for prompt in scene.ledger.recent_prompts:
            scene.select(by_keywords(scene.catalog, prompt))


def listen(scene: Scene, text: str) -> None:
    scene.picks_for(scene.project.places(".", scene.origin.cwd))  # For the packages around it.
    # The host attaches an @file without any tool call.
    for quoted, bare in _MENTION.findall(text)[:MAX_MENTIONS]:
        path = quoted or bare.rstrip(".,;:!?)")
        scene.select(scene.picks_for(scene.project.places(path, scene.origin.cwd)))
    for path in paths_named(text):
        if os.path.lexists(scene.origin.cwd / path):
            scene.select(scene.picks_for(scene.project.places(path, scene.origin.cwd)))
    scene.select(by_keywords(scene.catalog, text))
    if text.strip():
        kept, schedule = excerpt(text, RECENT_PROMPT_LENGTH), scene.records.schedule
        scene.ledger.begin_turn(kept)
        picks, scene.runners_up = ranked(scene, text)
        scene.select(picks)
        for name in scene.ledger.sent.keys() & scene.catalog.rules.keys():
            scene.ledger.revisit(scene.catalog.rules[name])
        scene.ledger.recent_prompts = [*scene.ledger.recent_prompts, kept][-RECENT_PROMPTS:]
        if relevance.is_needed(scene):
            schedule.unjudged = [*schedule.unjudged, kept][-RECENT_PROMPTS:]
