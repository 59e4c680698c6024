"""`flowrail mcp`: tasks, notes, rules and status for any MCP client.

Nothing here moves a phase, answers a question, waives a tail or applies a promotion.
"""

import functools
import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from flowrail import __version__
from flowrail.engine import reports
from flowrail.engine.explaining import explain_selection
from flowrail.engine.workspace import Workspace, default_state_home
from flowrail.errors import FlowError
from flowrail.events import Agent, Origin
from flowrail.hosts.transcript import ClaudeTranscript
from flowrail.notes import views as note_views
from flowrail.notes.book import Book, Capture
from flowrail.notes.promotion import Target, propose
from flowrail.phase import Phase
from flowrail.project import FLOW_FOLDER, Project
from flowrail.rules.note import NoteKind
from flowrail.tasks import views as task_views
from flowrail.tasks.editing import Edits
from flowrail.tasks.questions import Question


class Tools:
    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = [Path(os.path.realpath(folder)) for folder in folders]
        self._workspaces: dict[Project, Workspace] = {}

    def task(
        self,
        action: Literal[
            "list", "show", "create", "update", "validate", "archive", "ask", "questions"
        ],
        id: str = "",
        why: str = "",
        what: str = "",
        items: Sequence[str] = (),
        done: Sequence[str] = (),
        depends_on: Sequence[str] = (),
        spec: str = "",
        handoff: str = "",
        question: str = "",
        options: Sequence[str] = (),
        recommended: str = "",
        path: str = "",
    ) -> object:
        """Plans. create needs why, what, items. update ticks `done`. Only the user answers."""
        workspace, _ = self._at(path)
        board = workspace.board(workspace.project.root / FLOW_FOLDER)
        edits = Edits(why, what, items, done, (), depends_on or None, spec, handoff)
        match action:
            case "list":
                return [task_views.summary(board, task) for task in board.tasks]
            case "questions":
                return [{"task": t.id} | vars(q) for t in board.tasks for q in t.open_questions]
            case "show":
                return task_views.details(board, board.find(id))
            case "validate":
                return [fault._asdict() for fault in board.validate(board.find(id))]
            case "ask":
                return vars(board.ask(id, Question("", question, tuple(options), recommended)))
            case "create":
                task = board.create(id, "", edits)
            case "update":
                task = board.update(id, edits)
            case "archive":
                task = board.archive(id)
        return task_views.summary(board, task)

    def note(
        self,
        action: Literal["list", "search", "show", "add", "propose_rule", "propose_skill"],
        id: str = "",
        title: str = "",
        text: str = "",
        kind: Literal["", "learning", "pattern", "anti-pattern", "decision"] = "",
        tags: Sequence[str] = (),
        supersedes: str = "",
        path: str = "",
    ) -> object:
        """Project memory. search takes `text`. Adding a title again raises its count."""
        workspace, _ = self._at(path)
        book = Book(workspace)
        match action:
            case "list" | "search":
                notes = book.search(text or title) if action == "search" else book.notes()
                return "\n".join(note_views.listing(notes)) or "No note was found."
            case "show":
                return book.find(id).text
            case "add":
                capture = Capture(title, text, NoteKind(kind) if kind else None, tags, supersedes)
                return note_views.outcome(book.capture(capture))
        target = Target(action.removeprefix("propose_"))
        promotion = propose(workspace, id, target)
        command = f"flowrail promote {id} --to {target} --apply"
        return f"The user can write this to {promotion.path} with `{command}`:\n\n{promotion.text}"

    def rules(self, path: str = "", prompt: str = "") -> object:
        """The rules and notes for a file or a request, in full. With neither, a list of all."""
        workspace, place = self._at(path)
        if not (path or prompt):
            return {r.name: reports.signals(r) for r in workspace.catalog().rules.values()}
        origin = Origin("(mcp)", Agent(), workspace.project.root, ClaudeTranscript(""), None, "")
        rows = explain_selection(workspace, origin, prompt, [str(place)] * bool(path), Phase.NONE)
        return "\n\n".join(row.text for row in rows if row.text) or "No rule applies."

    def status(self, path: str = "") -> object:
        """The project, its rules and faults, and each session's phase."""
        return "\n".join(reports.project_status(self._at(path)[0]))

    def _at(self, path: str) -> tuple[Workspace, Path]:
        place = Path(os.path.realpath(self._folders[0] / path))
        served = (Project.around(folder).checkout for folder in self._folders)
        if not any(map(place.is_relative_to, served)):
            raise FlowError(f"{path} is outside the folders that this server was started for.")
        project = Project.around(place if place.is_dir() else place.parent)
        if project.checkout == project.root and not (project.root / FLOW_FOLDER).is_dir():
            project = project if project.repository.exists() else Project.around(self._folders[0])
        if project not in self._workspaces:
            self._workspaces[project] = Workspace(project, default_state_home())
        return self._workspaces[project], place


class _Server(MCPServer):
    async def list_tools(self) -> list[Any]:
        """Every session pays for the schemas, and a title or an empty default tells nothing."""
        tools = await super().list_tools()
        for tool in tools:
            for schema in tool.input_schema, *tool.input_schema["properties"].values():
                schema.pop("title", None)
                schema.pop("default", None)
        return tools


def _as_text(tool: Callable[..., object]) -> Callable[..., str]:
    @functools.wraps(tool)
    def answer(**arguments: object) -> str:
        try:
            result = tool(**arguments)
        except (FlowError, OSError) as error:
            raise ToolError(str(error)) from None
        return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)

    return answer


def serve(folders: Sequence[Path]) -> None:
    advice = "`path`, any file or folder, chooses the project. Ask `rules` before you edit a file."
    server, tools = (
        _Server("flow", instructions=advice, version=__version__, log_level="ERROR"),
        Tools(folders),
    )
    for tool in tools.task, tools.note, tools.rules, tools.status:
        only_reads = ToolAnnotations(read_only_hint=tool in (tools.rules, tools.status))
        server.tool(annotations=only_reads, structured_output=False)(_as_text(tool))
    server.run()
