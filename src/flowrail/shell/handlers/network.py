"""Programs that download, upload, or run a command on another machine."""

import posixpath
import re
from dataclasses import replace

from flowrail.shell.call import Call
from flowrail.shell.effects import DOWNLOADED, UNKNOWN, Kind
from flowrail.shell.handlers.files import destinations
from flowrail.shell.scope import Scope

REMOTE_HOME = "/(remote)"
"""Outside every project, and not temporary."""

_REMOTE_PATH = re.compile(r"(?:[^/@:]+@)?([^/:]{2,}):")
_SERVICE_MANAGERS = ("systemctl", "service", "pm2", "supervisorctl", "docker", "docker-compose")


def download(call: Call) -> None:
    call.output = DOWNLOADED


def curl(call: Call) -> None:
    files = call.arguments.values("-o", "--output")
    if call.arguments.has("-O", "--remote-name", "--remote-name-all"):
        files += _remote_names(call)
    _save(call, call.arguments.value("--output-dir"), files)


def wget(call: Call) -> None:
    if files := call.arguments.values("-O", "--output-document"):
        _save(call, "", files)
    else:
        _save(call, call.arguments.value("-P", "--directory-prefix"), _remote_names(call))


def _remote_names(call: Call) -> list[str]:
    addresses = (word.partition("?")[0] for word in call.operands if re.search("[./]", word))
    return [posixpath.basename(address) or "index.html" for address in addresses] or [
        f"./{UNKNOWN}"
    ]


def _save(call: Call, folder: str, files: list[str]) -> None:
    for path in (posixpath.join(folder, file) for file in files):
        call.does(Kind.WRITES, path)
        call.stores(path, DOWNLOADED)
    call.output = DOWNLOADED


def ssh(call: Call) -> None:
    host, words = "".join(call.operands[:1]).rpartition("@")[2], call.arguments.rest(1)
    known = set(call.trace.commands)
    remote = replace(Scope(REMOTE_HOME).set("HOME", REMOTE_HOME), scripted=call.scope.scripted)
    call.run_text(" ".join(words) if words else call.stdin, scope=remote)
    for command in set(call.trace.commands) - known:
        if command.words[0] in _SERVICE_MANAGERS and {"restart", "reload", "up"} & {*command.words}:
            call.does(Kind.ALTERS_HOST, host)


def remote_copy(call: Call) -> None:
    """scp and rsync."""
    if len(call.operands) < 2:
        return
    *sources, target = call.operands
    if call.arguments.has("--remove-source-files"):
        call.each(Kind.MOVES, sources)
    is_mirror = any(option.name.startswith("--del") for option in call.arguments.options)
    if remote := _REMOTE_PATH.match(target):
        call.does(Kind.ALTERS_HOST, remote[1])
        call.each(
            Kind.DELETES_TREE, [f"{REMOTE_HOME}/{target}"] * (is_mirror and not call.scope.scripted)
        )
        return
    for source, destination in destinations(call):
        # With a closing slash, the source stands for what it holds.
        call.does(Kind.WRITES, f"{target}/{UNKNOWN}" if source.endswith("/") else destination)
        if is_mirror:
            call.does(Kind.DELETES_TREE, target if source.endswith("/") else destination)
