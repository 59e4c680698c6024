"""One pass over a script's assignments and calls. The grammars name their parts much alike."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from flowrail.shell.call import Call
from flowrail.shell.code.values import CALLS, Invocation, Values, named_children
from flowrail.shell.effects import UNKNOWN, Kind, is_known
from flowrail.shell.handlers.databases import database_file, run_sql

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_GRAMMARS = {
    "python": ("python", "call assignment for_statement for_in_clause as_pattern"),
    "javascript": (
        "typescript",
        "call_expression new_expression variable_declarator assignment_expression for_in_statement",
    ),
    "ruby": ("ruby", "call assignment subshell"),
    "php": ("php", "function_call_expression assignment_expression"),
}
_PYTHON_IMPORT = re.compile(r"(?:^|;)\s*(?:from\s+([\w.]+)\s+)?import\s+\(?([\w., \t]+)", re.M)

_FS = r"(fs|fsp|fse|promises|extra|Deno|Bun|)"
_RUBY_FILES = r"(File|FileUtils|Dir|IO)"
# `owner.name`, and the effect on each of the arguments in turn.
_FILE_CALLS: list[tuple[str, tuple[Kind | None, ...]]] = [
    (
        rf"\w*\.(rmtree|rmSync|rimraf\w*|removeSync|emptyDir\w*|rm_rf?|remove_(dir|entry\w*))"
        rf"|{_FS}\.rm|(fs|fse|extra|Deno)\.remove",
        (Kind.DELETES_TREE,),
    ),
    (
        rf"\w*\.(unlink|rmdir)(Sync)?|os\.remove(dirs)?|{_RUBY_FILES}\.(delete|rm|rm_f)",
        (Kind.DELETES,),
    ),
    (
        rf"\w*\.(rename|move)Sync|os\.(replace|renames?)|shutil\.move|{_FS}\.rename"
        rf"|{_RUBY_FILES}\.(rename|mv|move)",
        (Kind.MOVES, Kind.WRITES),
    ),
    (
        r"\w*\.(copy(file|tree|2|File|FileSync|Sync)|cpSync|cp_r|symlink(Sync)?|urlretrieve)"
        r"|(shutil|FileUtils|fs|fse|promises)\.(copy|cp|ln_s|link)|\.copy|\w*\.unpack_archive",
        (None, Kind.WRITES),
    ),
    (
        r"\w*\.((write|append|output)(Text)?(File|Json)(Sync)?|createWriteStream|file_put_contents"
        r"|makedirs|mkdir(Sync|_p)?|(chmod|truncate)Sync|utime|make_archive|savefig|imwrite|savetxt"
        rf"|extractall|touch|chmod)|(os|fs)\.(truncate|chown)|({_RUBY_FILES}|Bun)\.(bin)?write",
        (Kind.WRITES,),
    ),
]
# Methods of a path, which is their receiver.
_PATH_METHODS = {
    **dict.fromkeys(("write_text", "write_bytes", "symlink_to", "hardlink_to"), Kind.WRITES),
    **dict.fromkeys(("touch", "mkdir", "chmod"), Kind.WRITES),
    **dict.fromkeys(("unlink", "rmdir"), Kind.DELETES),
}
_MODULES = re.compile(rf"os|shutil|{_FS}|{_RUBY_FILES}")
_SAVES = re.compile(
    r"to_(csv|json|parquet|excel|pickle|html|markdown)|save\w*|write\w*|dump|export"
)
_FILE_NAME = re.compile(rf"[\w ./~{UNKNOWN}-]{{1,200}}\.[A-Za-z]\w*")
_OPENS = re.compile(r"open(Sync)?|fopen|ZipFile|TarFile|GzipFile|FileIO")
_RUNS = re.compile(
    r"subprocess\.\w+|os\.(system|popen|exec\w+|spawn\w+)|\w*\.(exec|execFile|spawn|execa)Sync"
    r"|(child_process|cp|Kernel|Open3|)\.(exec|execFile|spawn|system|shell_exec|passthru|capture\d)"
)
_OWN_RUNNER = re.compile(r"\$|sh|shell|run|run_?(cmd|command|shell)", re.IGNORECASE)
_WIPES = re.compile(r"drop_all|drop_database|dropDatabase|flush_?(all|db)", re.IGNORECASE)
_QUERIES = re.compile(r"execute(script|many|_sql)?|exec|query|prepare|run|sql|raw|\$\w+Raw\w*")
_STATEMENT = re.compile(
    r"(?im)(^|;)\s*(insert|update|delete|drop|truncate|alter|create|replace|vacuum)\s"
)


def _wipes_data(found: Invocation) -> bool:
    if _WIPES.fullmatch(found.name):
        return True
    is_unfiltered = not (found.arguments or found.keywords) and found.receiver
    holder = found.receiver.text()[-200:] if found.receiver else ""
    is_every_row = found.name == "delete" and holder.endswith(".objects.all()")
    is_whole = found.name in ("deleteMany", "delete_all", "destroy_all") and "where" not in holder
    return bool(is_unfiltered and (is_every_row or is_whole))


def _when_it_runs(node: SgNode) -> int:
    """A loop names its variable first. Anything else takes effect once its parts have."""
    if node.kind() == "for_in_clause":
        return (node.parent() or node).range().start.index
    return node.range().start.index if node.kind().startswith("for_") else node.range().end.index


class Reader:
    def __init__(self, call: Call, language: str, argv: Sequence[str]) -> None:
        self._call, self._language = call, language
        self._values = Values(call, argv)
        self._database: str | None = None
        self._has_runner = False

    def follow(self, code: str) -> None:
        from ast_grep_py import SgRoot

        grammar, kinds = _GRAMMARS[self._language]
        self._has_runner = bool(re.search(r"subprocess|os\.system|child_process|\$`", code))
        if self._language == "python":
            self._note_imports(code)
        source = code if grammar != "php" or "<?" in code else f"<?php {code}"
        root = SgRoot(source.encode(errors="replace").decode(), grammar).root()
        nodes = root.find_all(any=[{"kind": kind} for kind in kinds.split()])
        for node in sorted(nodes, key=_when_it_runs):
            self._call.trace.step()
            if node.kind() in CALLS:
                self._follow_call(self._values.invocation(node))
            elif node.kind() == "subshell":
                self._call.run_text(self._values.text(node))
            else:
                self._assign(node)

    def _note_imports(self, code: str) -> None:
        for module, names in _PYTHON_IMPORT.findall(code):
            for words in filter(None, map(str.split, names.split(","))):
                self._values.aliases[words[-1]] = f"{module}.{words[0]}".lstrip(".")

    def _assign(self, node: SgNode) -> None:
        name = node.field("left") or node.field("name") or node.field("alias")
        value = node.field("right") or node.field("value") or named_children(node)[0]
        if name:
            self._values.variables[name.text()] = self._values.items(value)

    def _follow_call(self, found: Invocation) -> None:
        call, values = self._call, self._values
        owner, name, receiver, arguments, keywords = found
        dotted, first = f"{owner}.{name}", arguments[0] if arguments else None
        is_method = receiver is not None and not _MODULES.fullmatch(owner)
        if (_RUNS.fullmatch(dotted) and (dotted != ".exec" or self._language != "python")) or (
            self._has_runner and not owner and _OWN_RUNNER.fullmatch(name) and first
        ):
            self._run(found)
        elif _wipes_data(found):
            call.does(Kind.DESTROYS_DATA, self._database if self._database is not None else UNKNOWN)
        elif dotted in (".exec", ".eval"):
            if call.can_read(code := values.text(first)):
                with call.trace.deeper():
                    self.follow(code)
        elif is_method and name in _PATH_METHODS and self._language != "javascript":
            call.each(_PATH_METHODS[name], values.items(receiver))
        elif is_method and name in ("rename", "replace") and len(arguments) == 1 and not keywords:
            if values.text(first) != UNKNOWN:  # Data frames have these methods too.
                call.each(Kind.MOVES, values.items(receiver))
                call.each(Kind.WRITES, values.items(first))
        elif kinds := next((k for names, k in _FILE_CALLS if re.fullmatch(names, dotted)), None):
            targets = [*map(values.items, [*arguments, *keywords.values()]), [f"./{UNKNOWN}"]]
            for kind, paths in zip(kinds, targets, strict=False):
                call.each(kind or Kind.READS, paths)
        elif _OPENS.fullmatch(name) or dotted == "File.new":
            self._open(found)
        elif name in ("input", "FileInput") and "inplace" in keywords:
            call.each(Kind.WRITES, values.items(first or keywords.get("files")))
        elif name == "chdir":
            call.scope = call.scope.inside(values.text(first))
        elif dotted in ("sqlite3.connect", "duckdb.connect") or name.startswith("Database"):
            self._database = database_file(values.text(first))
        elif _QUERIES.fullmatch(name) and first:
            text = values.text(first)
            if _STATEMENT.search(text) or (name == "executescript" and not is_known(text)):
                run_sql(call, text, self._database)
        elif _SAVES.fullmatch(name) and owner not in ("stdout", "stderr"):
            paths = [*map(values.text, [*arguments, *keywords.values()][:2])]
            is_handle = name == "write" and values.text(receiver) != UNKNOWN
            call.each(Kind.WRITES, [] if is_handle else filter(_FILE_NAME.fullmatch, paths))

    def _open(self, found: Invocation) -> None:
        values, nodes = self._values, [*found.arguments]
        is_mode = bool(nodes) and re.fullmatch(r"[rwaxbt+]{1,3}", values.text(nodes[0]))
        if found.receiver and not _MODULES.fullmatch(found.owner) and (is_mode or not nodes):
            nodes.insert(0, found.receiver)
        path = nodes[0] if nodes else found.keywords.get("file")
        mode = nodes[1] if nodes[1:] else found.keywords.get("mode")
        writes = mode and (
            re.search("[wax+]", values.text(mode).partition(":")[0])
            or re.search("O_(WRONLY|RDWR|CREAT)", mode.text())
        )
        self._call.each(Kind.WRITES if writes else Kind.READS, values.items(path))

    def _run(self, found: Invocation) -> None:
        call, values = self._call, self._values
        nodes = found.arguments or list(found.keywords.values())[:1]
        if found.name[0].isupper() and found.name != "Popen":
            return  # An exception class.
        is_one_text = len(nodes) == 1 or found.name in ("exec", "execSync", "popen", "system")
        words = [word for node in nodes[: 1 if is_one_text else 9] for word in values.items(node)]
        scope = call.scope
        if "cwd" in found.keywords:
            scope = scope.inside(values.text(found.keywords["cwd"]))
        if len(words) == 1:
            call.run_text(words[0], scope=scope)
        else:
            call.run(words, scope)
