"""What each hook costs, as far as the transcripts tell."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from flowrail.doctor.client_files import ClientFiles
from flowrail.doctor.hook_runs import Run, runs_since
from flowrail.journal.stats import nearest_rank
from flowrail.project import Project
from flowrail.redaction import redact
from flowrail.tables import Cell, Table
from flowrail.text import shorten

LIMITS = (
    "Except at a stop, Claude Code records no run that prints nothing or that blocks a call.",
    "It records no time for `mcp_tool` hooks, which Flow's are. Flow's journal has those.",
    "The hooks of one event run side by side, so their times do not add up.",
)


@dataclass(frozen=True)
class HookCost:
    event: str
    hook: str
    source: str
    """Empty if no settings file or enabled plugin declares it today."""
    runs: int
    p50_ms: float | None
    p90_ms: float | None
    total_ms: float | None
    failures: int
    timeouts: int
    tokens: int
    """Added to the context, roughly."""


@dataclass(frozen=True)
class Costs:
    transcripts: int
    hooks: list[HookCost]
    """The costliest first. A hook that is declared and left no record has no runs."""


def hook_costs(project: Project, since: float) -> Costs:
    runs, transcripts = runs_since(project, since)
    sources = {(hook.event, hook.name): hook.source for hook in ClientFiles(project).hooks()}
    grouped: defaultdict[tuple[str, str], list[Run]] = defaultdict(list, {k: [] for k in sources})
    for run in runs:
        grouped[run.event, run.name].append(run)
    costs = [_cost(*key, sources.get(key, ""), own) for key, own in grouped.items()]
    return Costs(transcripts, sorted(costs, key=lambda cost: (-(cost.total_ms or 0), -cost.runs)))


def _cost(event: str, name: str, source: str, runs: list[Run]) -> HookCost:
    times = sorted(run.ms for run in runs if run.ms is not None)
    return HookCost(
        event,
        redact(name),
        source,
        runs=len(runs),
        p50_ms=nearest_rank(times, 0.5) if times else None,
        p90_ms=nearest_rank(times, 0.9) if times else None,
        total_ms=sum(times) if times else None,
        failures=sum(run.outcome == "hook_non_blocking_error" for run in runs),
        timeouts=sum(run.timed_out for run in runs),
        tokens=sum(run.tokens for run in runs),
    )


def tables_of(costs: Costs) -> Iterator[Table]:
    if seen := [_row(cost) for cost in costs.hooks if cost.runs]:
        headings = ("Event", "Hook", "Runs", "p50 ms", "p90 ms", "Total ms", "Failed", "Timed out")
        yield Table("Hooks in the transcripts", (*headings, "Context tokens"), seen)
    if unseen := [(c.event, shorten(c.hook, 60), c.source) for c in costs.hooks if not c.runs]:
        note = "They did not run, or they printed nothing. Their cost is unknown"
        yield Table("Hooks with no record", ("Event", "Hook", "From"), unseen, note)


def _row(cost: HookCost) -> tuple[Cell, ...]:
    times = ("-" if ms is None else round(ms) for ms in (cost.p50_ms, cost.p90_ms, cost.total_ms))
    counts = cost.failures, cost.timeouts, cost.tokens
    return (cost.event, shorten(cost.hook, 45), cost.runs, *times, *counts)
