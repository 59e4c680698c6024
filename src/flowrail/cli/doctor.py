"""`flowrail doctor`."""

import time
from typing import Annotated

import typer

from flowrail.cli.common import here, show, show_json, whole_catalog
from flowrail.cli.journal import entries_of
from flowrail.cli.options import JsonOption
from flowrail.cli.tables import show_table
from flowrail.text import count

DEFAULT_DAYS = 7


def doctor(
    perf: Annotated[bool, typer.Option("--perf", help="Report what each hook costs.")] = False,
    days: Annotated[
        float | None, typer.Option(min=0, help=f"For --perf. The last {DEFAULT_DAYS} by default.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run sample decisions, and name what is off, with its cure. Exits 1 if anything is."""
    if perf:
        _report_costs(DEFAULT_DAYS if days is None else days, as_json)
    elif days is not None:
        raise typer.BadParameter("--days goes with --perf.")
    else:
        _report_health(as_json)


def _report_health(as_json: bool) -> None:
    from flowrail.doctor.examination import examine
    from flowrail.doctor.results import Status

    workspace = here()
    results = examine(workspace, whole_catalog(workspace))
    off = sum(result.status is Status.OFF for result in results)
    if as_json:
        show_json({"healthy": not off, "results": results})
    else:
        for result in results:
            label = "OFF" if result.status is Status.OFF else result.status
            show(f"{label:4}  {result.subject}: {result.detail}")
            if result.cure:
                show(f"      {result.cure}")
        show(f"\n{count(off, 'thing')} to mend." if off else "\nNothing is off.")
    raise typer.Exit(bool(off))


def _report_costs(days: float, as_json: bool) -> None:
    from flowrail.doctor import costs
    from flowrail.journal.stats import stats_of
    from flowrail.journal.tables import tables_of

    workspace = here()
    found = costs.hook_costs(workspace.project, since=time.time() - days * 86_400)
    own = stats_of(entries_of(workspace, days, ""), workspace.catalog())
    if as_json:
        show_json({"days": days, **vars(found), "engine": own.hooks, "limits": costs.LIMITS})
        return
    show(f"{count(found.transcripts, 'transcript')} of this project, in the last {days:g} days.")
    journal = [table for table in tables_of(own) if table.title == "Hook time"]
    for table in *costs.tables_of(found), *journal:
        show_table(table)
    show("", *costs.LIMITS)
