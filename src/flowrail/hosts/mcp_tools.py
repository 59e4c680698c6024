"""The tools of MCP servers, which are known only by their names and those of their arguments."""

import re
import shlex
from dataclasses import replace

from flowrail.events import Script, ToolCall

Pairs = list[tuple[str, str]]

_PATH_KEY = re.compile(
    r"(?i)(?!xpath|json_?path|name_path|memory)(\w*paths?|\w*file_?names?|\w*(?<!pro)files?)"
    r"|dir(ectory)?|folder|source|destination|target|pathInProject|uri"
)
_REMOTE_KEY = re.compile(r"(?i)owner|repo(sitory)?|bucket\w*|project_?id|url|channel\w*|host")
_SQL = re.compile(r"(?i)\s*(select|with|insert|update|delete|drop|truncate|alter|create)\s")
_DATABASE = re.compile(
    r"(?i)sql|postgres|supabase|neon|clickhouse|snowflake|bigquery|mongo|db\b|db_"
)
_VERBS = {
    word: verb
    for verb, words in {
        "reads": "read get list search find grep query show view describe stat tree diff log info",
        "deletes": "delete remove rm unlink trash",
        "moves": "move rename mv",
        "writes": "write edit editor create replace insert patch apply append update save mkdir "
        "format reformat copy modify touch set put fix refactor generate download export "
        "screenshot",
    }.items()
    for word in words.split()
}
_RUNS = {"execute", "exec", "run", "start", "shell", "terminal", "bash"}


def interpreted(call: ToolCall, pairs: Pairs, switches: set[str]) -> ToolCall:
    """`switches` are the arguments that are true."""
    name, given = call.name.rpartition("__")[2], dict(pairs)
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower())
    flags = {re.sub("(?<=[a-z])(?=[A-Z])|_", "-", key).lower() for key in switches}
    call = replace(call, prompts=tuple(value for key, value in pairs if key == "prompt"))
    if "dry-run" in flags:
        return call
    if script := _script(call.name, words, pairs, flags):
        return replace(call, script=script)
    is_remote = any(map(_REMOTE_KEY.fullmatch, given)) and "download" not in words
    return call if is_remote else _on_files(call, words, pairs)


def _script(tool: str, words: list[str], pairs: Pairs, flags: set[str]) -> Script | None:
    given = dict(pairs)
    if _RUNS & {*words} and (command := given.get("command") or given.get("cmd")):
        return Script(f"{command} {shlex.join(v for key, v in pairs if key == 'args')}", "sh")
    if _RUNS & {*words} and "code" in given and "browser" not in tool.lower():
        return Script(shlex.join(["python", "-c", given["code"]]), "sh")
    if _DATABASE.search(tool):
        statements = [v for key, v in pairs if re.match("(?i)sql|query|statement", key)]
        statements += ["drop table x"] * (words[:1] == ["drop"] and "index" not in words)
        if any(map(_SQL.match, statements)):
            return Script(";\n".join(statements), "sql")
    if words[:1] == ["git"] and len(words) > 1:
        is_new_branch = "create" in words
        options = [f"--{flag}" for flag in flags & {"force", "no-verify", "hard"}]
        subcommand = ["branch", "new"] if is_new_branch else [words[1], *options]
        folder = given.get("repo_path") or given.get("directory") or "."
        return Script(shlex.join(["git", "-C", folder, *subcommand]), "sh")
    if "patch" in words and (patch := given.get("patch") or given.get("diff")):
        return Script(f"git apply <<< {shlex.quote(patch)}", "sh")
    return None


def _on_files(call: ToolCall, words: list[str], pairs: Pairs) -> ToolCall:
    given = dict(pairs)
    named = [value.removeprefix("file://") for key, value in pairs if _PATH_KEY.fullmatch(key)]
    paths = tuple(path.strip() or "." for path in named if "://" not in path and "\n" not in path)
    if "browser" in words:
        paths = tuple(path for path in paths if path != given.get("target"))
    verbs = [_VERBS[word] for word in [given.get("command", ""), *words] if word in _VERBS]
    # `search_and_replace` replaces, but `get_format` only gets.
    is_search = words[:1] in (["search"], ["find"]) and "replace" in words
    verb = "writes" if is_search else "".join(verbs[:1])
    if not call.part and not {"write", "create"} & {*words}:
        call = replace(call, part=given.get("oldText") or "…")  # It is not the whole file.
    match verb:
        case "reads":
            return replace(call, reads=paths)
        case "writes":
            return replace(call, writes=paths[-1:] if "copy" in words else paths)
        case "deletes" if not {"symbol", "lines"} & {*words}:
            return replace(call, deletes=paths)
        case "moves" if len(paths) > 1:
            return replace(call, moves=paths[:-1], writes=paths[-1:])
        case "deletes" | "moves":
            return replace(call, writes=paths)
    return replace(call, touches=tuple(path for path in paths if path != given.get("target")))
