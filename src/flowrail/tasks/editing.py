"""Writing a task, and changing one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from flowrail.errors import FlowError
from flowrail.tasks import markdown
from flowrail.tasks.markdown import as_prose, one_line
from flowrail.tasks.task import PROPOSED, TAIL, TAIL_ITEMS, Task
from flowrail.workflow.plan import BOX, choose

MIN_WHY = 20


@dataclass(frozen=True)
class Edits:
    """What is left empty stays as it is."""

    why: str = ""
    what: str = ""
    items: Sequence[str] = ()
    done: Sequence[str] = ()
    reopened: Sequence[str] = ()
    dependencies: Sequence[str] | None = None
    spec: str = ""
    handoff: str = ""
    adds_tail: bool = False


def new_text(title: str, edits: Edits) -> str:
    if not (edits.why and edits.what.strip() and edits.items):
        raise FlowError("A task needs its why, its what and at least one item.")
    text = markdown.with_field(f"# {one_line(title)}\n", "Status", PROPOSED)
    return edited(Task("", text), replace(edits, adds_tail=True))


def edited(task: Task, edits: Edits) -> str:
    if edits.why and len(edits.why.strip()) < MIN_WHY:
        raise FlowError(f"Say why in at least {MIN_WHY} characters.")
    if not all(map(str.strip, edits.items)):
        raise FlowError("An item is blank.")
    text = _ticked(task, edits)
    for title, words in ("Why", edits.why), ("What changes", edits.what):
        text = _with_prose(text, title, words)
    if edits.items:
        tail = set(task.tail)
        sections = [item.section for item in task.items if item.section and item not in tail]
        text = markdown.with_addition(text, (sections or ["Work"])[-1], _boxes(edits.items))
    if edits.adds_tail and not task.tail:
        text = markdown.with_addition(text, TAIL, _boxes(TAIL_ITEMS))
    if edits.spec.strip():
        text = markdown.with_section(text, _as_section(edits.spec))
    if edits.dependencies is not None:
        text = markdown.with_field(text, "Depends on", ", ".join(edits.dependencies))
    return _with_prose(text, "Handoff", edits.handoff)


def approved(task: Task) -> str:
    return markdown.with_field(task.text, "Status", "") if task.is_proposed else task.text


def _with_prose(text: str, title: str, words: str) -> str:
    return markdown.with_body(text, title, as_prose(words)) if words.strip() else text


def _ticked(task: Task, edits: Edits) -> str:
    lines = task.text.split("\n")
    for box, selectors in ("[x]", edits.done), ("[ ]", edits.reopened):
        for item in choose(task.items, list(selectors)) if selectors else ():
            lines[item.line] = re.sub(BOX, box, lines[item.line], count=1)
    return "\n".join(lines)


def _boxes(titles: Sequence[str]) -> str:
    return "\n".join(f"- [ ] {one_line(title)}" for title in titles)


def _as_section(spec: str) -> str:
    text = markdown.without_items(markdown.demoted(spec))
    return text if text.startswith("## ") else markdown.joined("## Requirements", text)
