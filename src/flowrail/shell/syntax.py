"""From text to a syntax tree, by shfmt. The nodes are those of its `syntax` package."""

from __future__ import annotations

import functools
import json
import os
import re
import sys
import sysconfig
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from flowrail.errors import FlowError
from flowrail.shell.effects import InvalidSyntaxError, UnreadableError

if TYPE_CHECKING:
    from subprocess import Popen

Node = dict[str, Any]

MAX_CHARACTERS = 1_000_000
# The tree is indented JSON, so it grows with the square of a chain's length or a nest's depth.
MAX_TREE_BYTES = 12_000_000
MAX_PARSER_BYTES = 200_000_000
MAX_PARSER_SECONDS = 2

TOO_INTRICATE = "it chains or nests too many commands"

# Words that hold no shell syntax at all need no parser, which saves a process.
_PLAIN = re.compile(r"[\w./-]+(?: [\w./@%+,:=-]+)*", re.ASCII)
_KEYWORD = re.compile(
    r"(if|then|elif|else|fi|for|while|until|do|done|case|esac|select|function|time|coproc|let"
    r"|declare|export|local|nameref|readonly|typeset)\b"
)

_waiting: list[Popen[bytes]] = []


def parse(text: str) -> list[Node]:
    if len(text) > MAX_CHARACTERS:
        raise UnreadableError(f"it has over {MAX_CHARACTERS:,} characters")
    if _PLAIN.fullmatch(text) and not _KEYWORD.match(text):
        words = [{"Parts": [{"Type": "Lit", "Value": word}]} for word in text.split()]
        return [{"Cmd": {"Type": "CallExpr", "Args": words}}]
    return _parse_short(text) if len(text) < 2000 else parse_fully(text)


def parse_fully(text: str) -> list[Node]:
    source = text.encode(errors="replace")
    tree, complaint = _run_parser(source, "bash")
    # Claude Code runs commands in zsh where that is the user's shell.
    tree = tree or _run_parser(source, "zsh")[0]
    if not tree:
        raise InvalidSyntaxError(f"it is not valid shell ({complaint})")
    return list(json.loads(tree).get("Stmts", []))


_parse_short = functools.lru_cache(maxsize=32)(parse_fully)


def _run_parser(source: bytes, dialect: str) -> tuple[bytes, str]:
    import subprocess

    is_ready = dialect == "bash" and _waiting and _waiting[0].poll() is None
    with _waiting.pop() if is_ready else _start_parser(dialect) as parser:
        try:
            # A wait with a time limit polls, which would double the cost of a short command.
            limit = MAX_PARSER_SECONDS if len(source) > 400 else None
            tree, complaint = parser.communicate(source, limit)
        except subprocess.TimeoutExpired:
            parser.kill()
            raise UnreadableError(TOO_INTRICATE) from None
    if parser.returncode not in (0, 1) or len(tree) > MAX_TREE_BYTES:
        raise UnreadableError(TOO_INTRICATE)
    return tree, complaint.decode(errors="replace").replace("<standard input>:", "").strip()


def start_next_parser() -> None:
    """Half of a parse is the process starting, which the resident engine can do between events."""
    if _parser.cache_info().currsize and not (_waiting and _waiting[0].poll() is None):
        with suppress(OSError):
            _waiting[:] = [_start_parser("bash")]


def _start_parser(dialect: str) -> Popen[bytes]:
    from subprocess import PIPE, Popen

    command = [_parser(), "--to-json", "--language-dialect", dialect]
    parser = Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    _limit_memory(parser.pid)
    return parser


def _limit_memory(pid: int) -> None:
    if sys.platform == "linux":
        import resource

        with suppress(OSError):
            resource.prlimit(pid, resource.RLIMIT_DATA, (MAX_PARSER_BYTES, MAX_PARSER_BYTES))


@functools.cache
def _parser() -> str:
    """The pinned one that was installed with Flow, never one from PATH."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    # Not by `shutil.which`, which on Windows tries the working folder first.
    name = "shfmt.exe" if sys.platform == "win32" else "shfmt"
    for scheme in schemes:
        if os.access(found := os.path.join(sysconfig.get_path("scripts", scheme), name), os.X_OK):
            return found
    raise FlowError(f"the shfmt-py package is not installed for {sys.executable}")
