"""`flowrail contract`."""

from typing import Annotated

import typer

from flowrail.cli.common import here, show, show_json
from flowrail.cli.journal import entries_of
from flowrail.cli.options import JsonOption
from flowrail.cli.sessions import SessionOption
from flowrail.contracts.contract import Scoring
from flowrail.errors import FlowError
from flowrail.project import CONTRACT_VARIABLE
from flowrail.text import columns, count

app = typer.Typer(help="Hold the agent to a behavioural contract.", no_args_is_help=True)


@app.command()
def install(
    source: Annotated[str, typer.Argument(help="minimal, partner, full, or a file.")],
    force: Annotated[bool, typer.Option("--force", help="Set the present one aside.")] = False,
) -> None:
    """Copy a contract to .flow/contract.yaml."""
    from flowrail.contracts import installing

    show(*installing.install(here().project, source, force))
    _show_contract()


@app.command()
def uninstall() -> None:
    """Remove the project's contract. One that is not a template is kept in .flow/archive/."""
    from flowrail.contracts import installing

    project = here().project
    show(*installing.uninstall(project))
    for path in project.named_contracts:
        show(f"{CONTRACT_VARIABLE} still names {path}. Unset it to lift that one.")


@app.command()
def status() -> None:
    """Show what is enforced, and what is not. Exits 1 if anything is not."""
    raise typer.Exit(not _show_contract())


def _show_contract() -> bool:
    contract = here().contract()
    rows = [(clause.name, clause.consequence, str(clause)) for clause in contract.clauses]
    show(f"Contract: {' and '.join(contract.names) or 'none'}", *columns(rows))
    if contract.problems:
        show("Problems:", *(f"  {problem}" for problem in contract.problems))
    return not contract.problems


@app.command()
def report(session: SessionOption = "", as_json: JsonOption = False) -> None:
    """Show a session's compliance, drift and Theta. By default, the latest session's."""
    from flowrail.contracts.monitor import Observation
    from flowrail.contracts.report import report_on

    workspace = here()
    entries = [entry for entry in entries_of(workspace, None, session) if "contract" in entry]
    if not entries:
        raise FlowError("The journal has no such session under a contract.")
    session, past = entries[-1]["session"], workspace.journal.terms()
    entries = [entry for entry in entries if entry["session"] == session]
    terms = [past[entry["terms"]] for entry in entries if entry.get("terms") in past]
    scoring = Scoring(**terms[-1]["scoring"]) if terms else workspace.contract().scoring
    found = report_on([Observation(**entry["contract"]) for entry in entries], scoring)
    if as_json:
        show_json({"session": session} | vars(found))
        return
    verdict = "meets" if found.is_deployable else "is below"
    violations = ", ".join(f"{name} {number}" for name, number in found.violations.items())
    bounds = f"p {scoring.p:g}, delta {scoring.delta:g}, k {scoring.k}"
    rows = [
        ("Theta", f"{found.theta:.3f}, which {verdict} {scoring.deployment_threshold:g}"),
        ("Drift", f"{found.drift:.3f} ({found.drift_level})"),
        ("Jensen-Shannon", f"{found.latest_jsd:.3f} at the end, {found.mean_jsd:.3f} on average"),
        ("Compliance", f"{found.hard_compliance:.1%} hard, {found.soft_compliance:.1%} soft"),
        ("Violations", violations or "none"),
        ("Recoveries", f"{found.recovered} in time, {found.unrecovered} not"),
        ("Penalties", f"{found.penalties:g}"),
        ("Satisfied", f"{'yes' if found.is_satisfied else 'no'} ({bounds})"),
    ]
    show(f"Session {session}, over {count(found.steps, 'step')}", *columns(rows))
