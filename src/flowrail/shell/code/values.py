"""What an expression comes to, for the ways in which scripts spell a path or a command."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from flowrail.shell.call import Call
from flowrail.shell.effects import DOWNLOADED, UNKNOWN, is_known
from flowrail.shell.scope import temporary_folder
from flowrail.shell.words import unescaped

if TYPE_CHECKING:
    from ast_grep_py import SgNode

CALLS = ("call", "call_expression", "new_expression", "function_call_expression")
_STRINGS = ("string", "template_string", "encapsed_string", "concatenated_string", "subshell")
_LISTS = ("list", "tuple", "array", "set", "string_array", "array_creation_expression")
_WRAPPERS = ("parenthesized_expression", "await_expression", "await", "argument", "interpolation")
_MAX_LENGTH = 100_000

_FIXED = {
    **dict.fromkeys(("home", "homedir"), "~"),
    **dict.fromkeys(("cwd", "getcwd", "pwd"), "."),
}
_TEMPORARY = re.compile(r"mk[ds]?te?mp\w*|(Named)?Temporary\w+|gettempdir|tmpdir|sys_get_temp_dir")
_JOINING = re.compile(r"(Pure|Posix)*Path(name)?|join(path)?|resolve|absolute")
_UNCHANGED = re.compile(
    r"str|String|fspath|expand(user|vars|_path)|(abs|real|norm)path|sorted|list|as_posix|strip"
    r"|require|__import__|i?glob(Sync)?|split|toString|decode|encode|open|text|sql|fileURLToPath"
)
_FETCHING = re.compile(r"urlopen|fetch|(requests|httpx|axios|HTTP)\.get")
_ENVIRONMENT = re.compile(r"""(?:environ|env|ENV|getenv)(?:\.get)?\W{1,2}(\w+)\W{0,2}$""")
_ARGUMENT = re.compile(r"(?:(sys|process)\.|\$)?(argv|ARGV)\[(\d)\]")


class Invocation(NamedTuple):
    owner: str
    """The last name before the dot, such as `os` or `fs`."""
    name: str
    receiver: SgNode | None
    arguments: list[SgNode]
    keywords: dict[str, SgNode]


def named_children(node: SgNode | None) -> list[SgNode]:
    children = node.children() if node else []
    return [child for child in children if child.is_named() and child.kind() != "comment"]


class Values:
    def __init__(self, call: Call, argv: Sequence[str]) -> None:
        self._call, self._argv = call, argv
        script = call.path(argv[0])
        self.variables: dict[str, list[str]] = {
            **{
                name: [script] for name in ("__file__", "__filename", "__FILE__", "import.meta.url")
            },
            **{
                name: [posixpath.dirname(script)]
                for name in ("__dirname", "__dir__", "__DIR__", "import.meta.dirname")
            },
        }
        self.variables |= {"sys.executable": ["python"], "process.execPath": ["node"]}
        self.aliases: dict[str, str] = {}
        """The dotted names behind imported ones."""

    def invocation(self, node: SgNode) -> Invocation:
        callee = node.field("function") or node.field("constructor") or node.field("method") or node
        receiver = callee.field("object") or node.field("receiver")
        name = (callee.field("attribute") or callee.field("property") or callee).text()
        if receiver is None:
            owner, _, name = self.aliases.get(name, name).rpartition(".")
        else:
            owner = "".join(re.findall(r"\w+", receiver.text()[-60:])[-1:])
            owner = self.aliases.get(owner, owner)
        arguments, keywords = [], {}
        given = node.field("arguments")
        for child in (
            [given] if given and given.kind() == "template_string" else named_children(given)
        ):
            pairs = named_children(child) if child.kind() == "object" else [child]
            for part in pairs:
                key, value = part.field("name") or part.field("key"), part.field("value")
                if key and value:
                    keywords[key.text()] = value
                elif part is child:
                    arguments.append(child)
        return Invocation(owner.rpartition(".")[2], name, receiver, arguments, keywords)

    def text(self, node: SgNode | None) -> str:
        items = self.items(node)
        return items[0] if len(items) == 1 and len(items[0]) < _MAX_LENGTH else UNKNOWN

    def items(self, node: SgNode | None) -> list[str]:
        """Several for a list, or for a variable that runs over one."""
        if node is None:
            return [UNKNOWN]
        self._call.trace.check_time()
        kind = node.kind()
        if kind in _STRINGS:
            return ["".join(map(self._piece, named_children(node)))]
        if kind in _LISTS:
            return [item for child in named_children(node) for item in self.items(child)][:200]
        if kind in _WRAPPERS or kind in ("template_substitution", "array_element_initializer"):
            return self.items(next(iter(named_children(node)), None))
        if (text := node.text()) in self.variables:
            return self.variables[text]
        if len(text) < 60 and (found := self._from_outside(text)) is not None:
            return [found]
        if kind in CALLS:
            return self._result(self.invocation(node))
        if kind.startswith("binary") and (operator := node.field("operator")):
            joint = {"+": "", ".": "", "/": "/"}.get(operator.text())
            left, right = self.items(node.field("left")), self.text(node.field("right"))
            return [UNKNOWN] if joint is None else [item + joint + right for item in left]
        return [self._member(node)]

    def _piece(self, node: SgNode) -> str:
        if node.kind() in ("string_start", "string_end"):
            return ""
        is_text = node.kind() in ("string_content", "string_fragment", "escape_sequence")
        return unescaped(node.text()) if is_text else self.text(node)

    def _from_outside(self, text: str) -> str | None:
        if found := _ENVIRONMENT.search(text):
            return self._call.scope.value(found[1]) or UNKNOWN
        if found := _ARGUMENT.fullmatch(text):
            # Node counts itself, unless its code is inline. Ruby counts neither.
            is_node_file = found[1] == "process" and self._argv[0] != "-"
            at = int(found[3]) - is_node_file + (found[2] == "ARGV")
            return self._argv[at] if 0 <= at < len(self._argv) else UNKNOWN
        return None

    def _member(self, node: SgNode) -> str:
        holder, text = node.field("object") or node.field("value"), node.text()
        if found := re.search(r"\.parents\[(\d)\]$", text):
            base = self.text(holder.field("object") if holder else None)
            return base + "/.." * (int(found[1]) + 1) if is_known(base) else UNKNOWN
        base = self.text(holder)
        if text.endswith(".parent") and is_known(base):
            return posixpath.dirname(base) or "."
        is_same = base == DOWNLOADED or (text.endswith(".name") and "/tmp." in base)
        return base if is_same else UNKNOWN

    def _result(self, call: Invocation) -> list[str]:
        owner, name, receiver, arguments, _ = call
        if _FETCHING.fullmatch(name) or _FETCHING.fullmatch(f"{owner}.{name}"):
            return [DOWNLOADED]
        if _TEMPORARY.fullmatch(name):
            return [f"{temporary_folder()}/tmp.code"]
        if name in _FIXED:
            return [_FIXED[name]]
        bases = self.items(receiver)
        base = bases[0] if len(bases) == 1 else UNKNOWN
        is_module = receiver is None or base == UNKNOWN or owner in ("path", "glob", "os", "fs")
        if owner == "stdin" or base == DOWNLOADED:
            return [base if base == DOWNLOADED else self._call.stdin]
        if name in ("read", "read_text", "readFileSync"):
            return [self._call.read(self.text(arguments[0]) if is_module and arguments else base)]
        if name in ("glob", "rglob", "iterdir") and not (
            is_module and owner in ("", "glob", "Dir")
        ):
            pattern = self.text(arguments[0]) if arguments else "*"
            return [f"{base}/{'**/' * (name == 'rglob')}{pattern}"]
        if name in ("with_suffix", "with_name", "dirname"):
            folder = posixpath.dirname(self.text(arguments[0]) if is_module and arguments else base)
            return [(folder or UNKNOWN) + f"/{UNKNOWN}" * (name != "dirname")]
        if _JOINING.fullmatch(name) and (name != "join" or owner in ("path", "File", "")):
            parts = [base] * (not is_module or (not arguments and receiver is not None))
            firsts = self.items(arguments[0]) if arguments else [""]
            rest = list(map(self.text, arguments[1:]))
            return [posixpath.join(*parts, first, *rest).rstrip("/") or "." for first in firsts]
        if name == "split" and owner != "shlex":
            return base.split() if is_known(base) and not arguments else [UNKNOWN]
        if _UNCHANGED.fullmatch(name):
            return self.items(arguments[0]) if is_module and arguments else bases
        return [UNKNOWN]
