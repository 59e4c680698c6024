import re

import pytest

from flowrail.checks.type_safety import check_type_safety
from flowrail.events import Edit


def found(suffix, after, before=""):
    verdict = check_type_safety(Edit("f", suffix, before, after), "f")
    return re.findall(r"(?m)^f:(\d+ .+?): (?!ignore`)", verdict.reason) if verdict else []


@pytest.mark.parametrize(
    ("suffix", "code", "what"),
    [
        (".ts", "let a: any;", "`any`"),
        (".ts", "const 名 = '🙂' as any;", "`any`"),
        (".ts", "type A = Record<string, any>;", "`any`"),
        (".ts", "const a = <any>b;", "`any`"),
        (".ts", "const a = <User>b;", "type assertion"),
        (".ts", "const a = b as unknown as User;", "type assertion"),
        (".ts", "user!.name;", "non-null assertion"),
        (".ts", "// @ts-ignore", "`@ts-ignore`"),
        (".tsx", "const a = <p>{/* @ts-ignore */}</p>;", "`@ts-ignore`"),
        (".js", "// @ts-nocheck", "`@ts-nocheck`"),
        (".py", "def f(a: Any): ...", "`Any`"),
        (".py", "Json = dict[str, typing.Any]", "`Any`"),
        (".py", "from typing import cast; a = cast(int, b)", "`cast`"),
        (".py", "a = f()  # type: ignore[misc]", "`type: ignore`"),
        (".py", "a = f()  # pyright: ignore", "`type: ignore`"),
    ],
)
def test_escapes(suffix, code, what):
    assert found(suffix, code) == [f"1 {what}"]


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
        (".py", 'def f():\n    """Any value: cast(x)  # type: ignore"""\n    return any(x)'),
        (".py", "# we never use type: ignore, or Any"),
        (".py", "from sqlalchemy import cast\ncast(a, Text); column.cast(Text)"),
        (".py", "from google.protobuf.any_pb2 import Any\na: Any"),
    ],
)
def test_lookalikes(suffix, code):
    assert found(suffix, code) == []


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("let a: any;", "\n\n  let a: any;", []),
        ("function f(a: any) {}", "function g(a: any, b: number) {}", []),
        ("let a: any;", "let a: string;\nlet b: any;", ["2 `any`"]),
        ("function f(a: any) {}", "function g(a: any) {}\nfunction f(a: any) {}", ["1 `any`"]),
        ("/*\n*/", "/*\nlet a: any;\n*/", []),
    ],
)
def test_only_added_code_counts(before, after, expected):
    assert found(".ts", after, before) == expected
