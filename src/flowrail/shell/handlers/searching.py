"""Programs that find files, and those that run a command on what was found."""

import itertools
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from flowrail.shell.call import Call
from flowrail.shell.effects import UNKNOWN, Kind

MAX_ITEMS = 200

_NAME_TESTS = ("-name", "-iname")
_PATH_TESTS = ("-path", "-ipath", "-wholename")
_RUNNERS = ("-exec", "-execdir", "-ok", "-okdir")
_PLACEHOLDER = re.compile(r"\{(?:/|//|\.|/\.)?\}")
_FD_RUNNERS = ("-x", "--exec", "-X", "--exec-batch")


@dataclass
class _Branch:
    """One side of an `-o`. Tests that are left out only make it match more."""

    roots: list[str]
    names: list[str] = field(default_factory=list)
    depth: str = "**/"
    has_action: bool = False
    is_empty: bool = False

    def paths(self) -> list[str]:
        names = self.names or ["*"]
        return [f"{root.rstrip('/')}/{self.depth}{name}" for root in self.roots for name in names]


def find(call: Call) -> None:
    words = list(itertools.dropwhile(("-H", "-L", "-P", "-E").__contains__, call.arguments.words))
    roots = list(itertools.takewhile(lambda word: not word.startswith(("-", "(", "!")), words))
    rest, roots = iter(words[len(roots) :]), roots or ["."]
    depth = "" if ("-maxdepth", "1") in itertools.pairwise(words) else "**/"
    branches = [_Branch(roots, depth=depth)]
    printed: list[str] = []
    for word in rest:
        branch = branches[-1]
        if word in ("-o", "-or", ","):
            branches.append(_Branch(roots, depth=depth))
        elif word in ("-print", "-print0", "-printf"):
            printed += branch.paths()
            branch.has_action = True
        elif not _act(call, word, rest, branch):
            branch.names = _narrowed(word, rest, branch) or branch.names
    if not any(branch.has_action for branch in branches):
        printed = [path for branch in branches for path in branch.paths()]
    call.output = "\n".join(printed) or UNKNOWN


def _act(call: Call, word: str, rest: Iterator[str], branch: _Branch) -> bool:
    if word == "-delete":
        call.each(Kind.DELETES if branch.is_empty else Kind.DELETES_TREE, _doomed(branch))
    elif word in _RUNNERS:
        command = list(itertools.takewhile(lambda part: part not in (";", "+"), rest))
        for path in branch.paths():
            scope = call.scope.inside(posixpath.dirname(path)) if "dir" in word else None
            call.run([part.replace("{}", call.path(path)) for part in command], scope)
    elif word.startswith(("-fprint", "-fls")):
        call.does(Kind.REPLACES, next(rest, ""))
    else:
        return False
    branch.has_action = True
    return True


def _doomed(branch: _Branch) -> list[str]:
    """Nothing is lost with an empty file, though it is a change."""
    return [f"{root}/{UNKNOWN}" for root in branch.roots] if branch.is_empty else branch.paths()


def _narrowed(word: str, rest: Iterator[str], branch: _Branch) -> list[str]:
    """The names that a test or a group of tests allows, or none if it allows any."""
    if word in ("!", "-not"):
        _narrowed(next(rest, ""), rest, _Branch([]))
    elif word in _NAME_TESTS:
        return [next(rest, "*")]
    elif word in _PATH_TESTS:
        return [re.sub(r"^(\*|\.)/", "", next(rest, "*"))]
    elif word in ("-regex", "-iregex"):
        return _globs_for(next(rest, ""))
    elif word == "-empty":
        branch.is_empty = True
    elif word == "(":
        sides: list[list[str]] = [[]]
        for inner in itertools.takewhile(")".__ne__, rest):
            if inner in ("-o", "-or"):
                sides.append([])
            else:
                sides[-1] = _narrowed(inner, rest, _Branch([])) or sides[-1]
        return [name for side in sides for name in side] if all(sides) else []
    return []


