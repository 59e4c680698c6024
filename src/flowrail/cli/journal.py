"""`flowrail journal` and `flowrail stats`."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from flowrail.cli.common import here, show, show_json, whole_catalog
from flowrail.cli.options import JsonOption
from flowrail.cli.tables import show_table
from flowrail.engine import reports
from flowrail.engine.workspace import Workspace
from flowrail.errors import FlowError
from flowrail.journal.seals import Json
from flowrail.tables import Table
from flowrail.text import count, shorten

app = typer.Typer(help="Check and replay the record of events and verdicts.", no_args_is_help=True)

DaysOption = Annotated[float | None, typer.Option(min=0, help="Only the last so many days.")]
SessionOption = Annotated[str, typer.Option("--session", help="A session's id, or its start.")]


def entries_of(workspace: Workspace, days: float | None, session: str) -> Iterator[Json]:
    since = 0 if days is None else time.time() - days * 86_400
    for entry in workspace.journal.entries():
        if "session" in entry and (entry["at"] >= since and entry["session"].startswith(session)):
            yield entry


@app.command()
def verify(as_json: JsonOption = False) -> None:
    """Look for edits, reordering and truncation. Exits 1 on any. A crash is only mentioned."""
    from flowrail.journal.verify import verify as verified

    journal = here().journal
    result = verified(journal)
    if as_json:
        findings = [finding._asdict() for finding in result.findings]
        show_json({"intact": result.is_intact, "entries": result.entries, "findings": findings})
    else:
        state = "NOT intact" if not result.is_intact else "intact" if result.entries else "empty"
        lines = [f"{finding.kind}: {finding.text}" for finding in result.findings]
        show(
            *lines,
            f"The journal is {state}. Sound entries: {result.entries:,}, in {journal.folder}",
        )
    raise typer.Exit(not result.is_intact)


@app.command()
def simulate(
    days: DaysOption = None, session: SessionOption = "", as_json: JsonOption = False
) -> None:
    """List the recorded verdicts that today's rules, settings and contract would change."""
    from flowrail.engine.simulation import simulate as simulated

    workspace = here()
    catalog = whole_catalog(workspace)
    result = simulated(workspace, catalog, entries_of(workspace, days, session))
    for line in reports.problems([*workspace.problems(), *catalog.problems]):
        show(line, aside=True)
    if as_json:
        show_json(result)
        return
    if result.changes:
        headings = ("Time", "Call", "Check", "Verdict", "Why")
        rows = [
            (c.time, c.call, c.check, f"{c.before} > {c.after}", shorten(c.reason, 90))
            for c in result.changes
        ]
        show_table(Table("Verdicts that would change", headings, rows))
    changed = count(len(result.changes), "verdict")
    partial = f" {result.partial:,} of the calls are on record only in part." * bool(result.partial)
    show(f"{changed} would change, in {count(result.calls, 'recorded call')}.{partial}")


def stats(
    days: DaysOption = None,
    session: SessionOption = "",
    as_json: JsonOption = False,
    html: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write a report with charts to this file.")
    ] = None,
) -> None:
    """Show what each rule and check has done, and what it cost."""
    from flowrail.journal.html_report import as_html, is_report
    from flowrail.journal.stats import stats_of
    from flowrail.journal.tables import headline, tables_of

    workspace = here()
    found = stats_of(entries_of(workspace, days, session), whole_catalog(workspace))
    if html and found.sessions:
        if html.is_file() and not is_report(html):
            raise FlowError(f"{html} exists, and is not one of Flow's reports.")
        html.write_text(as_html(found, workspace.project.root.name), "utf-8", "replace")
    if as_json:
        show_json(found)
    elif not found.sessions:
        show("Nothing is on record for this." if days or session else "The journal is empty.")
    elif html:
        show(f"Wrote {html}")
    else:
        show(headline(found))
        for table in tables_of(found):
            show_table(table)
