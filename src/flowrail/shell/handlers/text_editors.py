"""sed and awk, whose scripts can write files and run commands."""

import re

from flowrail.shell.call import Call
from flowrail.shell.effects import UNKNOWN, Kind, is_known

MAX_SCRIPT = 50_000

_SED_ADDRESS = r"(?:/(?:[^/\\\n]|\\.)*+/[IM]?|[\d$,~+!\s])*+"
_SED_COMMAND = re.compile(
    rf"""[;{{}}\s]*+{_SED_ADDRESS}(?:
        [sy](?P<mark>[^\n\\])(?:(?:\\.|(?!(?P=mark)).)*+(?P=mark)){{2}}(?P<flags>[gpiImMe\d]*)
        | [wW]\s*(?P<file>[^\n]+) | (?P<runs>e)\b[^\n]* | [aicrR\#](?:\\.|[^\n])*+ | [^;\n{{]*
    )""",
    re.VERBOSE | re.DOTALL,
)

_AWK_TEXT = re.compile(r'"((?:[^"\\\n]|\\.)*+)"|(?<![\w)\]] )(?<![\w)\]])/(?:[^/\\\n]|\\.)*+/')
_AWK_OUTPUT = re.compile(
    r'\bprintf?\b[^;{}\n>|]{0,500}+(>>?|\|(?!\|))\s*(?:"(\d+)"|\S)(\s*[^\s;}])?'
)
_AWK_COMMAND = re.compile(r'\bsystem\s*\(\s*(?:"(\d+)")?(\s*[^\s)])?|(?:"(\d+)"\s*)?\|\s*getline')


def _scripts_and_files(call: Call, *inline: str) -> tuple[str, list[str]]:
    arguments = call.arguments
    scripts = arguments.values(*inline) + list(map(call.read, arguments.values("-f", "--file")))
    operands = list(filter(None, call.operands))  # On macOS, `-i` is followed by ''.
    script = "\n".join(scripts or operands[:1])
    return UNKNOWN if len(script) > MAX_SCRIPT else script, operands[not scripts :]


def _pass_listing_on(call: Call) -> None:
    """What is made of a list of files is mostly still a list of those files."""
    if "/**/" in call.stdin:
        call.output = call.stdin


def sed(call: Call) -> None:
    script, files = _scripts_and_files(call, "-e", "--expression")
    in_place = call.arguments.has("-i", "-I", "--in-place")
    _pass_listing_on(call)
    call.each(Kind.WRITES if in_place else Kind.READS, files)
    for command in _SED_COMMAND.finditer(script):
        if command["file"]:
            call.does(Kind.REPLACES, command["file"].strip())
        elif command["runs"] or "e" in (command["flags"] or ""):
            call.does(Kind.UNKNOWN)


def awk(call: Call) -> None:
    script, files = _scripts_and_files(call, "-e", "--source")
    in_place = "inplace" in call.arguments.values("-i", "--include")
    call.each(Kind.WRITES if in_place else Kind.READS, (f for f in files if "=" not in f))
    call.can_read(script)
    _pass_listing_on(call)
    texts: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        texts.append(found[1] or "")
        return f'"{len(texts) - 1}"'

    def value(number: str | None, goes_on: str | None) -> str:
        return UNKNOWN if number is None else texts[int(number)] + UNKNOWN * bool(goes_on)

    code = _AWK_TEXT.sub(set_aside, script)
    for found in _AWK_COMMAND.finditer(code):
        call.run_text(value(found[1] or found[3], found[2]))
    # Inside brackets, `>` compares.
    for _ in range(4):
        code = re.sub(r"\([^()]*\)", "_", code)
    for found in _AWK_OUTPUT.finditer(code):
        target = value(found[2], found[3])
        if found[1] == "|":
            call.stdin = UNKNOWN
            call.run_text(target)
        else:
            call.does(Kind.WRITES, target if is_known(target[:1]) else UNKNOWN)
