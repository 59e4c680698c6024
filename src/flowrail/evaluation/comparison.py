"""The two sides, with their spread."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from flowrail.evaluation.runs import Run

_MEASURES: dict[str, Callable[[Run], float | None]] = {
    "assertions kept, %": lambda run: (
        100 * (1 - len(run.failed_assertions) / run.assertions) if run.assertions else None
    ),
    "violations": lambda run: len(run.violations),
    "tokens": lambda run: run.tokens,
}


@dataclass(frozen=True)
class Spread:
    runs: int
    mean: float
    deviation: float | None
    least: float
    most: float


@dataclass(frozen=True)
class Comparison:
    task: str
    measure: str
    without_rules: Spread
    with_rules: Spread
    difference: float
    standard_error: float | None
    """Of the difference. One run a side has none."""


def compare(runs: Sequence[Run]) -> list[Comparison]:
    """Task by task, since tasks differ far more than the two sides do."""
    comparisons = []
    for task in dict.fromkeys(run.task for run in runs):
        own = [run for run in runs if run.task == task and not run.error]
        for name, measure in _MEASURES.items():
            sides = [
                [value for r in own if r.with_rules == side and (value := measure(r)) is not None]
                for side in (False, True)
            ]
            if all(sides):
                comparisons.append(_compared(task, name, *map(_spread, sides)))
    return comparisons


def _spread(values: list[float]) -> Spread:
    deviation = stdev(values) if values[1:] else None
    return Spread(len(values), fmean(values), deviation, min(values), max(values))


def _compared(task: str, measure: str, without: Spread, with_: Spread) -> Comparison:
    error = None
    if without.deviation is not None and with_.deviation is not None:
        error = math.sqrt(without.deviation**2 / without.runs + with_.deviation**2 / with_.runs)
    return Comparison(task, measure, without, with_, with_.mean - without.mean, error)