def fd(call: Call) -> None:
    arguments = call.arguments
    end = next((o.end for o in arguments.options if o.name in _FD_RUNNERS), None)
    own = [arguments.words[at] for at in arguments.positions if end is None or at < end]
    pattern, *roots = own or [""]
    name = pattern if arguments.has("-g", "--glob") else _glob_for(pattern)
    endings = [f".{ending}" for ending in arguments.values("-e", "--extension")] or [""]
    found = [f"{root}/**/{name}{ending}" for root in roots or ["."] for ending in endings]
    call.output = "\n".join(found)
    if end is not None:
        _run_on(call, [word for word in arguments.words[end:] if word != ";"], found, _PLACEHOLDER)


def _glob_for(expression: str) -> str:
    """An anchored plain word is a name. Anything else may be a part of one."""
    plain = expression.replace("\\.", ".").strip("^$")
    if not re.fullmatch(r"[\w.-]{2,}", plain):
        return "*"
    if re.fullmatch(r"\.?\w+", plain) and plain.startswith(("__", "node_")):
        return plain
    return "*" * (not expression.startswith("^")) + plain + "*" * (not expression.endswith("$"))


def _globs_for(expression: str) -> list[str]:
    """For a choice of plain words, such as `(__pycache__|\\.pyc$)`."""
    bare = re.sub(r"\\(?=[(|)])", "", expression).removeprefix(".*").lstrip("/")
    return [_glob_for(choice.removeprefix(".*")) for choice in re.sub("[()]", "", bare).split("|")]


def grep(call: Call) -> None:
    arguments = call.arguments
    has_pattern = not arguments.has("-e", "--regexp", "-f", "--file", "--files")
    paths = call.operands[has_pattern:]
    call.each(Kind.READS, paths)
    if arguments.has("-l", "-L", "--files", "--files-with-matches", "--files-without-match"):
        globs = arguments.values("--include", "-g", "--glob")
        names = [name for name in globs if not name.startswith("!")] or ["*"]
        call.output = "\n".join(
            f"{path}/**/{name}" if call.trace.is_folder(call.path(path)) else path
            for path in paths or ["."]
            for name in names
        )
    elif not paths and not arguments.has("-o", "-c", "-r", "-R"):
        is_filtered = call.stdin.endswith("/**/*") and has_pattern and not arguments.has("-v")
        names = _globs_for("".join(call.operands[:1])) if is_filtered else ["*"]
        call.output = (
            "\n".join(call.stdin[:-1] + name for name in names) if is_filtered else call.stdin
        )


def xargs(call: Call) -> None:
    arguments = call.arguments.before(0)
    marker = arguments.value("-I", "-J", "--replace") or "{}" * arguments.has("-i", "--replace")
    text = call.read(arguments.value("-a", "--arg-file") or "-")
    items = text.splitlines() if marker or arguments.has("-0", "-d") else text.split()
    call.stdin = UNKNOWN
    pattern = re.compile(re.escape(marker)) if marker else None
    _run_on(call, call.arguments.rest(0) or ["echo"], items, pattern)


def parallel(call: Call) -> None:
    words = call.arguments.rest(0)
    command = list(itertools.takewhile(":::".__ne__, words))
    for item in _bounded(words[len(command) + 1 :] or call.stdin.splitlines()):
        text, times = _PLACEHOLDER.subn(item.replace("\\", r"\\"), " ".join(command))
        call.run_text(text if times else f"{text} {item}")


def _bounded(items: list[str]) -> list[str]:
    return items if 0 < len(items) <= MAX_ITEMS else [*items[:MAX_ITEMS], UNKNOWN]


def _run_on(call: Call, command: list[str], items: list[str], mark: re.Pattern[str] | None) -> None:
    if not (mark and any(map(mark.search, command))):
        call.output = call.run([*command, *_bounded(items)])
        return
    for item in _bounded(items):
        call.output = call.run([item.join(mark.split(word)) for word in command])
