"""A score for a project's rules, in which every lost point has a fix.

Four dimensions only lose points for faults, so added text cannot raise them. The other two ask for
subjects, which count only where a line names a development tool or a path of the project
that no other line has been credited for.
"""

import functools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flowrail.rules.catalog import Catalog
from flowrail.rules.outline import lines_of, sections_of
from flowrail.shell.table import shipped_rows
from flowrail.text import count
from flowrail.upkeep.findings import FAULTS, Finding
from flowrail.upkeep.inventory import Inventory

WEIGHTS = {
    "structure": 20,
    "coverage": 20,
    "enforceability": 25,
    "compilability": 15,
    "clarity": 10,
    "completeness": 10,
}
SCOPED_RULES = 3


class Subject(NamedTuple):
    dimension: str
    points: int
    words: str
    fix: str


_SUBJECTS = (
    Subject(
        "coverage", 20, "build|compil|install|set ?up", "Give the command that builds the project."
    ),
    Subject("coverage", 20, "test", "Give the command that runs the tests."),
    Subject(
        "coverage",
        20,
        "secur|secret|auth|credential|permission",
        "Say where secrets and access checks belong.",
    ),
    Subject(
        "coverage",
        20,
        "architect|layer|module|boundar|structure",
        "Name the main parts, by their folders.",
    ),
    Subject(
        "completeness", 20, "style|lint|format|naming|convention", "Name the formatter or linter."
    ),
    Subject("completeness", 20, "error|exception|logging", "Point to how errors are handled."),
    Subject(
        "completeness",
        20,
        "commit|branch|pull request",
        "Give the git conventions, with a command or file.",
    ),
    Subject(
        "completeness", 15, "dependenc|package|librar", "Give the command that adds a dependency."
    ),
    Subject(
        "completeness", 10, "doc|readme|changelog", "Name the docs that a change has to update."
    ),
    Subject(
        "completeness", 5, "perform|benchmark|profil|latency", "Name how performance is measured."
    ),
    Subject("completeness", 10, "deploy|releas|publish", "Name how the project is released."),
)
_MENTIONS = [re.compile(rf"(?i)\b(py|vi|unit)?({subject.words})") for subject in _SUBJECTS]
MAX_SUBJECTS_OF_A_LINE = 2


class Loss(NamedTuple):
    points: int
    fix: str


class Dimension(NamedTuple):
    score: int
    losses: list[Loss]


def dimensions(
    catalog: Catalog, findings: Sequence[Finding], inventory: Inventory, host_texts: Sequence[str]
) -> dict[str, Dimension]:
    losses: dict[str, list[Loss]] = {name: [] for name in WEIGHTS}
    for code, times in Counter(finding.code for finding in findings).most_common():
        fault = FAULTS[code]
        losses[fault.dimension].append(Loss(fault.points * times, f"{code} ({times}): {fault.fix}"))
    texts = [*host_texts, *(rule.body for rule in catalog.rules.values())]
    concrete = "\n".join(_concrete_lines("\n".join(texts), inventory))
    for subject, mention in zip(_SUBJECTS, _MENTIONS, strict=True):
        if not mention.search(concrete):
            losses[subject.dimension].append(Loss(subject.points, subject.fix))
    scoped = {
        tuple(glob for glob in rule.globs if glob.includes)
        for rule in catalog.dynamic
        if rule.globs and any(_concrete_lines(rule.body, inventory))
        if any(inventory.has_match(pattern, rule.scope) for pattern in rule.patterns)
    }
    if (lacking := SCOPED_RULES - len(scoped)) > 0:
        fix = f"Add {count(lacking, 'rule')} with `patterns`, each pointing to code that shows it."
        losses["coverage"].append(Loss(20 * lacking // SCOPED_RULES, fix))
    return {name: _capped(found) for name, found in losses.items()}


def overall(scores: dict[str, Dimension]) -> int:
    return round(sum(WEIGHTS[name] * scores[name].score for name in WEIGHTS) / 100)


def grade(score: int) -> str:
    return next(
        (g for g, least in zip("ABCD", (90, 80, 70, 60), strict=True) if score >= least), "F"
    )


def _capped(losses: list[Loss]) -> Dimension:
    """Past 100, the points are shared out in proportion."""
    total = sum(loss.points for loss in losses)
    if total <= 100:
        return Dimension(100 - total, losses)
    shared = [Loss(100 * points // total, fix) for points, fix in losses]
    shared[0] = Loss(100 - sum(loss.points for loss in shared[1:]), shared[0].fix)
    return Dimension(0, shared)


def _concrete_lines(text: str, inventory: Inventory) -> Iterator[str]:
    """Each with its heading. A line that lists subjects covers none of them."""
    credited: set[str] = set()
    for section in sections_of(text):
        for line, is_code, _ in lines_of(section.text):
            spans = {line.strip()} if is_code else set(re.findall(r"`([^`]+)`", line))
            new = {span for span in spans - credited if _is_real(span.split(), inventory)}
            if new and _subjects_in(line) <= MAX_SUBJECTS_OF_A_LINE:
                credited |= new
                is_plain = _subjects_in(section.title) <= MAX_SUBJECTS_OF_A_LINE
                yield f"{section.title if is_plain else ''} {line}"


def _subjects_in(text: str) -> int:
    return sum(bool(mention.search(text)) for mention in _MENTIONS)


def _is_real(words: list[str], inventory: Inventory) -> bool:
    if not words:
        return False
    is_tool = words[0] in shipped_rows() and words[0] not in _everyday_programs()
    return is_tool or inventory.has_path(words[0])


@functools.cache
def _everyday_programs() -> set[str]:
    general = shipped_rows(("files", "shell", "system"))
    return general.keys() - {"python", "node", "ruby", "php"}
