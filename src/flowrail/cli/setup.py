"""`flowrail init`, `update` and `statusline`."""

from typing import Annotated

import typer

from flowrail.cli import doctor
from flowrail.cli.common import here, inventory_of, show
from flowrail.engine.scaffold import UNCHANGED, initialize, read_manifest
from flowrail.errors import FlowError
from flowrail.project import Project
from flowrail.upkeep.changes import Change, apply, diff, text_if_there

app = typer.Typer()

DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show it, and write nothing.")]


@app.command()
def init(
    rules: Annotated[bool, typer.Option("--rules", help="Add the rules that fit.")] = False,
    hooks: Annotated[bool, typer.Option("--hooks", help="Run the gates from git hooks.")] = False,
    ci: Annotated[bool, typer.Option("--ci", help="Run the gates in a GitHub workflow.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="The three above.")] = False,
    codex: Annotated[bool, typer.Option("--codex", help="Add Flow to Codex's hooks.")] = False,
    dry_run: DryRunOption = False,
) -> None:
    """Set up .flow/ and the flow-dev agent, and propose rules and gates. Overwrites nothing."""
    from flowrail.onboarding import offers
    from flowrail.onboarding.detection import detect

    flags = {"rules": rules, "hooks": hooks, "ci": ci}
    accepted = [name for name, is_given in flags.items() if is_given or everything]
    workspace = here()
    wiring = _codex_wiring(workspace.project, dry_run) if codex else []
    if (report := initialize(workspace.project, dry_run)) != UNCHANGED:
        show(report)
    stack = detect(inventory_of(workspace))
    added = [*offers.accept(stack, accepted, dry_run), *wiring]
    show(*(added or [report] * (report == UNCHANGED)), "", *offers.findings(stack))
    if proposal := offers.proposal(stack, accepted):
        show("", *proposal)


def _codex_wiring(project: Project, dry_run: bool) -> list[str]:
    from flowrail.hosts.codex_wiring import FILE, NOTICE, SERVER_FILE, wired, with_server

    changes = []
    for name, wire in (SERVER_FILE, with_server), (FILE, wired):
        before = text_if_there(project, project.root / name)
        if (after := wire(before or "")) != before:
            changes.append(Change(project.root / name, before, after))
    if not changes:
        return []
    if not dry_run:
        apply(project, changes)
    names = " and ".join(project.label(change.path) for change in changes)
    return [f"{'Would add' if dry_run else 'Added'} Flow's hooks to {names}", NOTICE]


@app.command()
def update(
    keep_mine: Annotated[
        bool, typer.Option("--keep-mine", help="Drop Flow's changes where they overlap yours.")
    ] = False,
    dry_run: DryRunOption = False,
) -> None:
    """Refresh the files that Flow wrote. Your edits stay, and so do your deletions."""
    from flowrail.onboarding import launcher, offers
    from flowrail.onboarding.detection import detect
    from flowrail.onboarding.updating import apply_update, plan_update

    workspace = here()
    project, stack = workspace.project, detect(inventory_of(workspace))
    latest = offers.managed_files(stack)
    updates = list(plan_update(project, latest, keep_mine))
    if not (updates or read_manifest(project)):
        raise FlowError("Flow has written nothing here. Start with `flowrail init`.")
    for problem in stack.problems:
        show(f"The gates stay as they are, because {problem}", aside=True)
    if not dry_run:
        apply_update(project, updates, latest)
        if launcher.is_installed(project):
            launcher.install(project)
    news = [each for each in updates if each.outcome]
    for each in news:
        show(f"{each.name}: {each.outcome}")
        if each.change and (dry_run or each.is_pending):
            show(*(f"    {line}" for line in diff(project, each.change)))
    if not news:
        show(f"Everything {'else ' * bool(stack.problems)}that Flow wrote is up to date.")
    elif dry_run:
        show("This was a dry run. Nothing was written.")
    if proposal := offers.proposal(stack, accepted=()):
        show("", *proposal)


app.command()(doctor.doctor)


@app.command()
def statusline() -> None:
    """Print the phase, the focus and the rule count, for Claude Code's status line."""
    from flowrail.hosts.statusline import main

    main()
