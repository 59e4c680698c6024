import pytest
from hypothesis import given
from hypothesis import strategies as st
from pathspec import PathSpec

from flowrail.errors import FlowError
from flowrail.globs import best_match, compile_pattern


def matches(patterns, path):
    return bool(best_match([glob for p in patterns for glob in compile_pattern(p)], path))


@pytest.mark.parametrize(
    ("patterns", "yes", "no"),
    [
        (["*.sql"], "db/deep/1.sql", "db/1.sqlite"),
        (["db/**/*.sql"], "db/1.sql", "old/db/1.sql"),
        (["db/"], "services/db/1.sql", "db.py"),
        (["/Makefile"], "Makefile", "lib/Makefile"),
        (["./src/**"], "src/a/b.ts", "lib/src/b.ts"),
        (["./setup.py"], "setup.py", "lib/setup.py"),
        (["ui/**/*.{css,scss}"], "ui/a/b.scss", "ui/a/b.less"),
        (["{api,web/{app,lib}}/**"], "web/lib/a", "web/b"),
        (["core/**", "!**/*.stories.tsx"], "core/a.tsx", "core/a.stories.tsx"),
        (["**", "!gen/**", "gen/keep.ts"], "gen/keep.ts", "gen/api.ts"),
        (["app/[id]/**"], "app/[id]/page.tsx", "app/i/page.tsx"),
        (["app/[[...slug]]/*.tsx"], "app/[[...slug]]/page.tsx", "app/s/page.tsx"),
        (["app/[user-id]/**"], "app/[user-id]/a", "app/u/a"),
        (["pages/[id].tsx"], "pages/[id].tsx", "pages/id.tsx"),
        (["*.[ch]"], "lib/a.h", "lib/a.o"),
        (["v/[0-9]/**"], "v/3/a", "v/x/a"),
        (["src\\api\\**"], "src/api/a.ts", "src/b.ts"),
        (["my docs/(auth)/*"], "my docs/(auth)/a", "my docs/auth/a"),
    ],
)
def test_matching(patterns, yes, no):
    assert matches(patterns, yes)
    assert not matches(patterns, no)


@pytest.mark.parametrize("pattern", ["{a,b}" * 20, "{1..99999999}", "*a" * 12, "#x", "!"])
def test_a_pattern_that_is_too_costly_or_empty_is_refused(pattern):
    with pytest.raises(FlowError):
        compile_pattern(pattern)


@given(
    st.lists(st.sampled_from(["a", "ab", "*", "**", "a*", "?b", "*.b"]), min_size=1, max_size=3),
    st.lists(st.sampled_from(["a", "ab", "b", "a.b"]), min_size=1, max_size=4),
)
def test_plain_patterns_agree_with_gitignore(pattern_names, path_names):
    pattern, path = "/".join(pattern_names), "/".join(path_names)
    assert matches([pattern], path) == PathSpec.from_lines("gitignore", [pattern]).match_file(path)


NAMES = st.sampled_from(["a", "b", "é", "文", "a b", "a.b"])
PATHS = st.lists(NAMES, min_size=1, max_size=4).map("/".join)
PATTERNS = st.lists(NAMES | st.sampled_from(["*", "**", "*.b"]), min_size=1, max_size=3).map(
    "/".join
)


@given(st.lists(PATTERNS, min_size=2, max_size=4), PATHS)
def test_braces_match_what_one_of_their_choices_does(choices, path):
    assert matches([f"{{{','.join(choices)}}}"], path) == matches(choices, path)


@given(st.lists(st.tuples(st.sampled_from(["", "!"]), PATTERNS), min_size=1, max_size=4), PATHS)
def test_the_last_pattern_that_matches_decides(signed, path):
    signs = [sign for sign, pattern in signed if matches([pattern], path)]
    assert matches(map("".join, signed), path) == (signs[-1:] == [""])


@given(st.lists(st.sampled_from([*"{},[]!*?/\\-.^ a#", "**", "..", "z-a", "[:"]), max_size=12))
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_any_pattern_is_refused_or_can_be_matched(pieces):
    try:
        globs = compile_pattern("".join(pieces))
    except FlowError:
        return
    assert globs
    assert all(glob.regex.pattern == glob.expression for glob in globs)
