"""A rule's `keywords`: whole words and phrases, in any case and any script."""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from flowrail.rules.inflections import inflections

# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han, and Hangul, whose particles join the word.
UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_LETTER = rf"[^\W_{UNSPACED}]"
_JOINT = r"[\s_-]"

# Product names that only look like identifiers.
_ONE_WORD = re.compile(r"(?:Java|Type|Coffee|Apple)Script|Git(?:Hub|Lab)|PowerShell|GraphQL")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


class KeywordIndex:
    """Finds keywords in time that grows with the text, and hardly with their number."""

    def __init__(self, keywords: Iterable[str]) -> None:
        self._by_word: defaultdict[str, list[str]] = defaultdict(list)
        self._by_substring: list[tuple[str, str]] = []
        for keyword in set(keywords):
            folded = fold(keyword)
            words = _words().findall(folded)
            if not words or folded.endswith("*") or _unspaced().search(folded):
                self._by_substring.append((re.split(_JOINT, folded.rstrip("*"))[0], keyword))
                continue
            run_together = {"".join(words[:-1]) + form for form in inflections(words[-1])}
            for word in inflections(words[0]) | run_together:
                self._by_word[word].append(keyword)

    def found_in(self, text: str) -> set[str]:
        if not (self._by_word or self._by_substring):
            return set()
        mixed_case = (token for token in set(text.split()) if token[1:] != token[1:].lower())
        folded = fold(f"{text} | {split_identifier(' | '.join(mixed_case))}")
        words = set(_words().findall(" ".join(set(folded.split()))))
        likely = {
            keyword for word in words & self._by_word.keys() for keyword in self._by_word[word]
        }
        likely |= {keyword for start, keyword in self._by_substring if start in folded}
        return {keyword for keyword in likely if _occurs(keyword, folded)}


def split_identifier(token: str) -> str:
    return _HUMP.sub(" ", _ONE_WORD.sub(lambda name: name[0].capitalize(), token))


def fold(text: str) -> str:
    # Folding the Turkish İ leaves a dot above the i, which would split the word.
    return unicodedata.normalize("NFKC", text).casefold().replace("\u0307", "")


@functools.cache
def _words() -> re.Pattern[str]:
    return re.compile(_LETTER + "+")


@functools.cache
def _unspaced() -> re.Pattern[str]:
    return re.compile(f"[{UNSPACED}]")


def _occurs(keyword: str, text: str) -> bool:
    is_letter = _words().match
    for found in _spellings(keyword).finditer(text):
        start, end = found.span()
        joined_before = start and is_letter(text[start - 1]) and is_letter(text[start])
        joined_after = is_letter(text[end - 1]) and is_letter(text[end : end + 1])
        if not joined_before and (not joined_after or keyword.endswith("*")):
            return True
    return False


@functools.lru_cache(maxsize=4096)
def _spellings(keyword: str) -> re.Pattern[str]:
    words = [word for word in re.split(_JOINT, fold(keyword).rstrip("*")) if word]
    if not words:
        return re.compile(re.escape(keyword))
    choices = (sorted(inflections(word), key=len, reverse=True) for word in words)
    alternatives = (f"(?:{'|'.join(map(re.escape, forms))})" for forms in choices)
    return re.compile(f"{_JOINT}*+".join(alternatives))
