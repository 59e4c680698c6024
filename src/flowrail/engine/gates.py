"""The commands that move a session between phases."""

from contextlib import nullcontext
from dataclasses import replace

from flowrail.conflicts import conflict_line
from flowrail.engine import delegation, reports, task_work
from flowrail.engine.reminders import position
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
    phase, shared = destination(standing.phase, "build"), _shared_tasks(scene)
    with standing.editing() as entries:
        taken = {entry.task_file.lower() for entry in entries.values()}
        # A replay runs no tool, so it takes a file that is already there as the written plan.
        for folder in [] if scene.workspace.rehearsal else standing.task_folders:
            taken.update(map(str.lower, task_files.tasks_in(folder)))
        taken.update(map(str.lower, shared))
        name = task_files.name_for(redact(description[:5000]), taken.__contains__)
        entries[standing.session_id] = Entry(phase, name, seen=scene.now)
    _announce(scene, "Flow phase: planning. Project writes are locked.")


def approve(scene: Scene, _: str) -> None:
    standing = scene.standing
    phase = destination(standing.phase, "approve")
    standing.enter(replace(standing.entries[standing.session_id], phase=phase))
    _announce(scene, position(standing), _to_check(scene))


def next_items(scene: Scene, arguments: str) -> None:
    standing = scene.standing
    phase, entry = destination(standing.phase, "next"), standing.entry
    names = [name for folder in standing.task_folders for name in task_files.tasks_in(folder)]
    names += [name for name in _shared_tasks(scene) if name not in names] if arguments else []
    named = task_files.find_task(arguments, names) if arguments else None
    if named and not (entry and entry.task_file == named):
        entry = Entry(phase, named)
    elif not entry or (not named and arguments.lower().endswith(".md")):
        raise FlowError(_no_such_task(arguments, names))
    focus = entry.focus if entry.phase is phase else ()
    # Read the plan first, so that a file that cannot be read changes nothing.
    standing.entries = {**standing.entries, standing.session_id: replace(entry, focus=focus)}
    standing.plan_text()
    left = scene.standing.store.read().get(standing.session_id)
    standing.enter(replace(entry, phase=phase, focus=focus))
    if left and left.focus and left.task_file != entry.task_file:
        _share(scene, left.task_file)
    if named or standing.task_path.exists():
        _share(scene, entry.task_file)
    lines = [*reports.checklist(standing), *task_work.briefing(scene)]
    fork = f"To work in parallel: claude --resume {standing.session_id} --fork-session"
    _announce(scene, position(standing), *lines, fork)


def implement(scene: Scene, arguments: str) -> None:
    standing = scene.standing
    phase = destination(standing.phase, "implement")
    written_plan(standing)
    with standing.claiming() as entries:
        items = standing.items()
        named = plan.choose(items, [arguments]) if plan.is_numbering(arguments) else []
        standing.require_unblocked()
        focus = named or standing.claimant.default_focus(entries, items)
        if items and not focus:
            raise FlowError(_nothing_to_take(items, standing.claimant.taken(entries)))
        standing.claimant.claim(entries, focus)
        entries[standing.session_id] = replace(entries[standing.session_id], phase=phase)
    task_work.record_approval(scene, [standing.task()])
    delegate = f"Agent to delegate to: {delegation.implementer(scene)}"
    _announce(scene, position(standing), _to_check(scene), delegate)


def lock(scene: Scene, _: str) -> None:
    standing = scene.standing
    phase = destination(standing.phase, "lock")
    entry = standing.entries[standing.session_id]
    standing.enter(replace(entry, phase=phase, focus=entry.focus if phase is Phase.PLANNED else ()))
    if entry.focus and phase is not Phase.PLANNED:
        _share(scene, entry.task_file)
    _announce(scene, position(standing))


def reset(scene: Scene, _: str) -> None:
    standing = scene.standing
    if scene.session.forked_at:
        scene.session.forked_at, outcome = 0.0, "This fork is an ordinary session now."
    else:
        destination(standing.phase, "reset")
        outcome = _leave(scene)
    scene.session.home = ""
    scene.notes.append(f"Flow phase: none. Project writes are unlocked. {outcome}")
    scene.notices.append(f"Flow: workflow ended. {outcome}")


def written_plan(standing: Standing) -> str:
    if conflict_line(text := standing.plan_text()):
        raise FlowError(
            f".flow/{standing.task_path.name} has a merge conflict, so its items cannot be told. "
            "Nothing changed. Resolve it, or indent it if it is an example."
        )
    if text:
        return text
    raise FlowError(
        f"/flow:implement needs a written plan, and .flow/{standing.task_path.name} is missing "
        "or empty. Nothing changed. Ask the agent to write the approved plan there."
    )


def _leave(scene: Scene) -> str:
    standing = scene.standing
    entry, outcome = standing.entries[standing.session_id], "There was no task file to archive."
    if standing.task_path.exists() and not scene.workspace.rehearsal:
        if entry.focus:
            standing.enter(replace(entry, focus=()))
        if entry.phase is Phase.PLANNING and scene.workspace.shares_tasks:
            outcome = f"{scene.project.label(standing.task_path)} stays, and was not published."
        else:
            outcome = _put_away(scene) if _share(scene, entry.task_file) else "The task stays open."
    with standing.editing() as entries:
        entries.pop(standing.session_id, None)
    return outcome


def _put_away(scene: Scene) -> str:
    from flowrail.tasks.board import archiving_obstacle

    standing = scene.standing
    label = scene.project.label(standing.task_path)
    try:
        task = standing.task()
        if standing.claimant.colleagues(standing.entries) and not task.is_finished:
            return f"{label} stays, because another session is still working on it."
        # A plan that never had a tail is not held to one here.
        if obstacle := archiving_obstacle(task, is_waived=not task.tail):
            return f"{label} stays. {obstacle}"
        archived = standing.board().store.archive(task.id, lambda task: task.text)
    except FlowError as error:
        return f"{label} stays. {error}"
    task_work.forget_handoff(scene)
    return f"The task is archived as {archived.place}."


def _shared_tasks(scene: Scene) -> list[str]:
    try:
        tasks = scene.standing.board().tasks if scene.workspace.shares_tasks else []
    except FlowError as error:
        scene.notices.append(f"Flow: the tasks on GitHub could not be read. {error}")
        return []
    return [f"{task.id}.md" for task in tasks]


def _share(scene: Scene, task_file: str) -> bool:
    """Locking and leaving never depend on GitHub. Only a claim does."""
    try:
        with scene.standing.claiming(task_file) if scene.workspace.shares_tasks else nullcontext():
            return True
    except FlowError as error:
        scene.notices.append(f"Flow: the task was not shared with GitHub. {error}")
        return False


def _announce(scene: Scene, *lines: str) -> None:
    standing = scene.standing
    scene.session.home = str(standing.home)
    scene.notes.append("\n".join(lines))
    writes = "locked" if standing.phase.locked else "unlocked"
    scene.notices.append(f"Flow: {standing.phase}. Project writes are {writes}.")


def _to_check(scene: Scene) -> str:
    return f"Rules to check the plan against: {loaded_rules(scene)}"


def loaded_rules(scene: Scene) -> str:
    """Those already sent, and those about to be."""
    selected = {*scene.ledger.selected, *scene.records.schedule.chosen}
    names = [
        rule.name
        for rule in scene.catalog.rules.values()
        if (rule.always or rule.name in selected)
        and rule.is_for(scene.origin.agent, scene.standing.phase)
    ]
    return ", ".join(first_few(names, 60)) or "none"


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
