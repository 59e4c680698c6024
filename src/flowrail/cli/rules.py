"""`flowrail rules`: looking at the rules."""

from pathlib import Path
from typing import Annotated

import typer

from flowrail.cli import checks, listings, upkeep
from flowrail.cli.common import here, show, show_json
from flowrail.cli.options import JsonOption
from flowrail.engine.explaining import explain_selection
from flowrail.engine.scaffold import add_optional_rule
from flowrail.errors import FlowError
from flowrail.events import Agent, Origin
from flowrail.hosts.transcript import ClaudeTranscript
from flowrail.phase import Phase
from flowrail.text import columns

app = typer.Typer(help="Look at, check and convert the project's rules.", no_args_is_help=True)


@app.command("list")
def list_rules(as_json: JsonOption = False) -> None:
    """List every rule and what selects it. Faults in rule files go to stderr."""
    listings.rules(as_json)


@app.command()
def explain(
    prompt: Annotated[str, typer.Option(help="What the user says.")] = "",
    path: Annotated[list[str] | None, typer.Option(help="A file that is read or written.")] = None,
    agent: Annotated[str, typer.Option(help="A subagent's type, such as Explore.")] = "",
    phase: Annotated[Phase, typer.Option(case_sensitive=False)] = Phase.NONE,
    as_json: JsonOption = False,
) -> None:
    """Show which rules a new session would get, and why. No model is called."""
    if not (prompt or path):
        raise FlowError("Give --prompt, --path or both.")
    who = Agent("explained" if agent else "", agent)
    origin = Origin("(explained)", who, Path.cwd(), ClaudeTranscript(""), None, "")
    rows = explain_selection(here(), origin, prompt, path or [], phase)
    if as_json:
        show_json([row._asdict() for row in rows])
    else:
        table = [(row.name, row.outcome, f"{row.tokens:,} tokens", row.why) for row in rows]
        show(*(columns(table) or ["No rule applies."]))


@app.command()
def add(name: Annotated[str, typer.Argument(help="Such as no-stubs.")]) -> None:
    """Copy one of Flow's optional rules into the project."""
    show(add_optional_rule(here().project, name))


app.command("test")(checks.run_examples)
app.command()(upkeep.lint)
app.command("import")(upkeep.import_file)
app.command()(upkeep.export)
