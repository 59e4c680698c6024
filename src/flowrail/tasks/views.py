"""Tasks for people and for programs."""

from collections.abc import Iterator, Sequence
from typing import Any

from flowrail.tasks.board import Board
from flowrail.tasks.task import Task
from flowrail.text import columns, first_few, shorten

MAX_QUESTIONS = 10


def summary(board: Board, task: Task) -> dict[str, Any]:
    return {
        "id": task.id,
        "title": task.title,
        "status": board.status(task),
        "done": sum(item.done for item in task.items),
        "total": len(task.items),
        "blocked_by": [] if task.is_archived else board.blockers(task),
        "approved": not task.is_proposed,
        "place": task.place,
    }


def details(board: Board, task: Task) -> dict[str, Any]:
    claims = board.claims(task)
    items = [
        {"number": i.number, "title": i.title, "done": i.done, "claimed_by": claims.get(i.title)}
        for i in task.items
    ]
    return summary(board, task) | {
        "items": items,
        "depends_on": task.dependencies,
        "questions": list(map(vars, task.questions)),
        "waiver": task.waiver,
        "text": task.text,
    }


def listing(board: Board, tasks: Sequence[Task]) -> list[str]:
    rows = [
        (
            each["id"],
            each["status"],
            f"{each['done']}/{each['total']}",
            shorten(each["title"], 60) * (each["title"] != each["id"]),
            f"waits for {', '.join(each['blocked_by'])}" * bool(each["blocked_by"]),
        )
        for each in (summary(board, task) for task in tasks)
    ]
    return columns(rows)


def open_questions(tasks: Sequence[Task]) -> list[str]:
    """As the agent and the user are told of them."""
    if not (lines := list(_question_lines(tasks))):
        return []
    heading = "Open questions, which the user answers with `flowrail task answer TASK`:"
    return [heading, *first_few(lines, MAX_QUESTIONS)]


def _question_lines(tasks: Sequence[Task]) -> Iterator[str]:
    for task in tasks:
        yield from (f"  {task.id} {shorten(str(each), 400)}" for each in task.open_questions)
