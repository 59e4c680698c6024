"""The commands. None of them moves a phase: that takes a command typed in Claude Code."""

import json
from pathlib import Path
from typing import Annotated

import typer

from flowrail import __version__
from flowrail.cli import (
    checks,
    contracts,
    evaluation,
    guards,
    journal,
    notes,
    rules,
    sessions,
    setup,
    tasks,
)
from flowrail.cli.common import here, run, show
from flowrail.engine.cleanup import clean_up

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.add_typer(setup.app)
app.add_typer(rules.app, name="rules")
app.add_typer(tasks.app, name="task")
app.add_typer(notes.app, name="note")
app.add_typer(contracts.app, name="contract")
app.add_typer(journal.app, name="journal")
app.command()(sessions.status)
app.command()(sessions.focus)
app.command()(checks.check)
app.command()(guards.explain)
app.command()(guards.guards)
app.command()(notes.promote)
app.command("import")(notes.import_from)
app.command()(journal.stats)
app.command("eval")(evaluation.evaluate)


@app.callback(invoke_without_command=True)
def flowrail(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Team rules that reach a coding agent when they matter, and gates that hold."""
    if version:
        show(f"flowrail {__version__}")
        raise typer.Exit


@app.command()
def cleanup(
    apply: Annotated[bool, typer.Option("--apply", help="Remove, and not just list.")] = False,
) -> None:
    """List what ended sessions left behind."""
    show(clean_up(here(), apply))


@app.command()
def mcp(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, file_okay=False, help="Those to serve. By default, this one."),
    ] = None,
) -> None:
    """Serve tasks, notes, rules and status to an MCP client, on stdio."""
    from flowrail.mcp_server import serve

    serve(folders or [here().project.root])


@app.command()
def hook(
    codex: Annotated[bool, typer.Option("--codex", help="The input is Codex's.")] = False,
) -> None:
    """Answer one hook input, read from stdin."""
    from flowrail.hosts import one_shot

    (one_shot.main_for_codex if codex else one_shot.main)()


@app.command()
def replay(
    file: Annotated[
        typer.FileBinaryRead, typer.Argument(help="Hook inputs, one to a line. - is stdin.")
    ],
) -> None:
    """Print the reply to each hook input. Uses scratch state, and runs no tool and no model."""
    from flowrail.hosts.intake import lines_in
    from flowrail.hosts.replay import replay as play

    for reply in play(lines_in(file), here().project.root):
        print(json.dumps(reply), flush=True)


def main() -> None:
    run(lambda: app(prog_name="flowrail"))
