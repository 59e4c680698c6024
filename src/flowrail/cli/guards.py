"""`flowrail explain` and `flowrail guards`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from flowrail.checks.case import Case
from flowrail.checks.guards import GUARDS
from flowrail.checks.in_rules.calls import enforce
from flowrail.checks.judgement import judge
from flowrail.cli.common import here, show, show_json, whole_catalog
from flowrail.cli.listings import standing_of
from flowrail.cli.options import JsonOption
from flowrail.cli.sessions import SessionOption
from flowrail.contracts.monitor import listed_objections
from flowrail.engine import reports
from flowrail.events import Script, ToolCall
from flowrail.phase import Phase
from flowrail.redaction import redact
from flowrail.shell.effects import CHANGING, WITH_SUBJECT, Effect, Kind, shown
from flowrail.text import columns, shorten
from flowrail.workflow.sessions import Entry

_ON_A_FILE = {*CHANGING, Kind.READS, Kind.RUNS_SCRIPT, Kind.OVERWRITES_WORK}


def explain(
    command: Annotated[str, typer.Argument(help="One shell command, quoted. - is stdin.")],
    phase: Annotated[
        Phase | None, typer.Option(help="Judge as in this phase.", case_sensitive=False)
    ] = None,
    powershell: Annotated[bool, typer.Option("--powershell", help="It is PowerShell.")] = False,
    as_json: JsonOption = False,
    session: SessionOption = "",
) -> None:
    """Show what Flow would decide about a command, and why. The command is not run."""
    workspace, text = here(), sys.stdin.read() if command == "-" else command
    entry = Entry(phase, "task.md") if phase else None
    if session and not phase:
        entry = standing_of(workspace, session).entry
    script = Script(text.replace("\0", ""), "powershell" if powershell else "sh")
    case = workspace.case(
        ToolCall("", "Bash", text, script=script), Path.cwd(), entry, workspace.policy()
    )
    judgement = judge(case)
    enforce(judgement, case, whole_catalog(workspace).enforcing)
    if case.is_analysed:
        judgement.verdicts += listed_objections(workspace.contract(), case)
    decision = judgement.action.name.lower() if judgement.action else "pass"
    steps = _steps(case) if case.is_analysed else {}
    problems = workspace.problems()
    for line in *judgement.faults, *reports.problems(problems):
        show(line, aside=True)
    if as_json:
        verdicts = [vars(v) | {"action": v.action.name.lower()} for v in judgement.verdicts]
        show_json({"decision": decision, "verdicts": verdicts, "commands": steps})
        return
    show(f"Decision: {decision} (phase: {entry.phase if entry else Phase.NONE})")
    for verdict in sorted(judgement.verdicts, key=lambda verdict: -verdict.action):
        show(f"  {verdict.action.name.lower()}, {verdict.check}: {verdict.reason}")
    rows = [(shorten(words, 60), ", ".join(effects) or "-") for words, effects in steps.items()]
    show("Commands and their effects:", *columns(rows))


def _steps(case: Case) -> dict[str, list[str]]:
    steps: dict[str, list[str]] = {redact(str(command)): [] for command in case.analysis.commands}
    for effect in case.analysis.effects:
        steps.setdefault(redact(str(effect.command)), []).append(redact(_described(case, effect)))
    return steps


def _described(case: Case, effect: Effect) -> str:
    if effect.kind in WITH_SUBJECT:
        return f"{effect.kind} {shorten(shown(effect.subject), 40)}"
    return (
        f"{effect.kind} {case.terrain.label(effect.path)}"
        if effect.kind in _ON_A_FILE
        else effect.kind
    )


def guards() -> None:
    """List the guards, and what each is set to in this project."""
    policy = here().policy()
    actions = ((guard, guard.action_under(policy)) for guard in GUARDS.values())
    rows = [(g.name, action.name.lower() if action else "off", g.preset) for g, action in actions]
    show(*columns([("guard", "set to", "preset"), *rows]), *reports.problems(policy.problems))
