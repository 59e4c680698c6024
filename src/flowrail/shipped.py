"""The default rules, the agents and the templates."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

REMOVED = (
    "its own files were removed, as by a plugin update. A lock still holds, but rules and guards "
    "may not. Restart Claude Code."
)


def is_removed() -> bool:
    """A running engine then has only the modules that it had loaded."""
    return not Path(__file__).exists()


def shipped(folder: str) -> Path:
    """A wheel carries them inside the package, and the plugin at its root."""
    packaged = _PACKAGE / "data" / folder
    return packaged if packaged.is_dir() else _PACKAGE.parents[1] / folder


def templates(kind: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((shipped("templates") / kind).iterdir())}


def plugin_root() -> Path | None:
    """A wheel has none."""
    root = _PACKAGE.parents[1]
    return root if (root / ".claude-plugin").is_dir() else None
