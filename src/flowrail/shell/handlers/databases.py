"""Database clients, judged by the statements that they are given."""

import re

from flowrail.shell.call import Call
from flowrail.shell.effects import UNKNOWN, Kind, is_known

_INERT = re.compile(
    r"(?<![^\n])[ \t]*#[^\n]*+|'(?:[^']|'')*+'|\"[^\"]*+\"|`[^`]*+`|--[^\n]*+|/\*.*?(?:\*/|\Z)",
    re.DOTALL,
)
_CLIENT_COMMAND = re.compile(r"(?m)^[ \t]*[.\\]([\w!]+)\+?[ \t]*(.*)")
_END = re.compile(r"(?m);|^\s*go\s*$|\b(?:then|loop|is not null)\s+(?=drop|truncate|delete)")
_CHANGES = re.compile(r"\b(insert\s+into|update\s+\S+\s+set|delete\s+from|merge\s+into)\b")
_READS = re.compile(
    r"\(*\s*(select|with|show|explain|describe|desc|values|table|use|set|begin|start|commit"
    r"|rollback|end|go|from|summarize|pragma(?!.*=)|copy\b.*\bto\s+stdout|create\s+temp\w*)\b"
)
_DESTROYS = re.compile(
    r"drop\s+(database|schema|table|keyspace|owned|user|role|tablespace)\b|truncate\b"
    r"|alter\s+table\b.*\bdrop\s+(?!constraint|default|not\b|index|key|foreign|primary|check)"
)
_EVERY_ROW = re.compile(r"(delete\s+from|update)\b(?!.*\bwhere\b(?!\s*(1\s*=\s*1|true|1)\s*$))")

_MONGO_DESTROYS = re.compile(
    r"\.(dropDatabase|drop)\s*\(|\.(deleteMany|remove)\(\s*(\{\s*\})?\s*\)"
)
_MONGO_CHANGES = re.compile(r"\.(insert|update|delete|remove|replace|create|drop|bulk|findOneAnd)")

_STATEMENT_OPTIONS = ("-c", "--command", "-e", "--execute", "-q", "-Q", "--query")


def run_sql(call: Call, text: str, file: str | None = None) -> None:
    """On a server, or on a database that is a file."""
    for name, rest in _CLIENT_COMMAND.findall(text):
        _client_command(call, name, rest.strip().strip("'\""), file)
    code = _INERT.sub(_blank, _CLIENT_COMMAND.sub(";", text)).lower()
    # What a procedural block executes is in its strings.
    code += "".join(
        f";{run}" for run in re.findall(r"\bexecute\s+(?:format\()?'([^']*)", text.lower())
    )
    for statement in filter(None, (" ".join(part.split()) for part in _END.split(code))):
        if _READS.match(statement) and not _CHANGES.search(statement):
            continue
        if _DESTROYS.match(statement) or _EVERY_ROW.match(re.sub(r"\([^()]*\)", "x", statement)):
            call.each(Kind.DESTROYS_DATA, [UNKNOWN if file is None else file])
        if file is None or not is_known(statement[0]):
            call.does(Kind.UNKNOWN)
        else:
            call.does(Kind.WRITES, file)
    for target in re.findall(r"(?i)\b(?:vacuum\s+into|outfile|to)\s+'([^']+\.\w+)'", text):
        call.does(Kind.WRITES, target)


def _blank(inert: re.Match[str]) -> str:
    return " " if inert[0].lstrip().startswith(("--", "/*", "#")) else "x"


def _client_command(call: Call, name: str, rest: str, file: str | None) -> None:
    if name in ("output", "once", "backup", "save", "clone", "o") and rest != "stdout":
        call.does(Kind.WRITES, rest)
    elif name in ("import", "restore") and file is not None:
        call.does(Kind.WRITES, file)
    elif name in ("read", "i"):
        with call.trace.deeper():
            run_sql(call, call.read(rest), file)
    elif name in ("shell", "system", "!"):
        call.run_text(rest)
    elif name == "copy" and re.search(r"(?i)\bfrom\s+('|stdin)", rest):
        call.does(Kind.UNKNOWN)


def sql_client(call: Call) -> None:
    arguments = call.arguments
    if arguments.has("-l", "--list"):
        return
    texts = arguments.values(*_STATEMENT_OPTIONS)
    files = arguments.values("-f", "--file", "-i")
    call.each(Kind.READS, files)
    texts += map(call.read, files)
    for text in texts or [call.stdin]:
        run_sql(call, text)


def sql_operand(call: Call) -> None:
    run_sql(call, "".join(call.operands[-1:]))


def redis(call: Call) -> None:
    if re.search(r"(?im)^\s*flush(all|db)\b", call.stdin):
        call.does(Kind.DESTROYS_DATA, UNKNOWN)
    call.does(Kind.UNKNOWN)


def sqlite(call: Call) -> None:
    file, *texts = call.operands or [""]
    texts += call.arguments.values("-c", "-s")
    if not call.arguments.has("-readonly", "--readonly") and "mode=ro" not in file:
        for text in call.arguments.values("-cmd") + (texts or [call.stdin]):
            run_sql(call, text, database_file(file))


def database_file(name: str) -> str:
    """Empty for a database in memory."""
    return "" if ":memory:" in name else name.removeprefix("file:").partition("?")[0]


def mongo(call: Call) -> None:
    files = [call.read(word) for word in call.operands if word.endswith(".js")]
    code = "\n".join(call.arguments.values("--eval") + files) or call.stdin
    if _MONGO_DESTROYS.search(code):
        call.does(Kind.DESTROYS_DATA, UNKNOWN)
    if code == UNKNOWN or _MONGO_CHANGES.search(code):
        call.does(Kind.UNKNOWN)
