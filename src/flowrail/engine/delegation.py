"""How work is to be delegated, and delegation that runs away or goes round in a circle."""

from collections.abc import Iterator

from flowrail.circles import shortest_circle
from flowrail.config import Config
from flowrail.engine.scaffold import DEVELOPER_FILE
from flowrail.engine.scene import Scene
from flowrail.events import Action, Brief, ToolCall, Verdict
from flowrail.text import fingerprint

CHECK = "delegation"
MAIN = "main"
MAX_SAME_BRIEFS = 3
MAX_MESSAGES = 5

_ROLES = ("research", "implement", "review")
_NOT_SET = "leave it out"

_ORCHESTRATOR = (
    "This project works in orchestrator mode, which comes before any rule to do small things "
    "yourself. The main agent plans, briefs and checks, and edits only Markdown. Subagents do the "
    "rest, in parallel where their files are separate."
)


def announce(scene: Scene) -> None:
    """The shipped rule on delegation is the judgment mode, so the defaults need no words."""
    config, default = scene.config, Config()
    if config.delegation_mode != default.delegation_mode or _models(config) != _models(default):
        is_orchestrator = config.delegation_mode == "orchestrator"
        scene.notes.append(f"{_ORCHESTRATOR * is_orchestrator} {roles(scene)}".strip())


def roles(scene: Scene) -> str:
    named = (
        f"{role}: {_NOT_SET if m == 'inherit' else m}" for role, m in _models(scene.config).items()
    )
    return f"An agent's `model` for {'; '.join(named)}. Implementer: {implementer(scene)}."


def implementer(scene: Scene) -> str:
    return "flow-dev" if (scene.project.root / DEVELOPER_FILE).exists() else "general-purpose"


def _models(config: Config) -> dict[str, str]:
    return {role: getattr(config, f"delegation_{role}_model") for role in _ROLES}


def check_delegation(scene: Scene, call: ToolCall, written: list[str]) -> list[Verdict]:
    if scene.config.delegation_mode == "orchestrator" and not scene.origin.agent.id:
        for place in (place for place in written if not place.lower().endswith((".md", "/"))):
            reason = f"in orchestrator mode, a subagent changes {place}. Brief one, and check it."
            return [Verdict(CHECK, Action.WARN, reason)]
    if call.brief:
        findings = list(_in_brief(scene, call.brief))
    else:
        findings = list(_in_message(scene, call.recipient)) if call.recipient else []
    advice = "Do the work yourself, or report what is in the way."
    return [Verdict(CHECK, Action.WARN, " ".join([*findings, advice]))] if findings else []


def note(scene: Scene, call: ToolCall) -> None:
    session = scene.session
    if call.brief:
        session.delegated.append(gist_of(call.brief))
    elif call.recipient:
        sent = session.messages.setdefault(scene.origin.agent.id or MAIN, {})
        sent[call.recipient] = sent.get(call.recipient, 0) + 1


def begin_turn(scene: Scene) -> None:
    scene.session.delegated, scene.session.messages = [], {}


def gist_of(brief: Brief) -> str:
    return fingerprint("".join(filter(str.isalnum, brief.text.casefold())))


def _in_brief(scene: Scene, brief: Brief) -> Iterator[str]:
    lineage, delegated, config = scene.ledger.lineage, scene.session.delegated, scene.config
    types, gist = [agent_type for agent_type, _ in lineage], gist_of(brief)
    chain = " > ".join([MAIN, *types, brief.agent_type])
    # An agent may well split its work among others of its own type.
    is_return = brief.agent_type.lower() in set(types) - set(types[-1:])
    if is_return or any(gist == handed for _, handed in lineage):
        yield f"this hands the work back round in a circle: {chain}."
    elif len(lineage) >= config.delegation_max_depth:
        yield f"this delegates {len(lineage) + 1} levels deep: {chain}."
    if len(delegated) >= config.delegation_max_agents:
        yield f"this is subagent {len(delegated) + 1} since the user last spoke."
    elif delegated.count(gist) >= MAX_SAME_BRIEFS:
        yield f"this same brief has been given {delegated.count(gist)} times already."


def _in_message(scene: Scene, recipient: str) -> Iterator[str]:
    messages, sender = scene.session.messages, scene.origin.agent.id or MAIN
    if (number := messages.get(sender, {}).get(recipient, 0)) >= MAX_MESSAGES:
        yield f"this is message {number + 1} to {recipient} since the user last spoke."
    # An answer to the sender is no circle.
    others = messages | {recipient: {n: 1 for n in messages.get(recipient, ()) if n != sender}}
    if circle := shortest_circle([sender, recipient], lambda name: others.get(name, ())):
        yield f"messages are going round in a circle: {' > '.join(circle)}."
