"""`flowrail task`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flowrail.cli.common import here, show, show_json
from flowrail.cli.options import JsonOption
from flowrail.errors import FlowError
from flowrail.storage import read_text
from flowrail.text import count
from flowrail.workflow.plan import MAX_BYTES

if TYPE_CHECKING:
    from flowrail.tasks.board import Board
    from flowrail.tasks.questions import Question

app = typer.Typer(help="Plans, their specs and their open questions.", no_args_is_help=True)

Id = Annotated[str, typer.Argument(metavar="ID", help="The task file's name, without .md.")]
Why = Annotated[str, typer.Option(help="The reason, in at least 20 characters.")]
What = Annotated[str, typer.Option(help="What changes.")]
Items = Annotated[list[str] | None, typer.Option("--item", help="A piece of work. Repeat it.")]
Dependencies = Annotated[
    list[str] | None, typer.Option("--depends-on", help='Tasks that come first, or "" for none.')
]
Spec = Annotated[
    Path | None, typer.Option(allow_dash=True, help="Requirements, in a file. - is stdin.")
]


def _board() -> Board:
    workspace = here()
    return workspace.board(workspace.project.root_at(Path.cwd()) / ".flow")


def _names(values: list[str] | None) -> list[str] | None:
    return values and [name.strip() for name in ",".join(values).split(",") if name.strip()]


def _text_of(path: Path | None) -> str:
    return "" if not path else sys.stdin.read() if str(path) == "-" else read_text(path, MAX_BYTES)


@app.command()
def create(
    task_id: Id,
    why: Why,
    what: What,
    items: Items = None,
    title: Annotated[str, typer.Option(help="By default, the id.")] = "",
    dependencies: Dependencies = None,
    spec: Spec = None,
) -> None:
    """Write a task, with a docs-and-tests tail."""
    from flowrail.tasks.editing import Edits

    edits = Edits(why, what, items or (), dependencies=_names(dependencies), spec=_text_of(spec))
    board = _board()
    task = board.create(task_id, title, edits)
    errors = [f"error: {fault.message}" for fault in board.validate(task) if fault.level == "error"]
    show(f"Created {task.place}. /flow:next {task.id} takes it up.", *errors)


@app.command("list")
def list_tasks(
    archived: Annotated[bool, typer.Option("--archived", help="List the archive.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List the tasks, their progress, and what each waits for."""
    from flowrail.tasks.views import listing, summary

    board = _board()
    tasks = board.archived if archived else board.tasks
    if as_json:
        show_json([summary(board, task) for task in tasks])
    else:
        show(*(listing(board, tasks) or ["There are no tasks."]))
    for line in board.store.unreadable:
        show(line, aside=True)


@app.command("show")
def show_task(task_id: Id, as_json: JsonOption = False) -> None:
    """Print a task."""
    from flowrail.tasks.views import details, listing

    board = _board()
    task = board.find(task_id)
    if as_json:
        show_json(details(board, task))
    else:
        show(f"{listing(board, [task])[0].strip()} ({task.place})", "", task.text.rstrip())


@app.command()
def update(
    task_id: Id,
    why: Why = "",
    what: What = "",
    items: Items = None,
    done: Annotated[list[str] | None, typer.Option(help="Tick by number, range or title.")] = None,
    reopen: Annotated[list[str] | None, typer.Option(help="Untick.")] = None,
    dependencies: Dependencies = None,
    spec: Spec = None,
    handoff: Annotated[str, typer.Option(help="A few lines for whoever comes next.")] = "",
    tail: Annotated[bool, typer.Option("--tail", help="Add the docs-and-tests tail.")] = False,
) -> None:
    """Change a task. Its status follows from its items, claims, questions and dependencies."""
    from flowrail.tasks.editing import Edits
    from flowrail.tasks.views import listing

    lists = items or (), done or (), reopen or (), _names(dependencies)
    board = _board()
    task = board.update(task_id, Edits(why, what, *lists, _text_of(spec), handoff, tail))
    show(listing(board, [task])[0].strip())


