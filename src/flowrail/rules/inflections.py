"""The ordinary English forms of a word.

A stemmer would go too far: `container` would match "contains", and `production` "product".
"""

import re

_DOUBLES_ITS_END = re.compile(r"[^aeiou][aeiou][bdglmnprt]$")
_ONE_SYLLABLE = re.compile(r"[^aeiou]*[aeiou][^aeiou]")
_IRREGULAR = (
    ("index", "indices"),
    ("schema", "schemata"),
    ("matrix", "matrices"),
    ("child", "children"),
    ("analysis", "analyses"),
    ("build", "built"),
    ("write", "wrote", "written"),
    ("send", "sent"),
    ("pay", "paid"),
)


def inflections(word: str) -> set[str]:
    if len(word) == 1 or not (word.isascii() and word.isalpha()):
        return {word}
    if len(word) == 2:
        return {word, word + "s"}
    bases = {base for base in _possible_bases(word) if word in _forms(base)}
    return {form for base in bases for form in _forms(base)}


def _possible_bases(word: str) -> set[str]:
    bases = {word, *(family[0] for family in _IRREGULAR if word in family)}
    for ending, restored in (("s", ""), ("es", ""), ("ies", "y"), ("ied", "y")):
        if word.endswith(ending) and not word.endswith("ss"):
            bases.add(word.removesuffix(ending) + restored)
    for ending in ("ing", "ed"):
        stem = word.removesuffix(ending)
        if stem != word and re.search("[aeiouy]", stem):
            bases |= {stem, stem + "e", stem[:-1]}
    return {base for base in bases if len(base) >= 3}


def _forms(base: str) -> set[str]:
    forms = {base, *(form for family in _IRREGULAR if family[0] == base for form in family)}
    if re.search("[^aeiou]y$", base):
        return forms | {base[:-1] + "ies", base[:-1] + "ied", base + "ing"}
    forms.add(base + "s")
    if base.endswith(("s", "x", "z", "ch", "sh", "o")):
        forms.add(base + "es")
    stems = {base.removesuffix("e")}
    if base.endswith("ue"):
        forms.add(base + "ing")
    if _DOUBLES_ITS_END.search(base):
        doubled = {base + base[-1]}
        stems = doubled if _ONE_SYLLABLE.fullmatch(base) else stems | doubled
    return forms | {stem + ending for stem in stems for ending in ("ing", "ed")}
