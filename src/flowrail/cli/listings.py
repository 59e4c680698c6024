"""`flowrail status` and `flowrail rules list`. They are run often, and need no Typer."""

import os
import sys
from pathlib import Path

from flowrail.cli.common import here, run, show, show_json, whole_catalog
from flowrail.engine import reports
from flowrail.engine.standing import Standing
from flowrail.engine.workspace import Workspace
from flowrail.errors import FlowError
from flowrail.text import columns

SESSION_VARIABLE = "CLAUDE_CODE_SESSION_ID"

_RULE_FIELDS = (
    *("path", "always", "patterns", "keywords", "relevance"),
    *("audience", "phases", "source", "scope"),
)


def status(session: str | None = None) -> None:
    workspace = here()
    show(*reports.project_status(workspace))
    if session := os.environ.get(SESSION_VARIABLE) if session is None else session:
        show(reports.phase(standing_of(workspace, session)))


def rules(as_json: bool = False) -> None:
    catalog = whole_catalog(here())
    found = catalog.rules.values()
    if as_json:
        show_json([{"name": r.label} | {k: getattr(r, k) for k in _RULE_FIELDS} for r in found])
    else:
        show(reports.rule_count(catalog), *columns([(r.name, reports.signals(r)) for r in found]))
    for problem in catalog.problems:
        show(str(problem), aside=True)


def standing_of(workspace: Workspace, wanted: str) -> Standing:
    known = workspace.sessions(workspace.project.root).read()
    matches = [wanted] if wanted in known else [id_ for id_ in known if id_.startswith(wanted)]
    if len(matches) > 1:
        raise FlowError(f"Choose a session with --session: {', '.join(matches)}")
    session_id = matches[0] if matches else wanted
    home = workspace.records(session_id).session.home
    return Standing(workspace, session_id, home, Path.cwd(), workspace.config())


def run_status() -> None:
    run(status)


def run_rules() -> None:
    run(lambda: rules(as_json="--json" in sys.argv))
