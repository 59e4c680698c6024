"""Python, JavaScript, Ruby, PHP and Perl: the calls in them that change files or run commands.

A call that is not known to do either is taken to be harmless. The working tree is compared
afterwards, which catches the rest.
"""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from flowrail.shell.call import Call
from flowrail.shell.code.perl import follow_perl
from flowrail.shell.code.reader import Reader
from flowrail.shell.effects import CHANGING, Kind, UnreadableError, is_known

MAX_CHARACTERS = 300_000
MAX_IMPORTS = 12

_IMPORTS = {
    "python": re.compile(r"(?m)^\s*(?:from\s+([\w.]+)\s+import\s+\(?\s*(\w*)|import\s+([\w.]+))"),
    "javascript": re.compile(
        r"""(?:\bfrom\s*|\b(?:require|import)\s*\(?\s*)['"](\.[^'"\n]*)['"]"""
    ),
    "ruby": re.compile(r"""\brequire_relative\s*\(?['"]([^'"\n]+)['"]"""),
}
_ENDINGS = {
    "python": (".py", "/__init__.py"),
    "javascript": ("", ".ts", ".js", "/index.ts", "/index.js"),
    "ruby": (".rb",),
}


def follow_code(call: Call, language: str, code: str, argv: Sequence[str]) -> None:
    if len(code) > MAX_CHARACTERS:
        raise UnreadableError(f"its code has over {MAX_CHARACTERS:,} characters")
    if language == "perl":
        follow_perl(call, code)
        return
    Reader(replace(call), language, argv).follow(code)
    if call.scope.scripted and argv[0] != "-" and _imports_may_write(call, language, argv[0]):
        call.does(Kind.UNKNOWN)


def _imports_may_write(call: Call, language: str, script: str) -> bool:
    """A script may only hand over to the project's modules. Which parts of those run is unknown."""
    files, effects = [call.path(script)], call.trace.effects
    start, contents = len(effects), dict(call.trace.contents)
    for file in files:
        files += [path for path in _imported(call, language, file) if path not in files]
        if len(files) > MAX_IMPORTS:
            return True
    for file in files[1:]:
        Reader(replace(call), language, [file]).follow(call.read(file))
    kinds = {effect.kind for effect in effects[start:]}
    del effects[start:]
    call.trace.contents = contents
    return bool(kinds & {*CHANGING, Kind.CHANGES_REPOSITORY, Kind.UNKNOWN})


def _imported(call: Call, language: str, file: str) -> list[str]:
    folder, stems = posixpath.dirname(file), []
    for found in _IMPORTS[language].finditer(call.read(file)) if language in _IMPORTS else ():
        if language != "python":
            stems += [f"{folder}/{found[1]}", f"{folder}/{found[1].removesuffix('.js')}"]
            continue
        module = (found[1] or found[3]).strip(".").replace(".", "/")
        roots = dict.fromkeys([folder, posixpath.dirname(folder), ".", "src"])
        stems += [f"{root}/{module}{end}" for root in roots for end in ("", f"/{found[2]}")]
    paths = (call.path(stem + ending) for stem in stems[:400] for ending in _ENDINGS[language])
    return [path for path in dict.fromkeys(paths) if is_known(call.read(path))]
