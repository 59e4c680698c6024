"""The checklist in a task file."""

import re
from collections import Counter
from dataclasses import dataclass

from flowrail.errors import FlowError
from flowrail.text import shorten

MAX_BYTES = 1_000_000

_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_COMMENT = re.compile(r"(?ms)^<!--(?:(?!^<!--).)*?-->")
_HEADING = re.compile(r"#{1,6}\s+(.*)")
_CHECKBOX = re.compile(r"( *)(?:[-*+]|\d+[.)])\s+\[([ xX]?)\]\s+(\S.*)")
_NUMBERS = r"\d+(?:[.-]\d+)*"
_LABEL = re.compile(r"\**(\d+(?:\.\d+)*)[.):]?\**\s")


@dataclass(frozen=True)
class Item:
    number: str
    title: str
    """Unique in its plan. A claim names it, because numbers shift when items are added."""
    section: str
    done: bool
    line: int


def parse_plan(text: str) -> list[Item]:
    """The outermost checkboxes. Those nested under one are its steps."""
    found: list[tuple[str, str, bool, int]] = []
    section, fence, outer_indent = "", "", None
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    for at, line in enumerate(text.expandtabs(4).split("\n")):
        if opening := _FENCE.match(line):
            if not fence or opening[1].startswith(fence):
                fence = "" if fence else opening[1]
        elif fence:
            continue
        elif heading := _HEADING.match(line):
            section, outer_indent = heading[1].strip(), None
        elif box := _CHECKBOX.match(line):
            if outer_indent is None or len(box[1]) < outer_indent + 2:
                outer_indent = len(box[1])
                found.append((" ".join(box[3].split()), section, box[2].lower() == "x", at))
        elif line[:1].strip():
            outer_indent = None

    numbers = _numbers([title for title, *_ in found])
    repeats = Counter(title for title, *_ in found)
    so_far: Counter[str] = Counter()
    items = []
    for number, (title, section, done, at) in zip(numbers, found, strict=True):
        name = f"{section}: {title}" if repeats[title] > 1 and section else title
        so_far[name] += 1
        name += f" ({so_far[name]})" * (so_far[name] > 1)
        items.append(Item(number, name, section, done, at))
    return items


def choose(items: list[Item], selectors: list[str]) -> list[Item]:
    """Items by number, range of numbers, section heading, or a part of one title."""
    if is_numbering(" ".join(selectors)):
        selectors = re.findall(_NUMBERS, " ".join(selectors))
    chosen = {item for selector in selectors for item in _matching(items, selector)}
    return [item for item in items if item in chosen]


def is_numbering(text: str) -> bool:
    """True for "2", "1, 3-5" and "items 1 and 2", as against words meant for the agent."""
    rest, numbers = re.subn(_NUMBERS, " ", text.lower())
    return numbers > 0 and not re.sub(r"\b(and|items?|tasks?)\b|[\s,#.]", "", rest)


def unnumbered(item: Item) -> str:
    """The title, for a place that shows the number beside it."""
    label = _LABEL.match(item.title)
    return item.title[label.end() :] if label and label[1] == item.number else item.title


def _numbers(titles: list[str]) -> list[str]:
    """The author's own numbers where every item has a different one, and otherwise positions."""
    labels = [label[1] for title in titles if (label := _LABEL.match(title))]
    if len(set(labels)) == len(titles):
        return labels
    return [str(position) for position in range(1, len(titles) + 1)]


def _matching(items: list[Item], selector: str) -> list[Item]:
    wanted = " ".join(selector.split()).casefold()
    numbers = [item.number for item in items]
    first, _, last = wanted.partition("-")
    if first in numbers and (last or first) in numbers:
        start, end = sorted([numbers.index(first), numbers.index(last or first)])
        return items[start : end + 1]
    exact = [item for item in items if wanted == item.title.casefold()] or [
        item
        for item in items
        if not item.done
        and (wanted == item.section.casefold() or item.number.startswith(f"{wanted}."))
    ]
    if exact:
        return exact
    partial = [item for item in items if wanted in item.title.casefold() and not wanted.isdigit()]
    if len(partial) == 1:
        return partial
    fault = f"matches {len(partial)} items" if partial else "matches no item"
    raise FlowError(f'"{shorten(selector, 60)}" {fault} of the plan. Name items by number.')
