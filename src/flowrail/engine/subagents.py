"""A subagent starts with its parent's selection, plus what its own brief selects.

The host gives the brief when the agent is requested and the id when it starts, and nothing that
joins the two until later. They are paired in order, and the pairing is confirmed afterwards.
"""

from flowrail.engine.delegation import gist_of
from flowrail.engine.ranking import ranked
from flowrail.engine.records import PendingBrief
from flowrail.engine.reminders import orient
from flowrail.engine.scene import Scene
from flowrail.events import Brief, SubagentStarted
from flowrail.redaction import excerpt
from flowrail.rules.selection import by_keywords, merge, paths_named

MAX_BRIEFS = 40
ABOUT_LENGTH = 500


def expect(scene: Scene, call_id: str, brief: Brief) -> None:
    selection = by_keywords(scene.catalog, brief.text.replace(str(scene.project.root), ""))
    for path in paths_named(brief.text):
        merge(selection, scene.picks_for(scene.project.places(path, scene.origin.cwd)))
    picks, runners_up = ranked(scene, brief.text)
    merge(selection, picks)
    pending = PendingBrief(
        call_id=call_id,
        agent_type=brief.agent_type.lower(),
        author=scene.origin.agent.id,
        selection=selection,
        about=excerpt(brief.text, ABOUT_LENGTH),
        gist=gist_of(brief),
        runners_up=runners_up,
        state="waiting",
    )
    scene.session.briefs = [*scene.session.briefs, pending][-MAX_BRIEFS:]


def end_batch(scene: Scene) -> None:
    """A brief still waiting was refused, or belongs to a background agent that is slow to start."""
    for brief in scene.session.briefs:
        if brief["author"] == scene.origin.agent.id and brief["state"] == "waiting":
            brief["state"] = "late"


def on_started(scene: Scene, event: SubagentStarted) -> None:
    scene.ledger.reviewed = False
    if scene.ledger.sent:
        return  # It is being resumed, and has its history.
    own_type = scene.origin.agent.type.lower()
    briefs = [brief for brief in scene.session.briefs if brief["agent_type"] == own_type]
    in_order = [b for b in briefs if b["state"] == "waiting"] or [
        b for b in reversed(briefs) if b["state"] == "late"
    ]
    parent = scene.records.agent(in_order[0]["author"] if in_order else "")
    scene.select(parent.selected)
    if in_order:
        in_order[0]["state"] = "taken"
        scene.select(in_order[0]["selection"])
        scene.ledger.begin_turn(in_order[0]["about"])
        scene.runners_up = in_order[0]["runners_up"]
    scene.ledger.lineage = [*parent.lineage, [own_type, in_order[0]["gist"] if in_order else ""]]
    if event.inherits_history:
        scene.ledger.sent = {n: sent for n, sent in parent.sent.items() if n not in parent.unread}
    scene.ledger.brief_unconfirmed = True
    orient(scene)


def confirm_brief(scene: Scene) -> None:
    if not scene.ledger.brief_unconfirmed:
        return
    if call_id := scene.origin.transcript.call_that_started(scene.origin.agent.id):
        scene.ledger.brief_unconfirmed = False
        for brief in scene.session.briefs:
            if brief["call_id"] == call_id:
                scene.select(brief["selection"])
