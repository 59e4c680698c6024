"""The rules' checks over a repository's files, and their results for other programs."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any
from urllib.parse import quote

from flowrail import __version__
from flowrail.checks.in_rules.code import (
    Change,
    TooSlowError,
    Violation,
    code_checks_on,
    path_violations,
)
from flowrail.errors import FlowError
from flowrail.events import Action
from flowrail.rules.rule import Rule
from flowrail.upkeep.revisions import Revision, Revisions

BATCH = 200
MAX_WORKERS = 61  # Windows allows no more.

_SARIF_LEVELS = {Action.WARN: "warning", Action.ASK: "warning", Action.DENY: "error"}


@dataclass
class Survey:
    files: int = 0
    violations: list[Violation] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def survey_on_all_cores(
    rules: Sequence[Rule], revisions: Revisions, is_diff: bool, advance: Callable[[int], object]
) -> Survey:
    """`advance` is told of each batch of files that is done."""
    whole, each = Survey(), iter(revisions.each)
    batches = iter(lambda: list(islice(each, BATCH)), [])
    job = partial(survey, rules, is_diff=is_diff)
    for part in _spread(job, batches) if revisions.total > 2 * BATCH else map(job, batches):
        whole.files += part.files
        whole.violations += part.violations
        whole.skipped += part.skipped
        whole.faults += part.faults
        advance(part.files)
    whole.violations.sort(key=lambda violation: (violation.place, violation.line))
    return whole


def _spread(
    job: Callable[[list[Revision]], Survey], batches: Iterable[list[Revision]]
) -> Iterator[Survey]:
    """Only a few batches are read ahead, so memory does not grow with the repository."""
    from concurrent.futures import Future, ProcessPoolExecutor
    from multiprocessing import get_context

    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    running: deque[Future[Survey]] = deque()
    # The progress bar has a thread, and a process that has threads cannot safely fork.
    with ProcessPoolExecutor(min(cores, MAX_WORKERS), get_context("spawn")) as pool:
        for batch in batches:
            running.append(pool.submit(job, batch))
            if len(running) > 2 * cores:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def survey(rules: Sequence[Rule], revisions: Iterable[Revision], is_diff: bool) -> Survey:
    """A `path` check is about changing a file, so it applies to a diff alone."""
    result = Survey()
    for revision in revisions:
        result.files += 1
        place = revision.place
        if is_diff:
            result.violations += path_violations(rules, place)
        if not (on_code := code_checks_on(rules, place)):
            continue
        try:
            change = Change(*revision)
        except FlowError as error:
            result.skipped.append(f"{error}, and was skipped.")
            continue
        for rule, check in on_code:
            try:
                result.violations += change.violations(rule, check)
            except TooSlowError as error:
                result.faults.append(f"A check in {rule.path} could not judge {place}: {error}.")
    return result


def described(violation: Violation) -> dict[str, Any]:
    return {
        "rule": violation.rule.name,
        "action": violation.check.action.name.lower(),
        "message": violation.check.message,
        "path": violation.place,
        "line": violation.line or None,
        "text": violation.text,
    }


def as_sarif(violations: Sequence[Violation], prefix: str) -> dict[str, Any]:
    """`prefix` leads from the top of the repository to the project."""
    rules = [
        {"id": rule.name, "help": {"text": rule.body}}
        for rule in dict.fromkeys(violation.rule for violation in violations)
    ]
    results = [_sarif_result(violation, prefix) for violation in violations]
    driver = {"name": "flowrail", "version": __version__, "rules": rules}
    return {"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]}


def _sarif_result(violation: Violation, prefix: str) -> dict[str, Any]:
    location = {
        "artifactLocation": {"uri": quote(prefix + violation.place, errors="surrogateescape")},
        "region": {"startLine": violation.line or 1},
    }
    return {
        "ruleId": violation.rule.name,
        "level": _SARIF_LEVELS[violation.check.action],
        # In SARIF a single brace starts a placeholder.
        "message": {"text": violation.check.message.replace("{", "{{").replace("}", "}}")},
        "locations": [{"physicalLocation": location}],
    }
