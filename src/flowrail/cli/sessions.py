"""`flowrail status` and `flowrail focus`."""

from typing import Annotated

import typer

from flowrail.cli import listings
from flowrail.cli.common import here, show
from flowrail.cli.listings import standing_of
from flowrail.engine import reports
from flowrail.errors import FlowError

SessionOption = Annotated[
    str,
    typer.Option(
        "--session",
        envvar=listings.SESSION_VARIABLE,
        help="A session's id, or its start. Inside Claude Code, the present session.",
        show_default=False,
    ),
]


def status(session: SessionOption = "") -> None:
    """Show the rules, the settings, and where sessions stand in the workflow."""
    listings.status(session)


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
