"""The commands that move a session between phases."""

from dataclasses import replace

from flowrail.engine import reports
from flowrail.engine.reminders import position
from flowrail.engine.scaffold import DEVELOPER_FILE
from flowrail.engine.scene import Scene
from flowrail.engine.standing import Standing
from flowrail.errors import FlowError
from flowrail.phase import Phase
from flowrail.redaction import redact
from flowrail.text import first_few
from flowrail.workflow import plan, task_files
from flowrail.workflow.focus import way_to_free
from flowrail.workflow.sessions import Entry
from flowrail.workflow.transitions import destination


def build(scene: Scene, description: str) -> None:
    standing = scene.standing
    phase = destination(standing.phase, "build")
    with standing.editing() as entries:
        taken = {entry.task_file.lower() for entry in entries.values()}
        # A replay runs no tool, so it takes a file that is already there as the written plan.
        for folder in [] if scene.workspace.rehearsal else standing.task_folders:
            taken.update(map(str.lower, task_files.tasks_in(folder)))
        name = task_files.name_for(redact(description[:5000]), taken.__contains__)
        entries[standing.session_id] = Entry(phase, name, seen=scene.now)
    _announce(scene, "Flow phase: planning. Project writes are locked.")


def approve(scene: Scene, _: str) -> None:
    standing = scene.standing
    phase = destination(standing.phase, "approve")
    standing.enter(replace(standing.entries[standing.session_id], phase=phase))
    _announce(scene, position(standing), _loaded_rules(scene))


def next_items(scene: Scene, arguments: str) -> None:
    standing = scene.standing
    phase, entry = destination(standing.phase, "next"), standing.entry
    names = [name for folder in standing.task_folders for name in task_files.tasks_in(folder)]
    named = task_files.find_task(arguments, names) if arguments else None
    if named and not (entry and entry.task_file == named):
        entry = Entry(phase, named)
    elif not entry or (not named and arguments.lower().endswith(".md")):
        raise FlowError(_no_such_task(arguments, names))
    focus = entry.focus if entry.phase is phase else ()
    # Read the plan first, so that a file that cannot be read changes nothing.
    standing.entries = {**standing.entries, standing.session_id: replace(entry, focus=focus)}
    checklist = reports.checklist(standing)
    standing.enter(replace(entry, phase=phase, focus=focus))
    fork = f"To work in parallel: claude --resume {standing.session_id} --fork-session"
    _announce(scene, position(standing), *checklist, fork)


def implement(scene: Scene, arguments: str) -> None:
    standing = scene.standing
    phase = destination(standing.phase, "implement")
    items = plan.parse_plan(written_plan(standing))
    named = plan.choose(items, [arguments]) if plan.is_numbering(arguments) else []
    with standing.editing() as entries:
        focus = named or standing.claimant.default_focus(entries, items)
        if items and not focus:
            raise FlowError(_nothing_to_take(items, standing.claimant.taken(entries)))
        standing.claimant.claim(entries, focus)
        entries[standing.session_id] = replace(entries[standing.session_id], phase=phase)
    installed = (scene.project.root / DEVELOPER_FILE).exists()
    delegate = f"Agent to delegate to: {'flow-dev' if installed else 'general-purpose'}"
    _announce(scene, position(standing), _loaded_rules(scene), delegate)


def lock(scene: Scene, _: str) -> None:
    standing = scene.standing
    phase = destination(standing.phase, "lock")
    entry = standing.entries[standing.session_id]
    standing.enter(replace(entry, phase=phase, focus=entry.focus if phase is Phase.PLANNED else ()))
    _announce(scene, position(standing))


def reset(scene: Scene, _: str) -> None:
    standing = scene.standing
    if scene.session.forked_at:
        scene.session.forked_at, outcome = 0.0, "This fork is an ordinary session now."
    else:
        destination(standing.phase, "reset")
        with standing.editing() as entries:
            outcome = _put_away(scene, colleagues=len(standing.claimant.colleagues(entries)))
            del entries[standing.session_id]
    scene.session.home = ""
    scene.notes.append(f"Flow phase: none. Project writes are unlocked. {outcome}")
    scene.notices.append(f"Flow: workflow ended. {outcome}")


def written_plan(standing: Standing) -> str:
    if text := standing.plan_text():
        return text
    raise FlowError(
        f"/flow:implement needs a written plan, and .flow/{standing.task_path.name} is missing "
        "or empty. Nothing changed. Ask the agent to write the approved plan there."
    )


def _put_away(scene: Scene, colleagues: int) -> str:
    task, project = scene.standing.task_path, scene.project
    if not task.exists() or scene.workspace.rehearsal:
        return "There was no task file to archive."
    if colleagues and not _is_finished(scene.standing):
        return f"{project.label(task)} stays, because another session is still working on it."
    folder = task.parent / "archive"
    archived = task_files.archive(task, project.confine(folder) if folder.is_symlink() else folder)
    return f"The task is archived as {project.label(archived)}."


def _is_finished(standing: Standing) -> bool:
    items = standing.items()
    return bool(items) and all(item.done for item in items)


def _announce(scene: Scene, *lines: str) -> None:
    standing = scene.standing
    scene.session.home = str(standing.home)
    scene.notes.append("\n".join(lines))
    writes = "locked" if standing.phase.locked else "unlocked"
    scene.notices.append(f"Flow: {standing.phase}. Project writes are {writes}.")


def _loaded_rules(scene: Scene) -> str:
    """Those already sent, and those about to be."""
    selected = {*scene.ledger.selected, *scene.records.schedule.chosen}
    names = [
        rule.name
        for rule in scene.catalog.rules.values()
        if (rule.always or rule.name in selected)
        and rule.is_for(scene.origin.agent, scene.standing.phase)
    ]
    return f"Rules to check the plan against: {', '.join(first_few(names, 60)) or 'none'}"


def _nothing_to_take(items: list[plan.Item], taken: dict[str, str]) -> str:
    if holder := next((taken[item.title] for item in items if not item.done), None):
        return (
            f"Every open item is claimed by another session. Nothing changed. {way_to_free(holder)}"
        )
    return (
        "Every item of the plan is done. Nothing changed. "
        "Have the agent add one, or finish with /flow:reset."
    )


def _no_such_task(wanted: str, names: list[str]) -> str:
    fault = f'No task file is named "{wanted[:80]}".' if wanted else "This session has no task."
    choices = [f"  /flow:next {name}" for name in first_few(names, 20)]
    return "\n".join([f"{fault} Nothing changed.", *choices, "  /flow:build starts a new one"])
