"""The optional skills. Each is told where the session stands, and none moves a phase."""

from collections.abc import Callable

from flowrail.engine import delegation, gates, reports, task_work
from flowrail.engine.reminders import position
from flowrail.engine.scene import Scene
from flowrail.errors import FlowError
from flowrail.git import Git
from flowrail.phase import Phase
from flowrail.text import first_few

MAX_TASKS = 20
MAX_PATHS = 500


def orient_only(scene: Scene, _: str) -> None:
    _brief(scene)


def backlog(scene: Scene, arguments: str) -> None:
    from flowrail.tasks.views import listing

    standing = scene.standing
    _require_unlocked(scene, "backlog")
    if standing.entry:
        standing.require_unblocked()
        _brief(scene, "The backlog is this session's focus.", *reports.checklist(standing))
        return
    board = standing.board()
    tasks = [board.find(name) for name in arguments.replace(",", " ").split()] or board.tasks
    held = {entry.task_file for entry in standing.entries.values() if standing.is_held(entry)}
    ready = [
        task
        for task in tasks
        if board.status(task) in ("pending", "in-progress")
        and not (board.claims(task) or f"{task.id}.md" in held)
    ]
    if not ready:
        lines = first_few(listing(board, tasks), MAX_TASKS) or ["  /flow:write-spec makes one."]
        raise FlowError("\n".join(["No task is free to work on. Nothing changed.", *lines]))
    task_work.record_approval(scene, ready[:MAX_TASKS])
    _brief(scene, "The backlog, in order:", *listing(board, ready[:MAX_TASKS]))


def fix_bug(scene: Scene, _: str) -> None:
    _require_unlocked(scene, "fix-bug")
    _brief(scene)


def review_diff(scene: Scene, arguments: str) -> None:
    """The rules for the changed files are loaded, though nobody has opened those files."""
    git = Git(str(scene.project.root_at(scene.origin.cwd)))
    named = git.commit(arguments) if arguments and not arguments.split()[1:] else ""
    if not (base := git.ask("merge-base", named, "HEAD").strip() if named else git.commit("HEAD")):
        raise FlowError("There is no commit to compare with.")
    changed = git.names("diff", "--name-only", "--relative", base, "--")
    changed += git.names("ls-files", "--others", "--exclude-standard")
    if not changed:
        raise FlowError(
            "Nothing has changed. To review a branch, name its base: /flow:review-diff main"
        )
    scene.select(scene.picks_for(changed[:MAX_PATHS]))
    _brief(scene, f"Base: {base}", f"Rules to review against: {gates.loaded_rules(scene)}")


def note(scene: Scene, _: str) -> None:
    scene.notes.append("Flow is on, and keeps notes in .flow/notes/.")


def _require_unlocked(scene: Scene, command: str) -> None:
    if (phase := scene.standing.phase).locked:
        steps = "/flow:approve, then " * (phase is Phase.PLANNING) + "/flow:implement"
        raise FlowError(
            f"/flow:{command} writes code, and the project is locked. Type {steps} first."
        )


def _brief(scene: Scene, *lines: str) -> None:
    where = position(scene.standing) if scene.standing.entry else "Flow phase: none."
    scene.notes.append("\n".join([where, *lines, delegation.roles(scene)]))


PLAYBOOKS: dict[str, Callable[[Scene, str], None]] = {
    "write-spec": orient_only,
    "backlog": backlog,
    "fix-bug": fix_bug,
    "review-diff": review_diff,
    "release-gate": orient_only,
    "note": note,
}
