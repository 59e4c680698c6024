"""From a rule's `checks` and `examples` to checks that are known to compile."""

import re
from collections.abc import Sequence
from typing import Any

from flowrail.command_patterns import stages_of
from flowrail.errors import FlowError
from flowrail.events import Action
from flowrail.expressions import verify_regex
from flowrail.globs import Glob, compile_pattern, plain_globs
from flowrail.rules.check import Check, Example, Subject
from flowrail.rules.grammars import GRAMMARS, grammar_of, grammars_named
from flowrail.rules.header import CHECK_KEYS, as_json, split_list
from flowrail.text import did_you_mean


def parse_check(fields: object, patterns: Sequence[str], fallback_message: str) -> Check:
    """`patterns` are the rule's, which stand in for `files`."""
    if not isinstance(fields, dict):
        raise FlowError("It must be `key: value` lines, such as `- regex: TODO`.")
    for key in sorted(fields.keys() - set(CHECK_KEYS)):
        raise FlowError(f"`{key}` is not a check's key.{did_you_mean(key, CHECK_KEYS)}")
    subjects = [subject for subject in Subject if fields.get(subject)]
    if len(subjects) != 1:
        raise FlowError(f"It needs exactly one of {', '.join(f'`{s}`' for s in Subject)}.")
    subject = subjects[0]
    is_syntax = subject in (Subject.PATTERN, Subject.RULE)
    needless = {"files", "unless"} if subject in (Subject.COMMAND, Subject.PATH) else set()
    for key in sorted(fields.keys() & (set() if is_syntax else {"language", "hint", *needless})):
        raise FlowError(f"`{key}` has no effect beside `{subject}`.")
    files = _paths(fields, "path" if subject is Subject.PATH else "files") or patterns
    expression = ", ".join(files) if subject is Subject.PATH else _expression(fields, subject)
    hint, unless = _text(fields, "hint"), _text(fields, "unless")
    for narrowing in filter(None, [hint, unless]):
        verify_regex(narrowing)
    message = " ".join(_text(fields, "message").split()) or fallback_message
    grammars = _grammars(subject, _text(fields, "language"), files) if is_syntax else ()
    action, globs = _action(fields), _globs(files)
    check = Check(subject, expression, action, message, globs, grammars, hint, unless)
    for grammar in grammars:
        _verify_syntax(check, grammar)
    return check


def parse_examples(fields: object) -> tuple[Example, ...]:
    if not isinstance(fields, dict) or fields.keys() - {"bad", "good"}:
        raise FlowError("`examples` holds two lists, `bad` and `good`.")
    return tuple(Example(text, key == "bad") for key in fields for text in _texts(fields, key))


def _expression(fields: dict[str, Any], subject: Subject) -> str:
    if subject is Subject.RULE:
        return _as_json(fields[subject])
    expression = _text(fields, subject)
    if subject is Subject.REGEX:
        verify_regex(expression)
    elif subject is Subject.COMMAND:
        stages_of(expression)
    return expression


def _as_json(rule: object) -> str:
    if not isinstance(rule, dict):
        raise FlowError("`rule` holds an ast-grep rule, such as `{kind: debugger_statement}`.")
    return as_json(rule, "The `rule`")


def _text(fields: dict[str, Any], key: str) -> str:
    if not isinstance(value := fields.get(key, ""), str):
        raise FlowError(f"`{key}` must be text. Put it in single quotes.")
    return value.strip("\n")


def _texts(fields: dict[str, Any], key: str) -> list[str]:
    value = fields.get(key) or []
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in values):
        raise FlowError(f"`{key}` must be a list of text. Put each item in single quotes.")
    return values


def _paths(fields: dict[str, Any], key: str) -> list[str]:
    return [path for text in _texts(fields, key) for path in split_list(text)]


def _globs(patterns: Sequence[str]) -> tuple[Glob, ...]:
    globs = tuple(glob for pattern in patterns for glob in compile_pattern(pattern))
    if globs and not any(glob.includes for glob in globs):
        raise FlowError("Negations alone match nothing. Put `**` before them.")
    return globs


def _action(fields: dict[str, Any]) -> Action:
    word = _text(fields, "action") or "warn"
    if word.upper() not in Action.__members__:
        raise FlowError(f"`{word}` is not an action. They are warn, ask and deny.")
    return Action[word.upper()]


def _grammars(subject: Subject, language: str, files: Sequence[str]) -> tuple[str, ...]:
    if language:
        grammars = grammars_named(language)
    else:
        paths = (path for each in files if each[0] != "!" for path in plain_globs(each))
        grammars = tuple(dict.fromkeys(filter(None, map(grammar_of, paths))))
    if not grammars:
        raise FlowError(
            f"A `{subject}` needs `files` with an ending, such as `**/*.ts`, or a `language`: "
            f"{', '.join(GRAMMARS)}."
        )
    return grammars


def _verify_syntax(check: Check, grammar: str) -> None:
    from ast_grep_py import SgRoot

    try:
        SgRoot("", grammar).root().find({"rule": check.syntax_rule})
    except Exception as error:  # It raises a bare one for an unknown key.
        cause = str(error).partition("Stack backtrace:")[0].strip().rpartition("\n")[2]
        cause = re.sub(r"^\s*(\d+: )?", "", cause)
        wanted = "one piece of" if check.subject is Subject.PATTERN else "valid for"
        raise FlowError(f"The {check.subject} is not {wanted} {grammar}: {cause}") from None
