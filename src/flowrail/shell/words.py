"""The shell's expansions, as far as they can be told without running anything."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from flowrail.shell.effects import UNKNOWN, UnreadableError, is_known
from flowrail.shell.scope import Scope
from flowrail.shell.syntax import MAX_CHARACTERS, Node

MAX_BRACE_EXPANSIONS = 1000

_BREAK = "\0"
_FIRST_PLACEHOLDER = 0xF0000
_BRACES = re.compile(r"\{[^{}]*(?:,|\.\.)")
_LONG_RANGE = re.compile(r"\{(\d+)\.\.(\d{3,})(?:\.\.\d+)?\}")
_ESCAPE = re.compile(r"\\\n|\\(.)", re.DOTALL)
_QUOTED_ESCAPE = re.compile(r'\\\n|\\([$`"\\])')
_HEREDOC_ESCAPE = re.compile(r"\\\n|\\([$`\\])")
_C_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\n"}


def unescaped(text: str) -> str:
    """Escapes as in `$'...'` and printf. A NUL only ever separates items, as a newline does."""
    return re.sub(
        r"\\(?:x([0-9a-fA-F]{2})|(.))",
        lambda found: chr(int(found[1], 16)) if found[1] else _C_ESCAPES.get(found[2], found[2]),
        text,
    ).replace("\0", "\n")


class Expander:
    def __init__(self, scope: Scope, substitute: Callable[[Node, Scope], str]) -> None:
        self._scope, self._substitute = scope, substitute

    def fields(self, words: list[Node]) -> list[str]:
        return [field for word in words for field in self._fields(word["Parts"])]

    def text(self, word: Node | None) -> str:
        """For a place where the shell does not split, such as an assignment."""
        parts = word.get("Parts", []) if word else []
        return _joined([self._part(part, _ESCAPE) for part in parts]).replace(_BREAK, " ")

    def heredoc(self, redirect: Node) -> str:
        parts = redirect.get("Hdoc", {}).get("Parts", [])
        if any(p["Type"] != "Lit" or "\\" in p["Value"] for p in redirect["Word"]["Parts"]):
            body = "".join(part.get("Value", "") for part in parts)
        else:
            body = _joined([self._part(part, _HEREDOC_ESCAPE) for part in parts])
        body = body.replace(_BREAK, " ")
        return re.sub(r"(?m)^\t+", "", body) if redirect["Op"] == "<<-" else body

    def search(self, node: Any) -> None:
        """Follow the substitutions in a construct whose own value does not matter."""
        if isinstance(node, dict) and node.get("Type") in ("CmdSubst", "ProcSubst"):
            self._substitute(node, self._scope)
        elif isinstance(node, dict | list):
            for child in node.values() if isinstance(node, dict) else node:
                self.search(child)

    def _fields(self, parts: list[Node]) -> Iterator[str]:
        values = [self._unquoted(part) for part in parts]
        is_quoted = any(part["Type"].endswith("Quoted") for part in parts)
        for word in _expand_braces(parts, values):
            if word or is_quoted:
                yield from filter(None, word.split(_BREAK)) if _BREAK in word else [word]

    def _unquoted(self, part: Node) -> str:
        value = self._part(part, _ESCAPE)
        return re.sub(r"\s+", _BREAK, value) if part["Type"] in ("ParamExp", "CmdSubst") else value

    def _part(self, part: Node, escapes: re.Pattern[str]) -> str:
        value: str = part.get("Value", "")
        match part["Type"]:
            case "Lit":
                return escapes.sub(r"\1", value) if "\\" in value else value
            case "SglQuoted":
                return unescaped(value) if part.get("Dollar") else value
            case "DblQuoted":
                return _joined([self._part(p, _QUOTED_ESCAPE) for p in part.get("Parts", [])])
            case "ParamExp":
                return self._parameter(part)
            case "CmdSubst" | "ProcSubst":
                return self._substitute(part, self._scope)
            case "ExtGlob":
                return "*"
        self.search(part)
        return UNKNOWN

    def _parameter(self, part: Node) -> str:
        values = self._scope.get(part.get("Param", {}).get("Value", ""))
        index = self.text(part["Index"]) if "Parts" in part.get("Index", {}) else None
        if values and index and index not in "@*":
            values = values[int(index) :][:1] if index.isdigit() else None
        elif values and "Index" not in part and part["Param"]["Value"] not in ("@", "*"):
            values = values[:1]
        operator, operand = (
            part.get("Exp", {}).get("Op"),
            self.text(part.get("Exp", {}).get("Word")),
        )
        if operator in (":-", "-", ":=", "=") and not any(values or ()):
            return operand or (UNKNOWN if values is None else "")
        old, new = (self.text(part.get("Repl", {}).get(key)) for key in ("Orig", "With"))
        self.search([part.get("Slice"), None if index else part.get("Index")])
        if values is None or part.keys() & {"Excl", "Length", "Slice", "Flags", "Modifiers"}:
            return UNKNOWN
        if operator in ("#", "##", "%", "%%"):
            values = tuple(_trimmed(value, operator, operand) for value in values)
        elif operator not in (None, ":-", "-", ":=", "=", ":?", "?"):
            return UNKNOWN
        if old:
            if len(new) * sum(value.count(old) for value in values) > MAX_CHARACTERS:
                return UNKNOWN
            values = tuple(
                v.replace(old, new, -1 if part["Repl"].get("All") else 1) for v in values
            )
        return _BREAK.join(values) if values else _BREAK * (not part.get("Exp"))


def _joined(pieces: list[str]) -> str:
    if sum(map(len, pieces)) > 2 * MAX_CHARACTERS:
        raise UnreadableError("one of its words grows too long")
    return "".join(pieces)


def _expand_braces(parts: list[Node], values: list[str]) -> list[str]:
    """Only braces outside quotes and expansions count, so the rest is held by placeholders."""
    if not any("{" in part["Value"] for part in parts if part["Type"] == "Lit"):
        return [_joined(values)]
    held = dict(enumerate(values, _FIRST_PLACEHOLDER))
    template = "".join(
        part["Value"] if part["Type"] == "Lit" else chr(code)
        for code, part in zip(held, parts, strict=True)
    )
    if not _BRACES.search(template):
        return [_joined(values)]
    import bracex

    try:
        words = bracex.expand(_LONG_RANGE.sub(r"{\1,\2}", template), limit=MAX_BRACE_EXPANSIONS)
    except bracex.ExpansionLimitException:
        raise UnreadableError(f"its braces give over {MAX_BRACE_EXPANSIONS} words") from None
    return [word.translate(held) for word in words]


def _trimmed(value: str, operator: str, pattern: str) -> str:
    if len(value) > 1000 or not is_known(pattern):
        return UNKNOWN
    lengths = range(len(value) + 1)
    for length in reversed(lengths) if len(operator) == 2 else lengths:
        cut = length if operator[0] == "#" else len(value) - length
        removed, kept = (value[:cut], value[cut:])[:: 1 if operator[0] == "#" else -1]
        if fnmatchcase(removed, pattern):
            return kept
    return value
