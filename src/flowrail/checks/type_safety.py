"""After an edit: the escapes from the type checker that it added."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from flowrail.events import Action, Edit, Verdict
from flowrail.rules.grammars import grammar_of
from flowrail.text import first_few, shorten

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_CHARACTERS = 1_000_000
MAX_LISTED = 10
_CONTEXT = 300


class Finding(NamedTuple):
    what: str
    context: str
    """The code that leads up to it, which tells a new finding from one that only moved."""
    line: int


def _finding(what: str, node: SgNode, within: SgNode | None = None) -> Finding:
    end = node.range().end
    lead = end.index - within.range().start.index if within else 0
    text = within.text()[:lead] if within and lead <= _CONTEXT else node.text()[-_CONTEXT:]
    return Finding(what, " ".join(text.rpartition("\n")[2].split()), end.line)


def _declaration(node: SgNode, annotation: str) -> SgNode | None:
    holder = node.parent()
    return holder.parent() if holder and holder.kind() == annotation else holder


def _script_directives(root: SgNode) -> Iterator[Finding]:
    for node in root.find_all(kind="comment", regex=r"^(//+|/\*+)\s*@ts-(ignore|nocheck)\b"):
        yield _finding("`@ts-nocheck`" if "@ts-nocheck" in node.text() else "`@ts-ignore`", node)


def _typescript_with_jsx(root: SgNode) -> Iterator[Finding]:
    yield from _script_directives(root)
    for node in root.find_all(kind="predefined_type", regex="^any$"):
        yield _finding("`any`", node, _declaration(node, "type_annotation"))
    for node in root.find_all(kind="as_expression"):
        # `const` and `unknown` claim nothing, and `any` is reported above.
        if node.children()[-1].text() not in ("const", "unknown", "any"):
            yield _finding("type assertion", node)
    for node in root.find_all(kind="non_null_expression"):
        yield _finding("non-null assertion", node)


def _typescript(root: SgNode) -> Iterator[Finding]:
    yield from _typescript_with_jsx(root)
    for node in root.find_all(kind="type_assertion"):
        if node.children()[0].text() not in ("<const>", "<unknown>", "<any>"):
            yield _finding("type assertion", node)


def _python(root: SgNode) -> Iterator[Finding]:
    for node in root.find_all(kind="comment", regex=r"#\s*(type|pyright):\s*ignore\s*($|\[|#|-)"):
        yield _finding("`type: ignore`", node)
    foreign = {
        name.text()
        for statement in root.find_all(kind="import_from_statement")
        if not re.match(r"from\s+typing(_extensions)?\s", statement.text())
        for name in statement.find_all(kind="identifier")
    }
    for definition in root.find_all(
        any=[{"kind": "function_definition"}, {"kind": "class_definition"}]
    ):
        if name := definition.field("name"):
            foreign.add(name.text())
    for node in root.find_all(kind="identifier", regex="^(Any|cast)$"):
        parent = node.parent()
        if parent is None or parent.kind() == "dotted_name":
            continue
        used = node
        if parent.kind() == "attribute":
            if not re.fullmatch(r"(t|typing|typing_extensions)\.\w+", parent.text()):
                continue
            used = parent
        elif node.text() in foreign:
            continue
        if node.text() == "Any":
            yield _finding("`Any`", used, _declaration(used, "type"))
        elif (call := used.parent()) and call.kind() == "call":
            yield _finding("`cast`", call)


class Language(NamedTuple):
    hint: re.Pattern[str]
    """Lines without it cannot add a finding, so most edits are never parsed."""
    findings: Callable[[SgNode], Iterator[Finding]]


_TYPESCRIPT_HINT = re.compile(r"\bany\b|\bas\b|@ts-|!|<")
_LANGUAGES = {
    "typescript": Language(_TYPESCRIPT_HINT, _typescript),
    "tsx": Language(_TYPESCRIPT_HINT, _typescript_with_jsx),
    "javascript": Language(re.compile("@ts-"), _script_directives),
    "python": Language(re.compile(r"\bAny\b|\bcast\b|ignore"), _python),
}


def check_type_safety(edit: Edit, label: str) -> Verdict | None:
    grammar = grammar_of(f"file{edit.suffix}")
    language = _LANGUAGES.get(grammar)
    if not language or max(len(edit.before), len(edit.after)) > MAX_CHARACTERS:
        return None
    lines = edit.after.split("\n")
    added = Counter(map(str.strip, lines)) - Counter(map(str.strip, edit.before.split("\n")))
    if not any(map(language.hint.search, added)):
        return None
    findings = list(_scan(edit.after, grammar))
    suspects = [found for found in findings if lines[found.line].strip() in added]
    if not suspects:
        return None
    surplus = Counter(found[:2] for found in findings)
    surplus.subtract(found[:2] for found in _scan(edit.before, grammar))
    new = []
    for found in reversed(suspects):
        if surplus[found[:2]] > 0:
            surplus[found[:2]] -= 1
            new.append((found.line, found.what))
    if not new:
        return None
    listed = [f"{label}:{n + 1} {what}: {shorten(lines[n], 100)}" for n, what in sorted(set(new))]
    advice = "Fix the type at its source, or narrow it with a check. If one has to stay, say why."
    reason = ["this edit added escapes from the type checker.", *first_few(listed, MAX_LISTED)]
    return Verdict("type-safety", Action.WARN, "\n".join([*reason, advice]))


def _scan(code: str, grammar: str) -> Iterator[Finding]:
    from ast_grep_py import SgRoot

    whole_characters = code.encode(errors="replace").decode()
    return _LANGUAGES[grammar].findings(SgRoot(whole_characters, grammar).root())
