"""The checklist in a task file."""

import re
from collections import Counter
from dataclasses import dataclass

from flowrail.errors import FlowError
from flowrail.rules.outline import lines_of, sections_of
from flowrail.text import shorten

MAX_BYTES = 1_000_000

BULLET = r"(?:[-*+]|\d+[.)])[^\S\n]+"
# The tick may be a Cyrillic letter that looks like an x, or a check mark.
BOX = r"\[[^\S\n]*+([xX\u0445\u0425\u2713\u2714]?)[^\S\n]*+\]"

_CHECKBOX = re.compile(rf"( *){BULLET}{BOX}\s+(\S.*)")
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
    at = -1
    for section in sections_of(text.expandtabs(4)):
        outer_indent = None
        for line, is_code, is_comment in lines_of(section.text):
            at += 1
            if is_code or is_comment:
                continue
            if box := _CHECKBOX.match(line):
                if outer_indent is None or len(box[1]) < outer_indent + 2:
                    outer_indent = len(box[1])
                    found.append((" ".join(box[3].split()), section.title, bool(box[2]), at))
            elif line[:1].strip():
                outer_indent = None

    numbers = _numbers([title for title, *_ in found])
    repeats = Counter(title for title, *_ in found)
    so_far: Counter[str] = Counter()
    items = []
    for number, (title, heading, done, at) in zip(numbers, found, strict=True):
        name = f"{heading}: {title}" if repeats[title] > 1 and heading else title
        so_far[name] += 1
        name += f" ({so_far[name]})" * (so_far[name] > 1)
        items.append(Item(number, name, heading, done, at))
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
