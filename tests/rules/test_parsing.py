from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowrail.rules.parsing import parse_rule
from flowrail.rules.sources import Source

OWN = Source("project", Path())


def parse(header, always=False):
    return parse_rule("r", "r.md", f"---\n{header}\n---\nBody.\n", always, OWN)


@pytest.mark.parametrize(
    "header",
    [
        'patterns: ["**/*.{css,scss}", "!gen/**"]',
        "patterns: [**/*.{css,scss}, !gen/**]",
        "patterns: **/*.{css,scss}, !gen/**",
        'patterns: "**/*.{css,scss}, !gen/**"',
        "patterns: '**/*.{css,scss}', '!gen/**'  # styles",
        "Patterns :\n- **/*.{css,scss}\n\n- !gen/** # not ours",
        "patterns:\n\t- '**/*.{css,scss}'\n\t- \u201c!gen/**\u201d",
        'patterns: [\n  "**/*.{css,scss}",\n  "!gen/**",\n]',
        'patterns:\n  [\n    "**/*.{css,scss}",\n    "!gen/**"\n  ]',
        "patterns: |\n  **/*.{css,scss}\n  !gen/**",
    ],
)
def test_every_way_to_write_a_list(header):
    rule, problems = parse(header)
    assert (rule.patterns, problems) == (("**/*.{css,scss}", "!gen/**"), [])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Use when: money moves", "Use when: money moves"),
        ("`Money` values", "`Money` values"),
        ("'It''s money'", "It's money"),
        ('"Money" values', '"Money" values'),
        (">\n  Money\n  values", "Money values"),
        ("Money\n  values", "Money values"),
        ('"Money\n  values"', "Money values"),
        ("C# and issue #4  # a comment", "C# and issue #4"),
    ],
)
def test_relevance_is_read_as_meant(written, meant):
    assert parse(f"relevance: {written}")[0].relevance == meant


def test_keywords_stay_text():
    assert parse("keywords: [404, on, no, 1.10, c#, @Inject, don't, won't]")[0].keywords == (
        ("404", "on", "no", "1.10", "c#", "@Inject", "don't", "won't")
    )


@pytest.mark.parametrize(
    ("header", "line", "message"),
    [
        ("relevance: x\npattern: a/**", 3, "Did you mean `patterns`?"),
        ("keywords: a\nphases: [implement]", 3, "`implement` is not a phase"),
        ("keywords: a\naudience: mian", 3, "Did you mean `main`?"),
        ("keywords: a\npatterns:\n  nested: x", 3, "must be text"),
        ("patterns: '!a'", 2, "Negations alone"),
        ("name: x", 1, "Nothing selects"),
        ("keywords: a\npatterns: [a, b", 3, "not YAML"),
        ("just words", 2, "`key: value`"),
        ("keywords: " + "[" * 4000, 2, "not YAML"),
        ("relevance: " + "x" * 20_000, 1, "over 10,000"),
    ],
)
def test_a_fault_is_named_with_its_line(header, line, message):
    [problem] = parse(header)[1]
    assert problem.line == line
    assert message in problem.message


def test_a_bad_pattern_leaves_the_others_working():
    rule, problems = parse("patterns: ['{1..9999}', 'db/**']")
    assert (len(rule.globs), len(problems)) == (1, 1)


def test_signals_in_an_always_on_rule_are_reported():
    assert "no effect" in parse("keywords: a", always=True)[1][0].message


def test_blank_lines_above_the_frontmatter_count_in_line_numbers():
    _, [problem] = parse_rule(
        "r", "r.md", "\n\n---\nkeywords: a\npatterns: [a\n---\nBody", False, OWN
    )
    assert problem.line == 5


def test_a_rule_in_the_body_is_not_frontmatter():
    assert (
        parse_rule("r", "r.md", "One\n---\nTwo\n---\n", True, OWN)[0].body == "One\n---\nTwo\n---"
    )


@given(st.lists(st.sampled_from(["patterns:", "keywords: ", *"\n\n -[]{},*!\"'#:|&a\\\0"])))
def test_no_header_raises(pieces):
    rule, problems = parse("".join(pieces))
    assert rule or problems
