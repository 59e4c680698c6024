"""The instant tier: what a prompt or a brief selects with no model."""

import posixpath

from flowrail.checks.case import Case
from flowrail.engine.scene import Scene
from flowrail.rules.selection import Selection, by_rank
from flowrail.shell.effects import WRITING, Kind

RECENT_ACTIVITY = 12


def ranked(scene: Scene, text: str) -> tuple[Selection, list[str]]:
    """The confident picks, and the names of the runners-up."""
    catalog, activity = scene.catalog, scene.ledger.activity
    if not (scene.config.relevance_local and (catalog.rankable or catalog.notes) and text.strip()):
        return {}, []
    from flowrail.rules.ranking.ranker import Ranking

    text = text.replace(str(scene.project.root), "")
    picks, runners_up = Ranking([], [])
    if catalog.rankable:
        picks, runners_up = catalog.ranker.rank(text, activity, scene.workspace.triggers.phrases())
    if catalog.notes:
        picks += catalog.note_ranker.rank(text, activity).picks
    return by_rank((p.rule.name, p.score) for p in picks), [match.rule.name for match in runners_up]


def note_activity(scene: Scene, case: Case) -> None:
    """Programs and kinds of file. They repeat, so most calls change nothing on disk."""
    if not scene.catalog.rankable:
        return
    names = [posixpath.basename(effect.path) for effect in case.effects(Kind.READS, *WRITING)[:5]]
    seen = [posixpath.splitext(name)[1] or name for name in names]
    seen += [posixpath.basename(command.words[0]) for command in case.analysis.commands[:5]]
    known = scene.ledger.activity
    new = [name for name in dict.fromkeys(seen) if name not in known and len(name) < 20]
    scene.ledger.activity = [*known, *new][-RECENT_ACTIVITY:]
