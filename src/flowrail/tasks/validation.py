"""What is wrong with a task."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from flowrail.circles import shortest_circle
from flowrail.conflicts import conflict_line
from flowrail.rules.outline import sections_of
from flowrail.tasks.editing import MIN_WHY
from flowrail.tasks.markdown import body_of
from flowrail.tasks.task import TAIL, Task
from flowrail.text import count


class Fault(NamedTuple):
    level: Literal["error", "warning"]
    message: str


def faults_of(task: Task, known: Mapping[str, Task]) -> list[Fault]:
    """`known` holds the tasks that it may depend on, by id in lower case."""
    warnings = filter(None, [tail_shortfall(task)])
    return [
        *(Fault("error", message) for message in _form_errors(task)),
        *dependency_faults(task, known),
        *_spec_faults(task.text),
        *(Fault("warning", message) for message in warnings),
    ]


def tail_shortfall(task: Task) -> str:
    if task.waiver:
        return ""
    if not task.tail:
        return f'It has no "{TAIL}" section.'
    unticked = sum(not item.done for item in task.tail)
    return f'"{TAIL}" has {count(unticked, "open item")}.' * bool(unticked)


def dependency_faults(task: Task, known: Mapping[str, Task]) -> Iterator[Fault]:
    for name in task.dependencies:
        if name.lower() not in known:
            yield Fault("warning", f"It depends on `{name}`, which is no task.")

    def named(name: str) -> Task | None:
        return task if name == task.id.lower() else known.get(name)

    def needs(name: str) -> list[str]:
        found = named(name)
        return [each.lower() for each in found.dependencies] if found else []

    if circle := shortest_circle([task.id.lower()], needs):
        ids = (found.id for found in map(named, circle) if found)
        yield Fault("error", f"It depends on itself: {' > '.join(ids)}.")


def _form_errors(task: Task) -> Iterator[str]:
    if conflict_line(task.text):
        yield "It has merge-conflict markers."
    if not task.items:
        yield "It has no items. Write each as `- [ ] ...`."
    if 0 < len(body_of(task.text, "Why")) < MIN_WHY:
        yield f'Its "Why" has under {MIN_WHY} characters.'
    for number, times in Counter(question.id for question in task.questions).items():
        if times > 1:
            yield f"Two questions are numbered {number}."
    for question in task.questions:
        if question.recommended and not question.option_named(question.recommended):
            yield f"{question.id} recommends what is not among its options."


def _spec_faults(text: str) -> Iterator[Fault]:
    sections = sections_of(text)
    kinds = [
        section.title.partition(":")[0].lower() * (":" in section.title) for section in sections
    ]
    is_removal = False
    for section, kind, following in zip(sections, kinds, [*kinds[1:], ""], strict=False):
        name, body = f'"{section.title}"', section.text.removeprefix(section.heading)
        if section.level <= 2:  # A requirement that goes, or is renamed, needs only its name.
            is_removal = section.title.upper().startswith(("REMOVED", "RENAMED"))
        if kind == "requirement" and not is_removal:
            if not re.search(r"\b(SHALL|MUST)\b", section.text):
                yield Fault("error", f"{name} says neither SHALL nor MUST.")
            if following != "scenario":
                yield Fault("warning", f"{name} has no scenario.")
        elif kind == "scenario" and section.level != 4:
            yield Fault("error", f"{name} needs four hashes, as `#### Scenario:`.")
        elif kind == "scenario" and not re.search(r"(?is)\bwhen\b.*\bthen\b", body[:10_000]):
            yield Fault("warning", f"{name} lacks a When and a Then.")
