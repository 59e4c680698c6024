"""Finding what is very likely a secret. Redaction, which costs nothing when wrong, casts wider."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flowrail.redaction import SECRET_NAME, TOKEN_SHAPES

# A line without one of these holds no token or password, and most are passed over on that alone.
_TOKEN_MARKS = (
    *("sk-", "sk_", "rk-", "rk_", "ghp", "gho", "ghu", "ghs", "ghr", "github_pat", "glpat", "xox"),
    *("npm-", "npm_", "pypi", "hf-", "hf_", "whsec", "akia", "asia", "aiza", "eyj"),
)
_NAME_MARKS = ("passw", "passp", "pwd", "secret", "token", "credential", "key", "bearer")
_PLACEHOLDER = re.compile(
    r"(?i)xxxx|\*\*\*|\.\.\.|[<>{}$%]|your|change.?me|placeholder|redacted|replace|todo|_here"
)
_MADE_UP = re.compile(r"(?i)example|sample|dummy|fake|mock|test|12345678|abcdefgh")
_LOCAL = re.compile(r"localhost|127\.|\[::1|[\w-]+(:|/|$)|.*\bexample\b")


class Credential(NamedTuple):
    kind: str
    value: str
    has_shape: bool
    """It is known by its form, and not by the name beside it."""

    @property
    def hint(self) -> str:
        return f"{self.value[:4]}…{self.value[-4:]}" if len(self.value) > 20 else "not shown"

    @property
    def is_sure(self) -> bool:
        is_varied = len(set(self.value[8:])) > 6 and not self.value.startswith("eyJ")
        return self.has_shape and is_varied and not _MADE_UP.search(self.value)


def find_credentials(text: str) -> list[Credential]:
    if not text:
        return []
    key, token, address, assignment = _expressions()
    tokens, assignments = _lines_with(text, _TOKEN_MARKS, _NAME_MARKS)
    found = [Credential("a private key", body, True) for body in key.findall(text)]
    found += [Credential("a token", t[0], True) for t in token.finditer(tokens) if _is_token(t[0])]
    named = [value for value, host in address.findall(text) if not _LOCAL.match(host)]
    named += [quoted or bare for quoted, bare in assignment.findall(assignments)]
    shaped = {credential.value for credential in found}
    found += [
        Credential("a password", v, False) for v in named if v not in shaped and _is_random(v)
    ]
    return list(dict.fromkeys(found))


def _lines_with(text: str, *groups: Sequence[str]) -> Iterator[str]:
    """For each group, the lines that hold one of its marks, in any letter case."""
    data = text.encode(errors="replace") + b"\n"
    folded = data.lower()  # As bytes, it keeps its length.
    for marks in groups:
        spans: set[tuple[int, int]] = set()
        for mark in map(str.encode, marks):
            end = 0
            while (at := folded.find(mark, end)) >= 0:
                end = folded.index(b"\n", at) + 1
                spans.add((folded.rfind(b"\n", 0, at) + 1, end))
        yield b"".join(data[start:end] for start, end in sorted(spans)).decode()


@functools.cache
def _expressions() -> list[re.Pattern[str]]:
    name = rf"(?i:(?<!publickey)(?<!jsonweb))(?i:{SECRET_NAME}|bearer)(?i:_?key(?:_base)?)?"
    return [
        re.compile(
            r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----"
            r"(?:\\[nr]|[\s\"',+]|[\w-]+: [^\n]{1,80}\n){0,40}+([A-Za-z\d+/]{20,})"
        ),
        re.compile("|".join(TOKEN_SHAPES)),
        re.compile(r"://[^\s/:@]{0,200}:([^\s/@]{8,200})@([^\s\"']{1,200})"),
        re.compile(
            rf"""{name}["']?(?:: \w{{1,9}})?[ \t]{{0,9}}(?::=|=>|[:=])[ \t]{{0,9}}"""
            r"""(?:["']([^\s"']{8,200})["']|([\w+/=-]{20,200}+)(?![.(\[]))"""
        ),
    ]


def _is_token(word: str) -> bool:
    """`npm_config_registry_url` and `sk-loading-spinner-large` start as tokens do."""
    if word.startswith(("sk_", "rk_")) and not re.match(r"[sr]k_(live|test)_|sk_[^_]+$", word):
        return False
    longest = max(re.split(r"[-_.]", word), key=len)
    is_opaque = len(longest) >= 20 or (len(longest) >= 10 and _is_random(longest))
    return is_opaque and not _PLACEHOLDER.search(word)


def _is_random(value: str) -> bool:
    """A name such as `oauth2AccessToken` is mostly made of words. A secret is not."""
    is_mixed = re.search(r"\d", value) and re.search("[A-Za-z]", value)
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{4,}|(?<![^_])[A-Z]{3,}(?![^_])", value)))
    is_reference = re.match(r"[./~^]|\d+\.\d|arn:|ENC\[|\w+://|sha\d+[-:]", value)
    is_worded = in_words > 0.55 * len(value)
    return bool(is_mixed) and not (is_worded or is_reference or _PLACEHOLDER.search(value))
