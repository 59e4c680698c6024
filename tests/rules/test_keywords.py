import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowrail.rules.keywords import KeywordIndex


@pytest.mark.parametrize(
    ("keyword", "hits", "misses"),
    [
        ("migration", ["Migrations!", "run_migration", "runMigration()"], ["immigration"]),
        ("migrations", ["a migration"], []),
        ("cache", ["CACHED", "caching", "caches"], ["cachet", "apache"]),
        ("caching", ["the cache"], []),
        ("query", ["queries", "queried", "querying"], ["jquery"]),
        ("commit", ["committed", "committing"], ["committee"]),
        ("plan", ["planning"], ["planes", "planet", "explanation"]),
        ("index", ["indexes", "indices"], []),
        ("auth", ["src/auth/login.ts", "AuthService"], ["author", "oauth"]),
        ("container", ["containers"], ["contains"]),
        ("string", ["strings"], ["str"]),
        ("java", ["Java 21"], ["JavaScript", "javascript"]),
        ("GraphQL", ["graphql", "useGraphQL"], ["graph"]),
        ("API", ["APIs", "APIClient", "APIを修正"], ["rapid", "capital"]),
        ("go", ["in Go."], ["going", "good"]),
        ("feature flag", ["feature-flags", "Feature\nflag", "isFeatureFlagOn"], ["flag a feature"]),
        ("c++", ["C++20", "in c++."], ["c", "abc++"]),
        ("c#", ["C#"], ["c"]),
        (".env", ["the .env file"], ["env", ".envoy"]),
        ("next.js", ["Next.js"], ["next, js"]),
        ("migrat*", ["migrate", "Migratory"], ["emigrate"]),
        ("миграци*", ["МИГРАЦИИ"], []),
        ("決済", ["この決済を直して"], ["決定"]),
        ("데이터베이스", ["데이터베이스를"], []),
        ("ฐานข้อมูล", ["แก้ฐานข้อมูลนี้"], []),
        ("भुगतान", ["यह भुगतान है"], []),
        ("café", ["CAFE\u0301"], ["cafe"]),
        ("straße", ["STRASSE"], []),
        ("sql", ["ＳＱＬ"], ["nosqlite"]),
    ],
)
def test_matching(keyword, hits, misses):
    index = KeywordIndex([keyword])
    assert [text for text in hits + misses if index.found_in(text)] == hits


@given(st.text(min_size=1).filter(str.strip))
def test_any_keyword_finds_itself(keyword):
    assert KeywordIndex([keyword]).found_in(f"about {keyword} now") == {keyword}
