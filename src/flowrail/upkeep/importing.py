"""From CLAUDE.md or AGENTS.md to a short core in that file, and rules beside it."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from flowrail.errors import FlowError
from flowrail.project import FLOW_FOLDER
from flowrail.text import tokens_in
from flowrail.upkeep.changes import Change, text_if_there
from flowrail.upkeep.inventory import Inventory
from flowrail.upkeep.signals import signals_for
from flowrail.upkeep.splitting import LABELLED, Topic, split
from flowrail.workflow.task_files import name_for


@dataclass
class Import:
    changes: list[Change] = field(default_factory=list)
    tokens_before: int = 0
    tokens_after: int = 0


def plan_import(file: Path, inventory: Inventory, taken: set[str]) -> Import:
    """`taken` holds the names of the rules that exist, in lower case."""
    project, result = inventory.project, Import()
    if not file.is_relative_to(project.root):
        raise FlowError(f"{file} is not in the project.")
    if (text := text_if_there(project, file)) is None:
        raise FlowError(f"{project.label(file)} does not exist.")
    home = file.parent.parent if file.parent.name == ".claude" else file.parent
    scope = "" if home == project.root else f"{project.label(home)}/"
    overlay = file.with_name(f"{file.stem}.local.md")
    personal = None if scope else text_if_there(project, overlay)
    overridden = _identifiers(text) & _identifiers(personal or "")
    own = "rules.local" if file.name.lower().endswith(".local.md") else "rules"
    if scope and own != "rules":
        raise FlowError("A package has no personal overlay, so this file has to stay as it is.")
    names: dict[str, str] = {}
    for source, before, folder in (file, text, own), (overlay, personal, "rules.local"):
        if before is None:
            continue
        parts = split(before, overridden)
        after = parts.core.rstrip("\n") + "\n" if parts.topics else before
        result.tokens_before += tokens_in(before)
        result.tokens_after += tokens_in(after)
        result.changes += [Change(source, before, after)] * (after != before)
        for topic in parts.topics:
            name = names.pop(topic.identifier, "") if source == overlay else ""
            name = name or name_for(topic.identifier or topic.titles[-1], taken.__contains__)
            taken.add(name)
            if topic.identifier:
                names.setdefault(topic.identifier, name)
            path = home / FLOW_FOLDER / folder / ("always" if topic.is_always else "dynamic") / name
            result.changes.append(
                Change(path, None, _rule_file(topic, parts.topics, inventory, scope))
            )
            result.tokens_after += tokens_in(topic.text) * topic.is_always
    return result


def _identifiers(text: str) -> set[str]:
    return set(LABELLED.findall(text))


def _rule_file(topic: Topic, topics: list[Topic], inventory: Inventory, scope: str) -> str:
    body = topic.text.strip("\n") + "\n"
    if topic.is_always:
        return body
    signals = signals_for(topic, topics, inventory, scope).items()
    header = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in signals]
    return "\n".join(["---", *header, "---", body])
