"""The version that a project's manifest states, in any ecosystem."""

import json
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any


def _json(text: str) -> Any:
    return json.loads(text)["version"]


def _toml(text: str) -> Any:
    document = tomllib.loads(text)
    tables = (
        document.get("project", {}),
        document.get("tool", {}).get("poetry", {}),
        document.get("package", {}),
        document.get("workspace", {}).get("package", {}),
    )
    return next((t["version"] for t in tables if isinstance(t.get("version"), str)), None)


def _xml(text: str) -> Any:
    own = re.sub(
        r"(?s)<(parent|dependencies|dependencyManagement|build|ItemGroup)>.*?</\1>", "", text
    )
    return re.findall(r"(?i)<version>([^<]*)", own)[0]


def _assigned(text: str) -> Any:
    return re.findall(r"""(?m)^\s*(?:@|\w+\.)?version\s*[=: ]\s*["']?(\d[\w.+-]*)""", text)[0]


MANIFESTS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("package.json", "composer.json"), _json),
    **dict.fromkeys(("pyproject.toml", "Cargo.toml"), _toml),
    **dict.fromkeys(("pom.xml", "Directory.Build.props", "*.csproj"), _xml),
    **dict.fromkeys(("setup.cfg", "pubspec.yaml", "mix.exs", "*.gemspec"), _assigned),
    **dict.fromkeys(("gradle.properties", "build.gradle*"), _assigned),
    "VERSION": str.strip,
}


def versions_in(names: list[str], read: Callable[[str], str]) -> list[str]:
    """Without a build number or `-SNAPSHOT`. A placeholder such as 0.0.0 is none."""
    found = []
    for pattern, version_in in MANIFESTS.items():
        for name in (name for name in names if fnmatchcase(name, pattern)):
            with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
                found.append(re.sub(r"^v|\+.*|-SNAPSHOT", "", version_in(read(name))))
    return [version for version in found if version[:1].isdigit() and version[:5] != "0.0.0"]


def has_heading(changelog: str, version: str) -> bool:
    mention = rf"(?<![\d.]){re.escape(version)}(?![\w-]|\.\d)"
    return bool(
        re.search(rf"(?m)^[#=].{{0,80}}{mention}|{mention}.{{0,80}}\n[-=~]{{3}}", changelog)
    )
