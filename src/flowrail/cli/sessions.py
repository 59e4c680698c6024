"""`flowrail status` and `flowrail focus`."""

from pathlib import Path
from typing import Annotated

import typer

from flowrail.cli.common import here, show
from flowrail.engine import reports
from flowrail.engine.standing import Standing
from flowrail.engine.workspace import Workspace
from flowrail.errors import FlowError

SessionOption = Annotated[
    str,
    typer.Option(
        "--session",
        envvar="CLAUDE_CODE_SESSION_ID",
        help="A session's id, or its start. Inside Claude Code, the present session.",
        show_default=False,
    ),
]


def status(session: SessionOption = "") -> None:
    """Show the rules, the settings, and where sessions stand in the workflow."""
    workspace = here()
    show(*reports.project_status(workspace))
    if session:
        show(reports.phase(standing_of(workspace, session)))


def focus(
    items: Annotated[
        list[str] | None,
        typer.Argument(help="Numbers, ranges such as 2-4, headings, or parts of titles."),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Release every claim.")] = False,
    session: SessionOption = "",
) -> None:
    """Claim items of the plan for a session, in place of its present claims."""
    if items and clear:
        raise FlowError("Give items or --clear, not both.")
    standing = standing_of(here(), session)
    if items or clear:
        standing.claim(items or [])
    show(*(reports.checklist(standing) or ["This session has no checklist."]))


def standing_of(workspace: Workspace, wanted: str) -> Standing:
    known = workspace.sessions(workspace.project.root).read()
    matches = [wanted] if wanted in known else [id_ for id_ in known if id_.startswith(wanted)]
    if len(matches) > 1:
        raise FlowError(f"Choose a session with --session: {', '.join(matches)}")
    session_id = matches[0] if matches else wanted
    home = workspace.records(session_id).session.home
    return Standing(workspace, session_id, home, Path.cwd(), workspace.config())
