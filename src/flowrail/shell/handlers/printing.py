"""Programs whose output can be told, and may become a path or a script."""

import base64
import posixpath
import re
from contextlib import suppress

from flowrail.shell.call import Call
from flowrail.shell.effects import UNKNOWN, Kind, is_known
from flowrail.shell.scope import temporary_folder
from flowrail.shell.syntax import MAX_CHARACTERS
from flowrail.shell.words import unescaped

_CONVERSION = re.compile(r"%[-+ #\d.]{0,9}[a-zA-Z]")


def echo(call: Call) -> None:
    words = list(call.arguments.words)
    flags = words.pop(0) if words and re.fullmatch("-[neE]+", words[0]) else ""
    call.output = unescaped(" ".join(words)) if "e" in flags else " ".join(words)


def printf(call: Call) -> None:
    template, *values = call.arguments.words or [""]
    texts = _CONVERSION.split(unescaped(template))
    if len(template) * len(values) > MAX_CHARACTERS:
        return
    step = max(len(texts) - 1, 1)
    rounds = [values[at : at + step] + [""] * step for at in range(0, len(values) or 1, step)]
    call.output = "".join(
        texts[0] + "".join(map(str.__add__, filled, texts[1:])) for filled in rounds
    )


def cat(call: Call) -> None:
    call.each(Kind.READS, call.operands)
    if len(call.operands) < 5:
        call.output = "\n".join(map(call.read, call.operands)) if call.operands else call.stdin


def tee(call: Call) -> None:
    appends = call.arguments.has("-a", "--append")
    call.each(Kind.WRITES if appends else Kind.REPLACES, call.operands)
    for word in call.operands:
        call.stores(word, f"{UNKNOWN}\n{call.stdin}" if appends else call.stdin)
    call.output = call.stdin


def ls(call: Call) -> None:
    as_named = call.arguments.has("-d")
    call.output = "\n".join(
        f"{word}/*" if call.trace.is_folder(call.path(word)) and not as_named else word
        for word in call.operands or ["."]
    )


def mktemp(call: Call) -> None:
    template = "".join(call.operands[:1])
    folder = call.arguments.value("-p") or "".join(call.arguments.values("--tmpdir"))
    if not folder and (not template or call.arguments.has("-t", "--tmpdir")):
        folder = temporary_folder()
    call.output = posixpath.join(folder, template or f"tmp.{len(call.trace.contents)}")
    call.does(Kind.WRITES, call.output)


def dirname(call: Call) -> None:
    word = "".join(call.operands[:1]).rstrip("/")
    call.output = posixpath.dirname(word) or ("." if is_known(word) else UNKNOWN)


def basename(call: Call) -> None:
    word, suffix, *_ = [*call.operands, "", ""]
    call.output = posixpath.basename(word.rstrip("/")).removesuffix(suffix)


def realpath(call: Call) -> None:
    call.output = "\n".join(map(call.path, call.operands or ["."]))


def base64_decode(call: Call) -> None:
    if is_known(call.stdin) and not call.operands:
        with suppress(ValueError):
            call.output = base64.b64decode(call.stdin).decode().replace("\0", "")
