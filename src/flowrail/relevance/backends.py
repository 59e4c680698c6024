"""Two ways to reach a model. Each runs in a child process, so a time limit always holds."""

import json
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from flowrail.errors import FlowError
from flowrail.processes import module_command, module_environment, on_path, outside_session
from flowrail.redaction import redact
from flowrail.text import shorten

_STATUSES = {429: "the model is rate-limited (429)", 529: "the model is overloaded (529)"}
_STOP_REASONS = {"refusal": "the model refused", "max_tokens": "the model's answer was cut off"}


@dataclass(frozen=True)
class Request:
    model: str
    instructions: str
    question: str
    timeout_seconds: float
    folder: Path
    """Where the child runs: away from the project, whose files must not configure it."""
    client_program: str


class Completion(NamedTuple):
    text: str
    usd: float = 0.0
    """At list prices. An answer that is of no use is paid for too."""
    failure: str = ""


def ask_claude(request: Request) -> Completion:
    """Through the user's own client and login. Safe mode loads no plugin, so it cannot recur."""
    program = on_path("claude") or request.client_program
    if not program:
        raise FlowError("`claude` is not on PATH")
    command = [
        *(program, "-p", "--safe-mode", "--no-session-persistence", "--tools", ""),
        *("--model", request.model, "--system-prompt", request.instructions),
        *("--output-format", "json"),
    ]
    # The client would attach any file that the question names after an `@`, even with no tools.
    settings = {"CLAUDE_CODE_MAX_RETRIES": "0", "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
    return _run(command, request, settings)


def ask_api(request: Request) -> Completion:
    command = [*module_command("flowrail.relevance.api_call"), request.model, request.instructions]
    return _run(command, request, module_environment())


BACKENDS: dict[str, Callable[[Request], Completion]] = {"claude": ask_claude, "api": ask_api}


def _run(command: list[str], request: Request, settings: dict[str, str]) -> Completion:
    try:
        done = subprocess.run(
            command,
            input=request.question,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd=request.folder,
            env=outside_session() | settings | {"FLOW_RELEVANCE": "off"},
            timeout=request.timeout_seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise FlowError(f"no answer came within {request.timeout_seconds:g} s") from None
    except OSError as error:
        raise FlowError(f"{command[0]} did not start: {error.strerror}") from None
    outcome = _outcome(done.stdout)
    cause = _STATUSES.get(outcome.get("api_error_status") or 0)
    cause = cause or _STOP_REASONS.get(outcome.get("stop_reason") or "")
    if not cause and (outcome.get("is_error") or "result" not in outcome):
        said = outcome.get("result") or done.stderr[-2000:] or f"exit status {done.returncode}"
        is_cut_off = "output token maximum" in str(said)  # The client turns that into an error.
        cause = _STOP_REASONS["max_tokens"] if is_cut_off else shorten(redact(str(said)), 200)
    usd = float(outcome.get("total_cost_usd") or 0)
    return Completion(str(outcome.get("result")), usd, cause or "")


def _outcome(output: str) -> dict[str, Any]:
    """The client's result object. A user with `verbose` set gets it last in a list."""
    with suppress(ValueError):
        match json.loads(output):
            case [*_, dict() as outcome] | (dict() as outcome):
                return outcome
    return {}
