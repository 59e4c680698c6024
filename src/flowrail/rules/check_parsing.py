"""From a rule's `checks` and `examples` to checks that are known to compile."""

import math
import re
import shlex
from collections.abc import Sequence
from typing import Any

from flowrail.errors import FlowError
from flowrail.events import Action
from flowrail.globs import Glob, compile_pattern, plain_globs
from flowrail.rules.check import Check, Example, Subject
from flowrail.rules.grammars import GRAMMARS, grammar_of, grammars_named
from flowrail.rules.header import CHECK_KEYS, split_list
from flowrail.text import did_you_mean

# The regex library unrolls counted repeats as it compiles, where no time-out applies.
MAX_REPEATS = 100_000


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
    if subject in (Subject.COMMAND, Subject.PATH) and "files" in fields:
        raise FlowError(f"`files` has no effect beside `{subject}`.")
    if subject is not Subject.PATTERN and "language" in fields:
        raise FlowError(f"`language` has no effect beside `{subject}`.")
    files = _paths(fields, "path" if subject is Subject.PATH else "files") or patterns
    expression = ", ".join(files) if subject is Subject.PATH else _text(fields, subject)
    globs = _globs(files)
    if subject is Subject.REGEX:
        _verify_regex(expression)
    elif subject is Subject.COMMAND:
        _verify_command(expression)
    message = " ".join(_text(fields, "message").split()) or fallback_message
    language = _text(fields, "language")
    grammars = _grammars(expression, language, files) if subject is Subject.PATTERN else ()
    return Check(subject, expression, _action(fields), message, globs, grammars)


def parse_examples(fields: object) -> tuple[Example, ...]:
    if not isinstance(fields, dict) or fields.keys() - {"bad", "good"}:
        raise FlowError("`examples` holds two lists, `bad` and `good`.")
    return tuple(Example(text, key == "bad") for key in fields for text in _texts(fields, key))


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


def _verify_regex(expression: str) -> None:
    import regex

    if "\b" in expression:
        raise FlowError(r"In double quotes `\b` is a backspace. Use single quotes.")
    counts = re.findall(r"(\)?)\s*\{(\d+)", expression)
    of_groups = math.prod(max(1, int(number[:9])) for group, number in counts if group)
    of_others = max((int(number[:9]) for group, number in counts if not group), default=1)
    if of_groups * max(1, of_others) > MAX_REPEATS:
        raise FlowError(f"Its counted repeats multiply to over {MAX_REPEATS:,}.")
    try:
        regex.compile(expression)
    except (regex.error, RecursionError) as error:
        raise FlowError(f"The regex is not valid: {error}.") from None


def _verify_command(expression: str) -> None:
    try:
        words = shlex.split(expression)
    except ValueError as error:
        raise FlowError(f"The command is not valid: {error}.") from None
    if not words or re.search(r"[|;&<>]", expression):
        raise FlowError("`command` is one program and its arguments, with no pipe or list.")


def _grammars(pattern: str, language: str, files: Sequence[str]) -> tuple[str, ...]:
    from ast_grep_py import SgRoot

    if language:
        grammars = grammars_named(language)
    else:
        paths = (path for each in files if each[0] != "!" for path in plain_globs(each))
        grammars = tuple(dict.fromkeys(filter(None, map(grammar_of, paths))))
    if not grammars:
        raise FlowError(
            "A `pattern` needs `files` with an ending, such as `**/*.ts`, or a `language`: "
            f"{', '.join(GRAMMARS)}."
        )
    for grammar in grammars:
        try:
            SgRoot("", grammar).root().find(pattern=pattern)
        except RuntimeError as error:
            cause = str(error).strip().rpartition("\n")[2].strip()
            raise FlowError(f"The pattern is not one piece of {grammar}: {cause}") from None
    return grammars
