"""Programs that copy, move, link and pack files."""

import os
import posixpath
import re

from flowrail.shell.arguments import Arguments
from flowrail.shell.call import Call
from flowrail.shell.effects import DOWNLOADED, UNKNOWN, Kind

_PATCHED = re.compile(r"(?m)^--- ([^\t\n]+).*\n\+\+\+ ([^\t\n]+)")
_TAR_VALUES = ("-f", "--file", "-C", "--directory", "-T", "-X", "-I", "--exclude")


def destinations(call: Call) -> list[tuple[str, str]]:
    """Each source, with the path that it gets."""
    sources, folder = call.operands, call.arguments.value("-t", "--target-directory")
    if not folder and len(sources) > 1:
        *sources, folder = sources
        is_folder = folder.endswith("/") or len(sources) > 1 or os.path.isdir(call.path(folder))
        if not is_folder or call.arguments.has("-T", "--no-target-directory"):
            return [(sources[0], folder)]
    return [(source, f"{folder or '.'}/{_name(source)}") for source in sources]


def _name(source: str) -> str:
    name = posixpath.basename(source.rstrip("/"))
    return UNKNOWN if name in (".", "..") else name


def mkdir(call: Call) -> None:
    call.each(Kind.WRITES, [word for word in call.operands if not os.path.isdir(call.path(word))])


def copy(call: Call) -> None:
    keeps = call.arguments.has("-n", "--no-clobber", "-b", "--backup", "-i")
    for source, destination in destinations(call):
        content = call.trace.contents.get(call.path(source), UNKNOWN)
        call.does(Kind.READS, source)
        call.does(
            Kind.WRITES if keeps or os.path.isdir(call.path(destination)) else Kind.REPLACES,
            destination,
        )
        call.stores(destination, content)


def move(call: Call) -> None:
    copy(call)
    for source, destination in destinations(call):
        call.does(Kind.DELETES_TREE if destination == "/dev/null" else Kind.MOVES, source)
        call.trace.origins[call.path(destination)] = call.path(source)


def link(call: Call) -> None:
    for source, destination in destinations(call):
        call.trace.links.pop(call.path(destination), None)
        call.does(Kind.WRITES, destination)
        beside = call.scope.inside(posixpath.dirname(destination) or ".")
        call.trace.links[call.path(destination)] = beside.path(source)


def compress(call: Call) -> None:
    """Each file is replaced by one beside it."""
    for word in call.operands:
        if not call.arguments.has("-k", "--keep"):
            call.does(Kind.MOVES, word)
        call.does(Kind.WRITES, posixpath.join(posixpath.dirname(word) or ".", UNKNOWN))


def tar(call: Call) -> None:
    words = list(call.arguments.words)
    if words and re.fullmatch("[a-zA-Z]+", words[0]):
        # In the old style, the letters come first and their values after them, in order.
        letters, rest = [f"-{letter}" for letter in words[0]], iter(words[1:])
        pairs = [[name, next(rest, "")] if name in _TAR_VALUES else [name] for name in letters]
        words = [word for pair in pairs for word in pair] + list(rest)
    arguments = Arguments.parse(words, _TAR_VALUES)
    if arguments.has("-O", "--to-stdout"):
        return
    if arguments.has("-x", "--extract", "--get"):
        call.does(Kind.WRITES, f"{arguments.value('-C', '--directory') or '.'}/{UNKNOWN}")
    elif arguments.has("-c", "-r", "-u", "-A", "--create", "--append", "--update", "--delete"):
        call.each(Kind.WRITES, arguments.values("-f", "--file"))
        call.output = call.output.replace(DOWNLOADED, UNKNOWN)
    if arguments.has("--remove-files"):
        call.each(Kind.MOVES, arguments.operands)


def patch(call: Call) -> None:
    """And `git apply`, whose operands are the patches."""
    is_git = call.command.words[0].endswith("git")
    sources = (
        call.operands if is_git else call.arguments.values("-i", "--input") + call.operands[1:]
    )
    if named := [] if is_git else call.arguments.values("-o", "--output") or call.operands[:1]:
        call.each(Kind.WRITES, named)
        return
    text = "\n".join(map(call.read, sources)) or call.stdin
    keeps_prefix = call.arguments.value("-p", "--strip") == "0"
    changes = _PATCHED.findall(text) or [("", f"./{UNKNOWN}")]
    for old, new in changes:
        kind, name = (Kind.MOVES, old) if new == "/dev/null" else (Kind.WRITES, new)
        call.does(kind, name if keeps_prefix else re.sub("^[ab]/", "", name))


def unzip(call: Call) -> None:
    call.does(Kind.WRITES, f"{call.arguments.value('-d') or '.'}/{UNKNOWN}")
