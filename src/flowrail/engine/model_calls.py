"""A call to a model on a session's behalf, and its entry in the journal."""

import time
from contextlib import suppress

from flowrail.engine.workspace import Workspace
from flowrail.errors import FlowError
from flowrail.processes import program_of, start_detached

WORKER_MODULE = "flowrail.hosts.worker"


def start_worker(job: str, workspace: Workspace, session_id: str) -> None:
    arguments = [job, str(workspace.project.root), session_id]
    start_detached(WORKER_MODULE, arguments, workspace.records(session_id).folder)


class ModelCall:
    def __init__(self, workspace: Workspace, session_id: str, purpose: str, model: str) -> None:
        self._workspace, self._session_id = workspace, session_id
        self._purpose, self._model = purpose, model
        self.usd, self.started = 0.0, time.time()

    def ask(self, instructions: str, question: str, seconds: float = 0) -> str:
        from flowrail.relevance.backends import BACKENDS, Request

        config, records = self._workspace.config(), self._workspace.records(self._session_id)
        request = Request(
            model=self._model,
            instructions=instructions,
            question=question,
            timeout_seconds=seconds or config.relevance_timeout_seconds,
            folder=records.folder,
            client_program=program_of(records.session.client_pid),
        )
        completion = BACKENDS[config.relevance_backend](request)
        self.usd = completion.usd
        if completion.failure:
            raise FlowError(completion.failure)
        return completion.text

    def record(self, **more: object) -> None:
        entry = {
            "event": "model",
            "session": self._session_id,
            "purpose": self._purpose,
            "model": self._model,
            "seconds": round(time.time() - self.started, 2),
            "usd": self.usd,
        }
        with suppress(FlowError, OSError):  # The session's own events report a broken journal.
            self._workspace.record(entry | more)
