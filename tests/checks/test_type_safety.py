"""The shipped rules that carry checks."""

import json
import re

import pytest

from tests.support import Conversation


@pytest.fixture
def found(repo):
    def lines(suffix, after, before=""):
        repo.write(f"f{suffix}", before)
        notice = Conversation(repo).write(f"f{suffix}", after).notice
        return [int(line) for line in re.findall(r"(?m)^f\.\w+:(\d+): ", notice)]

    return lines


@pytest.mark.parametrize(
    ("suffix", "code"),
    [
        (".ts", "let a: any;"),
        (".ts", "const 名 = '🙂' as any;"),
        (".ts", "type A = Record<string, any>;"),
        (".ts", "const a = <any>b;"),
        (".ts", "const a = <User>b;"),
        (".ts", "const a = b as unknown as User;"),
        (".ts", "user!.name;"),
        (".ts", "// @ts-ignore"),
        (".tsx", "const a = <p>{/* @ts-ignore */}</p>;"),
        (".js", "// @ts-nocheck"),
        (".py", "def f(a: Any): ..."),
        (".py", "Json = dict[str, typing.Any]"),
        (".py", "from typing import cast; a = cast(int, b)"),
        (".py", "a = f()  # type: ignore[misc]"),
        (".py", "from os import path; from typing import Any; a: list[Any]"),
        (".py", "a = f()  # pyright: ignore"),
    ],
)
def test_escapes(found, suffix, code):
    assert found(suffix, code) == [1]


@pytest.mark.parametrize(
    ("suffix", "code"),
    [
        (".ts", "// never write x as any, or @ts-ignore"),
        (".ts", "const a = 'b as any // @ts-ignore', c = `d: any`;"),
        (".ts", "import * as any from 'a'; import { b as c } from 'a'; expect.any(Date);"),
        (".ts", "const a = [1] as const, b = c as unknown, d = e != f && !g;"),
        (".ts", "// @ts-expect-error: tests the error"),
        (".tsx", "const a = <p>as any user: any</p>;"),
        (".md", "let a: any;"),
        (".py", "from typing import Any, cast"),
        (".py", "def cast(a): ...\ncast(1); film(cast=cast)"),
        (".py", 'def f():\n    """Any value: cast(x)  # type: ignore"""\n    return any(x)'),
        (".py", "# we never use type: ignore, or Any"),
        (".py", "from sqlalchemy import cast\ncast(a, Text); column.cast(Text)"),
        (".py", "from google.protobuf.any_pb2 import Any\na: Any"),
    ],
)
def test_lookalikes(found, suffix, code):
    assert found(suffix, code) == []


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("let a: any;", "\n\n  let a: any;", []),
        ("function f(a: any) {}", "function g(a: any, b: number) {}", []),
        ("let a: any;", "let a: string;\nlet b: any;", [2]),
        ("function f(a: any) {}", "function g(a: any) {}\nfunction f(a: any) {}", [1]),
        ("/*\n*/", "/*\nlet a: any;\n*/", []),
    ],
)
def test_only_added_code_counts(found, before, after, expected):
    assert found(".ts", after, before) == expected


def test_a_notebooks_code_cells_are_judged(repo):
    cells = [
        {"id": "old", "cell_type": "code", "source": ["a: Any\n"]},
        {"id": "words", "cell_type": "markdown", "source": []},
    ]
    path = str(repo.write("a.ipynb", json.dumps({"metadata": {}, "cells": cells})))

    def checks(**arguments):
        return Conversation(repo).tool("NotebookEdit", notebook_path=path, **arguments).checks

    assert checks(cell_id="old", new_source="a: Any\nb: Any") == ["type-safety"]
    assert checks(cell_id="old", new_source="a: Any", edit_mode="insert") == ["type-safety"]
    assert checks(cell_id="old", new_source="b = 1\na: Any") == []
    assert checks(cell_id="words", new_source="Any") == []


def test_the_optional_rule_against_stubs(repo):
    assert Conversation(repo).write("a.py", "# TODO").decision == "pass"
    assert "no-stubs.md" in repo.flowrail("rules", "add", "no-stubs").stdout
    assert Conversation(repo).write("a.py", "# TODO").denied
    assert Conversation(repo).write("notes.md", "# TODO").decision == "pass"
    assert "exists" in repo.flowrail("rules", "add", "no-stubs").stderr
    assert re.search("There is: .*no-stubs", repo.flowrail("rules", "add", "stubs").stderr)
    tested = repo.flowrail("rules", "test")
    assert re.findall(r"passed +(\S+)", tested.stdout) == ["type-safety", "no-stubs"], tested.stdout
