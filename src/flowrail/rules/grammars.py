"""The languages that ast-grep parses, by the endings of their files."""

import os

_SUFFIXES = {
    "bash": ".sh .bash",
    "c": ".c .h",
    "cpp": ".cc .cpp .cxx .hh .hpp",
    "csharp": ".cs",
    "css": ".css",
    "elixir": ".ex .exs",
    "go": ".go",
    "haskell": ".hs",
    "html": ".html .htm",
    "java": ".java",
    "javascript": ".js .jsx .mjs .cjs",
    "json": ".json",
    "kotlin": ".kt .kts",
    "lua": ".lua",
    "php": ".php",
    "python": ".py .pyi .ipynb",
    "ruby": ".rb",
    "rust": ".rs",
    "scala": ".scala",
    "swift": ".swift",
    "tsx": ".tsx",
    "typescript": ".ts .mts .cts",
    "yaml": ".yml .yaml",
}
_BY_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}

GRAMMARS = tuple(_SUFFIXES)


def grammar_of(path: str) -> str:
    return _BY_SUFFIX.get(os.path.splitext(path)[1].lower(), "")


def grammars_named(language: str) -> tuple[str, ...]:
    """By its name, or by its files' ending."""
    name = language.lower() if language.lower() in GRAMMARS else grammar_of(f"file.{language}")
    return (name, "tsx") if name == "typescript" else (name,) * bool(name)
