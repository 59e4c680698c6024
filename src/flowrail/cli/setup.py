"""Setting a project up."""

import typer

from flowrail.cli.common import here, show
from flowrail.engine.scaffold import initialize

app = typer.Typer()


@app.command()
def init() -> None:
    """Set up .flow/ and the flow-dev agent. Overwrites nothing."""
    show(initialize(here().project))
