"""The parts of git that its rows cannot tell."""

import os
import posixpath
import re
import shlex
from contextlib import suppress
from pathlib import Path

from flowrail.errors import FlowError
from flowrail.git import Git
from flowrail.project import checkout_around
from flowrail.shell.call import Call
from flowrail.shell.effects import UNKNOWN, Kind, is_known

_WITH_HOOKS = ("commit", "push", "merge", "rebase", "am", "cherry-pick", "revert", "pull")
_HOOK_SWITCHES = {
    "HUSKY": "0",
    "HUSKY_SKIP_HOOKS": "1|true",
    "LEFTHOOK": "0|false",
    "LEFTHOOK_EXCLUDE": ".+",
    "OVERCOMMIT_DISABLE": "1",
    "SKIP": ".+",
    "SKIP_SIMPLE_GIT_HOOKS": "1",
    "GIT_CONFIG_KEY_0": "(?i)core.hookspath",
    "GIT_CONFIG_PARAMETERS": "(?i).*core.hookspath.*",
}
_CONFIG_EDITS = ("--unset", "--unset-all", "--remove-section", "--rename-section", "--edit", "-e")


def options(call: Call) -> None:
    """Those before the subcommand, and the environment."""
    own = call.arguments.before(0)
    for folder in own.values("-C"):
        call.scope = call.scope.inside(folder)
    git_folder = own.value("--git-dir") or call.scope.value("GIT_DIR")
    if elsewhere := own.value("--work-tree") or git_folder.removesuffix(".git"):
        call.scope = call.scope.inside(elsewhere)
    if "".join(call.operands[:1]) in _WITH_HOOKS:
        switches = (re.fullmatch(off, call.scope.value(n)) for n, off in _HOOK_SWITCHES.items())
        if any(switches) or "core.hookspath" in " ".join(own.values("-c")).lower():
            call.does(Kind.BYPASSES_HOOKS)


def alias(call: Call) -> None:
    """A subcommand that has no row may be the user's name for one that has."""
    name, meaning = "".join(call.operands[:1]), ""
    with suppress(FlowError):
        if re.fullmatch(r"\w[\w-]*", name) and is_known(call.scope.cwd):
            meaning = Git(call.scope.cwd).ask("config", "--get", f"alias.{name}").strip()
    rest = shlex.join(call.arguments.rest(0)[1:])
    if meaning:
        call.run_text(f"{meaning[1:] if meaning[0] == '!' else 'git ' + meaning} {rest}")
    elif name:
        call.does(Kind.UNKNOWN)


def top_level(call: Call) -> None:
    if is_known(call.scope.cwd):
        call.output = str(checkout_around(Path(call.scope.cwd)) or UNKNOWN)


def show(call: Call) -> None:
    call.each(Kind.READS, [word.partition(":")[2] for word in call.operands])


def clone(call: Call) -> None:
    source, *named = call.operands or [UNKNOWN]
    name = posixpath.basename(source.rstrip("/")).removesuffix(".git")
    call.does(Kind.WRITES, named[0] if named else f"./{name}")


def checkout(call: Call) -> None:
    """And `switch`."""
    arguments, operands = call.arguments, call.operands
    at = next(n for n, word in enumerate(arguments.words) if word.lower() in ("checkout", "switch"))
    creating = [o for o in arguments.options if o.end > at and o.name in ("-b", "-B", "-c", "-C")]
    created = [option.value or "" for option in creating]
    created += arguments.values("--orphan", "--create", "--force-create")
    dashes = next((option.end for option in arguments.options if option.name == "--"), None)
    if dashes is not None:
        paths = list(arguments.words[dashes:])
    elif created or arguments.words[at] == "switch":
        paths = []
    else:
        paths = operands[not (operands and _is_path(call, operands[0])) :]
    call.does(Kind.CHANGES_REPOSITORY)
    call.each(Kind.WRITES, paths)
    restores = paths and not arguments.has("-p", "--patch")
    from_elsewhere = arguments.has("--ours", "--theirs") or (
        len(operands) > len(paths) and operands[0] not in ("HEAD", "@")
    )
    if arguments.has("-f", "--force", "--discard-changes") or (restores and not from_elsewhere):
        call.does(Kind.DISCARDS_WORK)
    elif restores:
        call.each(Kind.OVERWRITES_WORK, paths)
    call.each(Kind.CREATES_BRANCH, created)
    call.each(Kind.RESETS_BRANCH, (o.value or "" for o in creating if o.name in ("-B", "-C")))
    if not paths:
        call.each(Kind.SWITCHES_TO, (created or operands)[:1])


def _is_path(call: Call, word: str) -> bool:
    if "*" in word or word == ":/":
        return True
    if not (is_known(word) and os.path.lexists(call.path(word))):
        return False
    with suppress(FlowError):
        return not Git(call.scope.cwd).commit(word)  # A branch wins over a folder of its name.
    return True


def branch(call: Call) -> None:
    arguments, names = call.arguments, call.operands
    is_forced = arguments.has("-f", "--force")
    deletes = arguments.has("-d", "-D", "--delete")
    edits = ("-m", "-M", "--move", "-c", "-C", "--copy", "-u", "--set-upstream-to")
    lists = ("-l", "--list", "-a", "--all", "-r", "--remotes", "--contains", "--no-contains")
    if deletes or arguments.has(*edits, "--unset-upstream", "--edit-description"):
        call.does(Kind.CHANGES_REPOSITORY)
    elif names and not arguments.has(*lists, "--merged", "--no-merged", "--points-at"):
        call.does(Kind.CHANGES_REPOSITORY)
        call.each(Kind.RESETS_BRANCH, names[:is_forced])
    if arguments.has("-D") or (deletes and is_forced):
        call.each(Kind.DELETES_BRANCH, names)


def push(call: Call) -> None:
    arguments, specifications = call.arguments, call.operands[1:]
    call.does(Kind.CHANGES_REPOSITORY)
    forcing = ("-f", "--force", "--force-with-lease", "--mirror", "--prune")
    if arguments.has(*forcing) or any(word.startswith("+") for word in call.operands):
        call.does(Kind.FORCE_PUSHES)
    call.each(Kind.PUSHES, [word.partition(":")[0] for word in specifications] or ["HEAD"])
    for word in specifications:
        if word.startswith(":") or arguments.has("-d", "--delete"):
            call.does(Kind.DELETES_REMOTE_BRANCH, word.lstrip(":").removeprefix("refs/heads/"))


def config(call: Call) -> None:
    arguments, operands = call.arguments, call.operands
    verb = "".join(operands[:1])
    edits = arguments.has(*_CONFIG_EDITS) or verb in ("set", "unset", "edit")
    reads = verb in ("get", "list") or any(o.name.startswith("--get") for o in arguments.options)
    if not edits and (reads or len(operands) < 2):
        return
    if "core.hookspath" in map(str.lower, operands[:2]):
        call.does(Kind.BYPASSES_HOOKS)
    if file := arguments.value("-f", "--file"):
        call.does(Kind.WRITES, file)
    elif not arguments.has("--global", "--system"):
        call.does(Kind.CHANGES_REPOSITORY)
