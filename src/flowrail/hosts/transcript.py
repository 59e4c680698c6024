"""Claude Code's transcript: one JSON object a line, which may run to hundreds of megabytes."""

import json
import mmap
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flowrail.events import MAX_EVENT_BYTES, Remark
from flowrail.hosts.intake import END_BYTES, fields_at_ends

MAX_TAIL_BYTES = 2_000_000
LONGEST_LAG_SECONDS = 1

# Turns in the user's role that the user did not write.
HOST_TEXT = re.compile(
    r"\s*<(task-notification|system-reminder|local-command-\w+|bash-std\w+|[\w-]+-message )"
)
_COMMAND = re.compile(r"<command-(?:name|args)>(.*?)(?:</command-|\Z)", re.DOTALL)
# What a call is about. The content of files is left out.
_TOPIC_ARGUMENTS = ("file_path", "notebook_path", "command", "pattern", "query", "description")


@dataclass(frozen=True)
class ClaudeTranscript:
    path: str

    def remarks_since(self, offset: int) -> tuple[list[Remark], int]:
        try:
            with open(self.path, "rb") as file:
                size = os.fstat(file.fileno()).st_size
                start = max(offset if offset <= size else 0, size - MAX_TAIL_BYTES)
                file.seek(start)
                whole_lines = file.read(MAX_TAIL_BYTES).rpartition(b"\n")
        except OSError:
            return [], offset
        rows = map(_row, whole_lines[0].split(b"\n"))
        remarks = [remark for row in rows for remark in _remarks(row)]
        return remarks, start + len(whole_lines[0]) + len(whole_lines[1])

    def injected(self, phrase: str) -> Iterator[str]:
        for row in self._rows_backwards(lambda: phrase):
            match row:
                case {"attachment": {"type": "hook_additional_context", "content": [*texts]}}:
                    yield from (text for text in texts if phrase in str(text))

    def turns(self) -> Iterator[str]:
        """Rows that were rewound stay in the file, but no later row descends from them."""
        parent = ""
        for row in self._rows_backwards(lambda: parent or '"parentUuid"'):
            if "parentUuid" in row and parent in ("", row.get("uuid")):
                if turn := row.get("promptId"):
                    yield str(turn)
                if not (parent := str(row["parentUuid"] or "")):
                    return

    def of_agent(self, agent_id: str) -> "ClaudeTranscript":
        own = f"{self.path.removesuffix('.jsonl')}/subagents/agent-{agent_id}.jsonl"
        return ClaudeTranscript(own) if agent_id and self.path else self

    def context_tokens(self) -> int:
        for row in self._rows_backwards(lambda: '"parentUuid"'):
            match row:
                case {"subtype": "compact_boundary"}:
                    break
                # The client's own messages, such as an error, stand there with no usage.
                case {"message": {"usage": dict(usage)}} if total := tokens_used(usage):
                    return total
        return 0

    def said_this_turn(self, call_id: str) -> Iterator[str]:
        deadline = time.monotonic() + LONGEST_LAG_SECONDS * bool(self.path)
        while not self._ends_with(call_id) and time.monotonic() < deadline:
            time.sleep(0.01)
        for row in self._rows_backwards(lambda: '"parentUuid"'):
            for speaker, text in _remarks(row):
                if speaker == "user":
                    return
                if speaker == "assistant":
                    yield text

    def call_that_started(self, agent_id: str) -> str | None:
        meta = f"{self.of_agent(agent_id).path.removesuffix('.jsonl')}.meta.json"
        with suppress(OSError):
            return _row(Path(meta).read_bytes()).get("toolUseId")
        return None

    def _ends_with(self, phrase: str) -> bool:
        with suppress(OSError), open(self.path, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - MAX_TAIL_BYTES))
            return phrase.encode() in file.read()
        return False

    def _rows_backwards(self, phrase: Callable[[], str]) -> Iterator[dict[str, Any]]:
        """Only rows that hold the phrase are parsed. It may change from one row to the next."""
        with (
            suppress(OSError, ValueError),  # It is missing, or still empty.
            open(self.path, "rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            end = len(data)
            while (found := data.rfind(phrase().encode(), 0, end)) >= 0:
                end = data.rfind(b"\n", 0, found) + 1
                stop = data.find(b"\n", found) + 1 or len(data)
                if stop - end > MAX_EVENT_BYTES:
                    yield fields_at_ends(data[end : end + END_BYTES], data[stop - END_BYTES : stop])
                else:
                    yield _row(data[end:stop])


def tokens_used(usage: dict[str, Any]) -> int:
    kinds = ("input", "cache_creation_input", "cache_read_input", "output")
    return sum(n for kind in kinds if isinstance(n := usage.get(f"{kind}_tokens"), int))


def _row(line: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(row := json.loads(line), dict):
            return row
    return {}


def _remarks(row: dict[str, Any]) -> Iterator[Remark]:
    match row:
        case {"isMeta": True} | {"isCompactSummary": True}:
            return
        case {"type": "user" | "assistant" as speaker, "message": {"content": content}}:
            blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
        case _:
            return
    for block in blocks:
        match block:
            case {"type": "text", "text": str(text)} if text.startswith("<command-"):
                yield Remark(speaker, " ".join(_COMMAND.findall(text)))
            case {"type": "text", "text": str(text)} if not HOST_TEXT.match(text):
                yield Remark(speaker, text)
            case {"type": "tool_use", "name": str(name), "input": dict(arguments)}:
                # The lines after a command's first are mostly a file's content, in a heredoc.
                topics = [str(arguments[key]) for key in _TOPIC_ARGUMENTS if key in arguments]
                first_lines = (topic.partition("\n")[0] for topic in topics)
                yield Remark("tool call", " ".join([name, *first_lines]))
