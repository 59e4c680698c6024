"""A tool call as the journal keeps it: redacted, bounded, and enough to judge it again."""

import json
import os
from contextlib import suppress
from pathlib import Path

from flowrail.checks.case import Case
from flowrail.checks.rewrites import Rewrite
from flowrail.credentials import find_credentials
from flowrail.errors import FlowError
from flowrail.events import Script, ToolCall
from flowrail.journal.seals import Json
from flowrail.redaction import MASK, redacted_start
from flowrail.shell.effects import Kind
from flowrail.text import shared_ends, shorten

MAX_TEXT = 16_000
MAX_PATH = 1_000
MAX_PATHS = 50
CONTEXT_LINES = 3

_PATH_FIELDS = ("reads", "writes", "deletes", "moves", "touches")
_EFFECTS = {"writes": Kind.WRITES, "deletes": Kind.DELETES, "moves": Kind.MOVES}


def recorded(case: Case) -> Json:
    call = case.call
    fields: Json = {"tool": call.name, "cwd": str(case.cwd), "id": call.signature}
    rewrites = case.rewrites if case.is_analysed else []
    kept = _shareable(case, rewrites[:MAX_PATHS])
    is_private = len(kept) < len(rewrites)
    paths = {name: getattr(call, name) for name in _PATH_FIELDS}
    if case.is_analysed and (call.patch is not None or (call.script and is_private)):
        paths |= {name: [e.path for e in case.effects(kind)] for name, kind in _EFFECTS.items()}
    for name in filter(paths.get, _PATH_FIELDS):
        fields[name] = [redacted_start(path, MAX_PATH) for path in paths[name][:MAX_PATHS]]
    script = call.script.text if call.script and not is_private else ""
    room = MAX_TEXT // max(len(kept), 1)
    edits = [(rewrite.path, *_changed_part(*rewrite.whole_texts)) for rewrite in kept]
    fields |= {
        "aliases": call.aliases,
        "language": call.script and call.script.language,
        "script": _masked(script, MAX_TEXT),
        "edits": [[_masked(text, max(room, MAX_PATH)) for text in edit] for edit in edits],
    }
    is_cut = len(script) > MAX_TEXT or any(len(text) > room for edit in edits for text in edit)
    is_unread = not case.is_analysed or bool(case.effects(Kind.UNREADABLE))
    fields["partial"] = is_private or is_cut or is_unread or MASK in json.dumps(fields)
    return {name: value for name, value in fields.items() if value}


def call_of(fields: Json) -> ToolCall:
    script = Script(fields["script"], fields["language"]) if "script" in fields else None
    reads, writes, deletes, moves, touches = (tuple(fields.get(name, ())) for name in _PATH_FIELDS)
    return ToolCall(
        id="",
        name=fields["tool"],
        text=script.text if script else "",
        arguments={"id": fields["id"]},
        reads=reads,
        writes=writes,
        deletes=deletes,
        moves=moves,
        touches=touches,
        edits=tuple(map(tuple, fields.get("edits", ()))),
        script=script,
        aliases=tuple(fields.get("aliases", ())),
    )


def summary(fields: Json, root: Path) -> str:
    paths = (path for name in _PATH_FIELDS for path in fields.get(name, ()))
    subject = fields.get("script") or next(paths, "").removeprefix(f"{root}/")
    return shorten(f"{fields['tool']} {subject}", 100)


def _shareable(case: Case, rewrites: list[Rewrite]) -> list[Rewrite]:
    """Secrets belong outside the project or in ignored files, and may look like anything there."""
    inside = [rewrite for rewrite in rewrites if case.terrain.place(rewrite.path) is not None]
    with suppress(FlowError):
        ignored = case.terrain.ignored(os.path.realpath(rewrite.path) for rewrite in inside)
        return [rewrite for rewrite in inside if os.path.realpath(rewrite.path) not in ignored]
    return []


def _masked(text: str, limit: int) -> str:
    """What the secrets guard would find is masked, whatever redaction makes of it."""
    text = text[: 2 * limit]
    for found in find_credentials(text):
        text = text.replace(found.value, MASK)
    return redacted_start(text, limit) if text else ""


def _changed_part(before: str, after: str) -> tuple[str, str]:
    """The lines from the first change to the last, with a few around them."""
    if not before:
        return before, after
    old, new = before.split("\n"), after.split("\n")
    start, end = (max(0, shared - CONTEXT_LINES) for shared in shared_ends(old, new))
    return "\n".join(old[start : len(old) - end]), "\n".join(new[start : len(new) - end])
