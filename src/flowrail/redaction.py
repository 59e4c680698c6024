"""Taking secrets out of text before it is stored or sent.

Every repeat that could backtrack is bounded or possessive, so the time is linear.
"""

import functools
import re

from flowrail.environment_secrets import secrets_in
from flowrail.text import shorten

MASK = "[redacted]"
# Cutting first could leave half a secret, which no longer looks like one. This much is redacted
# beyond what is kept.
_MARGIN = 4_000

SECRET_NAME = r"pass(?:word|wd|phrase)|pwd|secret|token|credential|(?:api|access|private)[_-]?key"
TOKEN_SHAPES = (
    r"\b(?:sk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|npm|pypi|hf|whsec)[-_][\w-]{16,}+",
    r"\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}+)",
    r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+",
)
_ASSIGNED = r"""["']?\]?(?:: [\w.\[\]&|]{1,40}+(?= ?=))?\s{0,9}(?::=|=>|[:=])\s{0,9}"""
_VALUE = r"""(?:"[^"\n]{1,500}"|'[^'\n]{1,500}'|\S++)"""

# What group 1 matches stays, and the rest of the match is masked.
_SHAPES = (
    r"()-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?s:.*?)(?:-----END [A-Z ]{1,50}-----|\Z)",
    *(f"(){shape}" for shape in TOKEN_SHAPES),
    r"(://[^\s/:@]{0,200}:)[^\s/]{1,200}(?=@)",
    r"(hooks\.slack\.com/|discord\.com/api/webhooks/)\S++",
    r"(?i)(\b(?:authorization|cookie)[\"']?:[ \t]{0,9})[^\n]++",
    r"(?i)(\bbearer )[\w.~+/=-]{12,}+",
    rf"(?i)((?:(?:{SECRET_NAME})\w{{0,30}}+|_key|_pass|_auth){_ASSIGNED}){_VALUE}",
    rf"(?i)(<\w{{0,30}}?(?:{SECRET_NAME})\w{{0,30}}+>)[^<\n]++",
    rf"(\b(?:ENV|configure set|config set) \S{{0,60}}?(?i:{SECRET_NAME})\w{{0,30}}+ +){_VALUE}",
    rf"(?i)(\b(?:password|identified by) +(?=')){_VALUE}",
    rf"(\bsecret set\b[^\n]{{0,200}}? (?:-b|--body)[ =]){_VALUE}",
    r"(\b(?:echo|printf) +)[^|\n]{1,500}+(?=\|[^\n]{0,200}?(?:-stdin|--with-token|secret set))",
    rf"(?i)(--[\w-]{{0,30}}(?:{SECRET_NAME}) +|\b(?:{SECRET_NAME}|api key) is:? +){_VALUE}",
    rf"((?:\s-u|--user) [^\s:]{{1,200}}:){_VALUE}",
    rf"(\b(?:mysql\w{{0,9}}|sshpass|docker login)\b[^\n]{{0,200}}? -p ?){_VALUE}",
)
_OPAQUE_WORD = re.compile(r"[A-Za-z0-9+/]{32,}+")


def redact(text: str) -> str:
    for secret in secrets_in(text):
        text = text.replace(secret, MASK)
    for shape in _shapes():
        text = shape.sub(rf"\1{MASK}", text)
    return _OPAQUE_WORD.sub(_mask_if_random, text)


def redacted_start(text: str, limit: int) -> str:
    return redact(text[: limit + _MARGIN])[:limit]


def excerpt(text: str, limit: int) -> str:
    return shorten(redact(text[: limit + _MARGIN]), limit)


@functools.cache
def _shapes() -> list[re.Pattern[str]]:
    return [re.compile(shape) for shape in _SHAPES]


def _mask_if_random(word: re.Match[str]) -> str:
    """Long paths and identifiers change between letters and digits far less often than keys."""
    changes = len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", word[0]))
    return MASK if changes >= 3 else word[0]
