"""A tool call as the journal keeps it: redacted, bounded, and enough to judge it again."""

import json
from contextlib import suppress
from pathlib import Path

from flowrail.checks.case import Case
from flowrail.checks.rewrites import Rewrite
from flowrail.errors import FlowError
from flowrail.events import Script, ToolCall
from flowrail.journal.seals import Json
from flowrail.redaction import MASK, redacted_start
from flowrail.rules.grammars import grammar_of
from flowrail.shell.effects import Kind
from flowrail.text import shorten

MAX_TEXT = 16_000
MAX_PATH = 1_000
MAX_PATHS = 50

_PATH_FIELDS = ("reads", "writes", "deletes", "moves", "touches")
_PATCHED = {"writes": Kind.WRITES, "deletes": Kind.DELETES, "moves": Kind.MOVES}
_MAY_HOLD_SECRETS = ("", "json", "yaml", "bash")


def recorded(case: Case) -> Json:
    call = case.call
    fields: Json = {"tool": call.name, "cwd": str(case.cwd), "id": call.signature}
    texts = {"script": call.script.text} if call.script else {}
    if call.script:
        fields["language"] = call.script.language
    if call.aliases:
        fields["aliases"] = list(call.aliases)
    is_whole = True
    if call.writes and call.content and case.is_analysed:
        rewrite = case.rewrites[0]
        if is_whole := _may_be_kept(case, rewrite.path):
            texts |= _changed_part(rewrite, MAX_TEXT)
    paths = {name: getattr(call, name) for name in _PATH_FIELDS}
    if call.patch is not None and case.is_analysed:
        paths |= {name: [e.path for e in case.effects(kind)] for name, kind in _PATCHED.items()}
        fields["edits"], is_whole = _edits(case)
    for name in filter(paths.get, _PATH_FIELDS):
        fields[name] = [redacted_start(path, MAX_PATH) for path in paths[name][:MAX_PATHS]]
    fields |= {name: redacted_start(text, MAX_TEXT) for name, text in texts.items() if text}
    is_whole &= all(len(text) <= MAX_TEXT for text in texts.values())
    return fields if is_whole and MASK not in json.dumps(fields) else fields | {"partial": True}


def _edits(case: Case) -> tuple[list[list[str]], bool]:
    """A patch's files share the room of one. The second value says that nothing was left out."""
    kept = [rewrite for rewrite in case.rewrites[:MAX_PATHS] if _may_be_kept(case, rewrite.path)]
    room = MAX_TEXT // max(len(kept), 1)
    parts = [(rewrite.path, _changed_part(rewrite, room).values()) for rewrite in kept]
    edits = [
        [redacted_start(path, MAX_PATH), *(redacted_start(text, room) for text in texts)]
        for path, texts in parts
    ]
    fits = all(len(text) <= room for _, texts in parts for text in texts)
    return edits, fits and len(kept) == len(case.rewrites) and not case.effects(Kind.UNREADABLE)


def call_of(fields: Json) -> ToolCall:
    script = Script(fields["script"], fields["language"]) if "script" in fields else None
    reads, writes, deletes, moves, touches = (tuple(fields.get(name, ())) for name in _PATH_FIELDS)
    before, after = fields.get("before", ""), fields.get("after", "")
    single = [(path, before, after) for path in writes[:1] if after]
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
        edits=tuple(map(tuple, fields.get("edits", single))),
        script=script,
        aliases=tuple(fields.get("aliases", ())),
    )


def summary(fields: Json, root: Path) -> str:
    paths = (path for name in _PATH_FIELDS for path in fields.get(name, ()))
    subject = fields.get("script") or next(paths, "").removeprefix(f"{root}/")
    return shorten(f"{fields['tool']} {subject}", 100)


def _may_be_kept(case: Case, path: str) -> bool:
    """Secrets belong outside the project or in ignored files. Source code needs no asking git."""
    if case.terrain.place(path) is None:
        return False
    with suppress(FlowError):
        return grammar_of(path) not in _MAY_HOLD_SECRETS or not case.terrain.ignored([path])
    return False


def _changed_part(rewrite: Rewrite, room: int) -> dict[str, str]:
    """Of a long file, the lines from its first change to its last."""
    before, after = rewrite.before, rewrite.after
    if before and len(before) + len(after) > room:
        old, new = before.split("\n"), after.split("\n")
        for _ in "end", "start":
            while old and new and old[-1] == new[-1]:
                del old[-1], new[-1]
            old.reverse()
            new.reverse()
        before, after = "\n".join(old), "\n".join(new)
    return {"before": before, "after": after}
