"""Shells and interpreters: the code that they are given inline, on stdin or in a file."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from flowrail.shell import powershell
from flowrail.shell.arguments import Arguments
from flowrail.shell.call import Call
from flowrail.shell.effects import DOWNLOADED, UNKNOWN, Kind, is_known
from flowrail.shell.handlers.tasks import is_check

_SHELL_SETUP = re.compile(
    r"(activate|nvm\.sh|\.cargo/env|\.(ba|z)shrc|profile|\.env[\w.]*|sdkman-init\.sh)$"
)
_SHEBANG = re.compile(r"#!\s*(?:\S*/env\s+(?:-S\s+)?)?(\S+)")
_BY_SUFFIX = {".py": "python", ".js": "node", ".rb": "ruby", ".php": "php", ".pl": "perl"}


def is_shell_setup(file: str) -> bool:
    """Files that are sourced for their variables."""
    return bool(_SHELL_SETUP.search(file))


def sh(call: Call) -> None:
    own, rest = call.arguments.before(0), call.arguments.rest(0)
    if own.has("-n"):
        return
    if own.has("-c"):
        call.does(Kind.DELEGATES)
        text, name, *arguments = rest + ["sh"] * (2 - len(rest))
        call.output = call.run_script(text, arguments, call.scope.set("0", name))
    elif own.has("-s") or rest[:1] in ([], ["-"]):
        call.does(Kind.DELEGATES)
        call.output = call.run_script(call.stdin, rest)
    else:
        _run_file(call, "sh", rest)


def shell_words(call: Call) -> None:
    """Programs such as `watch` join their words and give them to a shell."""
    call.run_text(" ".join(call.arguments.rest(0)))


def after_dashes(call: Call) -> None:
    """A wrapper with many options of its own, which `--` ends."""
    words = list(call.arguments.words)
    call.output = call.run(
        words[words.index("--") + 1 :] if "--" in words else call.arguments.rest(0)
    )


def ruby_code(call: Call) -> None:
    _inline(call, "ruby", "\n".join(call.operands), [])


def powershell_host(call: Call) -> None:
    words = list(call.arguments.words)
    at = next((n for n, w in enumerate(words) if w.lower() in ("-c", "-command", "/c")), None)
    text = call.stdin if at is None else " ".join(words[at + 1 :])
    if call.can_read(text):
        powershell.run(call, text)


def python(call: Call) -> None:
    own = call.arguments.before(0)
    first = next((option for option in own.options if option.name in ("-c", "-m")), None)
    if not first:
        _interpret(call, "python", own, [])
        return
    value, rest = first.value or "", list(own.words[first.end :])
    if first.name == "-c":
        _inline(call, "python", value, rest)
    elif not call.shell.table.find(value.lower()) and (file := _module_file(call, value)):
        _run_file(call, "python", [file, *rest])
    else:
        call.output = call.run([value, *rest])


def node(call: Call) -> None:
    own = call.arguments.before(0)
    if own.has("--test"):
        call.does(Kind.RUNS_CODE)
    elif not own.has("-c", "--check"):
        _interpret(call, "javascript", own, own.values("-e", "--eval", "-p", "--print"))


def ruby(call: Call) -> None:
    _line_editor(call, "ruby", "-e")


def perl(call: Call) -> None:
    _line_editor(call, "perl", "-e", "-E")


def php(call: Call) -> None:
    own = call.arguments.before(0)
    if own.has("--") and not own.has("-r"):
        _inline(call, "php", call.stdin, call.arguments.rest(0))
    elif not own.has("-l", "-m", "-i", "--ini"):
        _interpret(call, "php", own, own.values("-r"))


def run_executable(call: Call) -> None:
    """A file of the project's, by its first line."""
    file = call.command.words[0]
    text = call.read(file)
    found = _SHEBANG.match(text)
    if found or is_known(text):
        default = _BY_SUFFIX.get(posixpath.splitext(file)[1], "sh")
        call.output = call.run([found[1] if found else default, *call.command.words])
    else:
        _unread_file(call, file, text)


def _line_editor(call: Call, language: str, *inline: str) -> None:
    """Perl and Ruby, whose `-i` and some other switches take the rest of their word."""
    words = [re.sub(r"^(-[a-zA-Z\d]*?[iIMmFr])\S+", _switch, word) for word in call.arguments.words]
    call.arguments = Arguments.parse(words, inline)
    own = call.arguments.before(0)
    if own.has("-i"):
        call.each(Kind.WRITES, call.operands[not own.has(*inline) :])
    elif own.has("-n", "-p"):
        call.each(Kind.READS, call.operands)
    if not own.has("-c"):
        _interpret(call, language, own, own.values(*inline))


def _switch(found: re.Match[str]) -> str:
    return found[0] if re.match(r"-[a-z\d]*?[eE]", found[1]) else found[1]


def _interpret(call: Call, language: str, own: Arguments, inline: list[str]) -> None:
    rest = call.arguments.rest(0)
    if inline:
        _inline(call, language, "\n".join(inline), rest)
    elif rest[:1] not in ([], ["-"]):
        _run_file(call, language, rest)
    elif not own.has("-V", "-v", "-h"):
        _inline(call, language, call.stdin, rest[1:])


def _inline(call: Call, language: str, code: str, arguments: Sequence[str]) -> None:
    from flowrail.shell.code import follow_code

    call.does(Kind.INLINES_CODE)
    call.does(Kind.RUNS_CODE)
    if call.can_read(code):
        follow_code(call, language, code, ["-", *arguments])


def _run_file(call: Call, language: str, words: list[str]) -> None:
    from flowrail.shell.code import follow_code

    file, *arguments = words
    name = posixpath.basename(file)
    if call.shell.table.find(f"./{name.lower()}"):
        call.output = call.run([f"./{name}", *arguments])
        return
    if "node_modules/" in file and call.shell.table.find(tool := posixpath.splitext(name)[0]):
        call.output = call.run([tool, *arguments])
        return
    text = call.read(file)
    if text.strip() in (UNKNOWN, DOWNLOADED):
        _unread_file(call, file, text)
        return
    call.does(Kind.RUNS_SCRIPT, file)
    call.does(Kind.RUNS_CODE)
    # What this same command has just written was typed by the agent.
    is_typed = call.path(file) in call.trace.contents or file == "/dev/stdin"
    scope = replace(call.scope, scripted=call.scope.scripted or not is_typed)
    with nullcontext() if is_typed else call.trace.within_file(call.command, is_check(name)):
        if language == "sh":
            call.run_script(text, arguments, scope.set("0", file).set("BASH_SOURCE", file))
        elif call.can_read(text):
            command = replace(call.command, scripted=scope.scripted)
            follow_code(replace(call, scope=scope, command=command), language, text, words)


def _unread_file(call: Call, file: str, text: str) -> None:
    call.does(Kind.RUNS_SCRIPT, file)
    if DOWNLOADED in text:
        call.does(Kind.RUNS_DOWNLOAD)
    is_harmless = call.command.words[-1] in ("--help", "--version")
    call.does(Kind.RUNS_CODE if is_harmless else Kind.UNKNOWN)


def _module_file(call: Call, module: str) -> str | None:
    stem = module.replace(".", "/")
    paths = (f"{top}/{stem}{end}" for top in (".", "src") for end in (".py", "/__main__.py"))
    return next((path for path in paths if is_known(call.read(path))), None)
