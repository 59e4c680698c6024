"""`flowrail eval`."""

from __future__ import annotations

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flowrail.cli.common import here, show, show_json, whole_catalog
from flowrail.cli.options import JsonOption
from flowrail.cli.tables import show_table
from flowrail.errors import FlowError
from flowrail.git import Git
from flowrail.rules.sources import PERSONAL
from flowrail.tables import Table
from flowrail.text import count

if TYPE_CHECKING:
    from flowrail.evaluation.comparison import Comparison, Spread
    from flowrail.evaluation.runs import Run


def evaluate(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="YAML or JSON.")],
    client_options: Annotated[
        list[str] | None, typer.Argument(help="After --, options for claude, such as --model.")
    ] = None,
    repeats: Annotated[int, typer.Option("--runs", min=1, max=100, help="Per task and side.")] = 3,
    timeout: Annotated[float, typer.Option(min=1, help="Seconds for one run.")] = 900,
    yes: Annotated[bool, typer.Option("--yes", help="Start without asking.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Run tasks with and without the rules, in Claude Code, and compare. This calls your model."""
    from flowrail.evaluation.comparison import compare
    from flowrail.evaluation.runs import Trial
    from flowrail.evaluation.tasks import read_tasks

    workspace, tasks = here(), read_tasks(file)
    if not Git(str(workspace.project.root)).commit("HEAD"):
        raise FlowError("This repository has no commit to make worktrees from.")
    total = 2 * repeats * len(tasks)
    sides = (
        f"{count(len(tasks), 'task')}, with and without the rules, {count(repeats, 'time')} each"
    )
    show(f"This makes {total} model runs on your account: {sides}.", aside=True)
    if not (yes or (sys.stdin.isatty() and typer.confirm("Start?", err=True))):
        raise FlowError("Nothing was run. Add --yes to start.")
    rules = whole_catalog(workspace, without=PERSONAL).enforcing
    runs: list[Run] = []
    for name in {"SIGTERM", "SIGHUP"} & vars(signal).keys():  # Unwind, which ends the client.
        signal.signal(getattr(signal, name), lambda *_: sys.exit(1))
    try:
        for run in Trial(workspace, rules, client_options or [], timeout).runs(tasks, repeats):
            runs.append(run)
            show(f"[{len(runs)}/{total}] {_outcome(run)}", aside=True)
    finally:  # What was paid for is shown, whatever stops the rest.
        if runs and as_json:
            show_json({"comparisons": compare(runs), "runs": runs})
        elif runs:
            _show_comparisons(compare(runs), runs)
    raise typer.Exit(any(run.error for run in runs))


def _outcome(run: Run) -> str:
    kept = f"{run.assertions - len(run.failed_assertions)} of {count(run.assertions, 'assertion')}"
    result = (
        f"failed: {run.error}"
        if run.error
        else f"{kept}, {count(len(run.violations), 'violation')}"
    )
    return f"{run.task}, {'with' if run.with_rules else 'without'} the rules: {result}"


def _show_comparisons(comparisons: list[Comparison], runs: list[Run]) -> None:

    rows = [
        (each.task, each.measure, _side(each.without_rules), _side(each.with_rules), _change(each))
        for each in comparisons
    ]
    note = (
        "A side is its mean ± standard deviation (least to most). A difference has its standard "
        "error, and one under twice that may well be chance."
    )
    if rows:
        headings = ("Task", "Measure", "Without", "With", "Difference")
        show_table(Table("With and without the rules", headings, rows, note))
    failed = sum(bool(run.error) for run in runs)
    left_out = f" {failed} failed, and are not counted." * bool(failed)
    show(
        f"{count(len(runs), 'run')} cost ${sum(r.usd for r in runs):.2f} at list prices.{left_out}"
    )


def _side(spread: Spread) -> str:
    if spread.deviation is None:
        return f"{spread.mean:,.1f} (one run)"
    return (
        f"{spread.mean:,.1f} ± {spread.deviation:,.1f} ({spread.least:,.0f} to {spread.most:,.0f})"
    )


def _change(comparison: Comparison) -> str:
    error = comparison.standard_error
    return f"{comparison.difference:+,.1f}" + ("" if error is None else f" ± {error:,.1f}")