@app.command()
def validate(task_id: Annotated[str, typer.Argument(metavar="[ID]")] = "") -> None:
    """Check a task, or all of them. Exits 1 on an error."""
    board = _board()
    tasks = [board.find(task_id)] if task_id else board.tasks
    faults = [(task, fault) for task in tasks for fault in board.validate(task)]
    unreadable = [] if task_id else board.store.unreadable
    errors = len(unreadable) + sum(fault.level == "error" for _, fault in faults)
    lines = [*unreadable, *(f"{task.id}: {level}: {message}" for task, (level, message) in faults)]
    show(*lines, f"{count(len(tasks), 'task')} checked: {count(errors, 'error')}.")
    raise typer.Exit(bool(errors))


@app.command()
def archive(
    task_id: Id,
    waiver: Annotated[str, typer.Option(help="Why it needs no docs and tests.")] = "",
) -> None:
    """Put a task away. It needs its tail ticked or waived, and no open question."""
    task = _board().archive(task_id, waiver)
    left = sum(not item.done for item in task.items)
    show(f"Archived as {task.place}" + f", with {count(left, 'open item')}" * bool(left))


@app.command()
def ask(
    task_id: Id,
    question: Annotated[str, typer.Option("--question", "-q")],
    options: Annotated[
        list[str] | None, typer.Option("--option", "-o", help='"Name - its trade-off". Repeat it.')
    ] = None,
    recommended: Annotated[str, typer.Option("--recommend", "-r", help="An option's name.")] = "",
    context: Annotated[str, typer.Option("--context", "-c", help="What bears on it.")] = "",
    blocks: Annotated[str, typer.Option("--blocks", "-b", help="The work that waits.")] = "",
) -> None:
    """Put a decision to the user. The task is blocked until it is answered."""
    from flowrail.tasks.questions import Question

    asked = Question("", question, tuple(options or ()), recommended.strip(), context, blocks)
    asked = _board().ask(task_id, asked)
    show(
        f"Asked {asked}", f"The task is blocked until the user runs: flowrail task answer {task_id}"
    )


@app.command()
def questions(as_json: JsonOption = False) -> None:
    """List every open question."""
    found = [(task.id, each) for task in _board().tasks for each in task.open_questions]
    if as_json:
        show_json([{"task": task_id} | vars(each) for task_id, each in found])
    else:
        show(*([f"{task_id} {each}" for task_id, each in found] or ["No question is open."]))


@app.command()
def answer(
    task_id: Id,
    question_id: Annotated[str, typer.Argument(metavar="[QUESTION-ID]", help="Such as q1.")] = "",
    words: Annotated[str | None, typer.Argument(metavar="[ANSWER]")] = None,
) -> None:
    """Record a decision. With no answer given, it asks for each open one."""
    from flowrail.tasks.views import listing

    board = _board()
    if words is not None:
        task = board.answer(task_id, question_id, words)
    else:
        task = board.find(task_id)
        waiting = [each for each in task.open_questions if question_id.lower() in ("", each.id)]
        if not waiting:
            raise FlowError(f"`{task.id}` has no open question {question_id}".strip() + ".")
        for each in waiting:
            task = board.answer(task.id, each.id, _filled_in(each))
    show(listing(board, [task])[0].strip())


def _filled_in(question: Question) -> str:
    numbered = {str(number): option for number, option in enumerate(question.options, 1)}
    advised = question.option_named(question.recommended)
    lines = [
        f"  {n}. {option}{' (recommended)' * (option == advised)}" for n, option in numbered.items()
    ]
    show(*filter(None, [f"{question.id}: {question.text}", question.context, *lines]))
    default = next((number for number, option in numbered.items() if option == advised), None)
    request = "A number, or your own words" if numbered else "Your answer"
    typed: str = typer.prompt(request, default=default).strip()
    return numbered.get(typed, typed)
