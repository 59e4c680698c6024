"""PowerShell, respelled so that its commands can be read as the shell's.

This finds cmdlets, programs, pipes and redirections. An expression that calls a method comes out
as an unknown program.
"""

import re
import shlex

from flowrail.shell.call import Call
from flowrail.shell.effects import UNKNOWN, Kind, UnreadableError

_PIECE = re.compile(
    r"""
    (?P<comment>(?<!\S)\#[^\n]*|<\#.*?\#>)
    | @(?P<quote>['"])\r?\n(?P<block>.*?)\n(?P=quote)@
    | '(?P<single>(?:[^']|'')*+)'
    | (?P<double>"(?:[^"`]|`.)*+")
    | (?<=\w[ ])\((?P<argument>[^(){}'"]*+(?:(?:'[^']*+'|"[^"]*+")[^(){}'"]*+)*+)\)(?![ ]*[{.])
    | (?P<bracket>[$@]?[{}()])
    | (?P<bare>(?:`.|[^\s'"{}()`])+?(?=[$@][({]|[\s'"{}()]|$))
    """,
    re.VERBOSE | re.DOTALL,
)
_ASSIGNMENT = re.compile(r"(?m)(^|;)[ \t]*\$(\w+)[ \t]*=[ \t]*(?=(['\"\d$])?)")
_KEYWORD = re.compile(
    r"(?im)(^|;)[ \t]*(?:if|elseif|else|foreach|for|while|do|try|catch|finally|&) "
)
_EXPRESSION = re.compile(
    r"(?m)(^|;)[ \t]*(?:\$[\w.]+|\.\w+)(?:[ \t]+(?:-\w+|in)\b[^;|\n]*|[ \t]*(?=$|[|;]))"
)
_ALIASES = {"rm": "remove-item", "del": "remove-item", "rd": "remove-item", "rmdir": "remove-item"}


def run(call: Call, text: str) -> str:
    respelled = _PIECE.sub(_respell, text.replace("\r\n", "\n")).replace("\0", "\n")
    respelled = _KEYWORD.sub(r"\1", _ASSIGNMENT.sub(_assignment, respelled))
    respelled = re.sub(r"\n\s*\||\|\s*\n(?=\s*$)", "\n: |", _EXPRESSION.sub(r"\1:", respelled))
    try:
        return call.shell.script(respelled, call.scope, UNKNOWN)
    except UnreadableError:
        call.does(Kind.UNKNOWN)
    for line in respelled.split("\n"):
        with call.trace.within_file(call.command, is_check=False):
            call.shell.script(line, call.scope, UNKNOWN)
    return UNKNOWN


def _assignment(found: re.Match[str]) -> str:
    """What is assigned is either a value or a command's output."""
    return f"{found[1]}{found[2]}=" + ("" if found[3] else f"{UNKNOWN};")


def _respell(piece: re.Match[str]) -> str:
    if piece["comment"]:
        return ""
    if piece["argument"]:
        return f'"$({_PIECE.sub(_respell, piece["argument"])})"'
    if piece["bracket"]:
        return " \0"
    if (literal := piece["block"] or piece["single"]) is not None:
        return "''" + shlex.quote(literal.replace("''", "'").replace("\\", "/"))
    word = re.sub(r"(?i)\$env:", "$", piece[0].replace("\\", "/").replace("`", "\\"))
    if piece["double"]:
        return word
    word = re.sub(r"(?i)\$null\b", "/dev/null", word).replace(",", " ")
    is_name = re.fullmatch(r"-[A-Z][a-z]\w*|[A-Z][a-zA-Z]+-[A-Z]\w+;?", word)
    starts_command = re.search(
        r"(^|[;|\n{(])\s*$", piece.string[max(piece.start() - 20, 0) : piece.start()]
    )
    word = _ALIASES.get(word.lower(), word) if starts_command else word
    return word.lower() if is_name else word
