import itertools
import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowrail.journal.log import Journal
from flowrail.journal.verify import verify


def filled(folder, entries=5, max_bytes=1e6):
    journal = Journal(folder / "journal", folder / "key")
    for number in range(entries):
        journal.append({"event": "tool", "number": number}, max_bytes)
    return journal


@pytest.fixture
def journal(tmp_path):
    return filled(tmp_path)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return (tmp_path_factory.mktemp("journal") for _ in itertools.count())


def kinds(journal):
    return [finding.kind for finding in verify(journal).findings]


def test_a_journal_that_nobody_touched_is_intact(journal, tmp_path):
    assert (verify(journal).entries, kinds(journal)) == (5, [])
    assert stat.S_IMODE((tmp_path / "key").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda lines: [line.replace(b'"number":2', b'"number":7') for line in lines], ["edited"]),
        (lambda lines: [line.replace(b'"number":4', b'"number":44') for line in lines], ["edited"]),
        (lambda lines: [*lines[:2], b"{}\n", *lines[2:]], ["edited"]),
        (lambda lines: [lines[0], lines[2], lines[1], *lines[3:]], ["reordered"]),
        (lambda lines: [*lines, lines[-1]], ["reordered"]),
        (lambda lines: [lines[0], *lines[2:]], ["removed"]),
        (lambda lines: lines[1:], ["removed"]),
        (lambda lines: lines[:3], ["truncated"]),
        (lambda lines: [*lines[:4], lines[4][:30]], ["truncated", "truncated"]),
        (lambda lines: [], ["truncated"]),
    ],
)
def test_tampering_is_named_and_later_entries_do_not_hide_it(journal, change, expected):
    path = journal.path(1)
    path.write_bytes(b"".join(change(path.read_bytes().splitlines(keepends=True))))
    assert kinds(journal) == expected
    journal.append({"event": "tool"}, 1e6)
    assert not verify(journal).is_intact
    assert list(journal.entries())[-1]["n"] == 6


def test_an_entry_of_another_journal_under_the_same_key_is_found(journal, tmp_path):
    other = Journal(tmp_path / "other", tmp_path / "key")
    for _ in range(2):
        other.append({"event": "prompt"}, 1e6)
    lines = journal.path(1).read_bytes().splitlines(keepends=True)
    lines[1] = other.path(1).read_bytes().splitlines(keepends=True)[1]
    journal.path(1).write_bytes(b"".join(lines))
    assert set(kinds(journal)) == {"edited"}


@pytest.mark.parametrize("lost", ["journal/head", "key"])
def test_a_lost_head_or_key_stays_on_record(journal, tmp_path, lost):
    (tmp_path / lost).unlink()
    journal = Journal(journal.folder, tmp_path / "key")
    assert "unvouched" in kinds(journal)
    journal.append({"event": "tool"}, 1e6)
    assert "unvouched" in kinds(journal)
    assert "removed" not in kinds(journal)


@given(st.integers(0, 200))
def test_a_crash_at_any_byte_is_told_from_tampering(folders, written):
    journal = filled(next(folders), entries=2)
    head, size = (journal.folder / "head").read_bytes(), journal.path(1).stat().st_size
    journal.append({"event": "tool", "text": "lost"}, 1e6)
    whole = journal.path(1).read_bytes()
    journal.path(1).write_bytes(whole[: size + written])
    (journal.folder / "head").write_bytes(head)
    expected = ["crash"] * (size < size + written < len(whole))
    assert kinds(journal) == expected
    journal.append({"event": "tool", "text": "next"}, 1e6)
    assert kinds(journal) == expected
    assert list(journal.entries())[-1]["text"] == "next"


@given(st.integers(0, 10_000), st.integers(1, 255))
def test_any_changed_byte_is_found(folders, position, difference):
    journal = filled(next(folders), entries=3)
    content = bytearray(journal.path(1).read_bytes())
    content[position % len(content)] ^= difference
    journal.path(1).write_bytes(content)
    assert not verify(journal).is_intact


def test_the_oldest_entries_make_room_and_the_rest_still_verifies(tmp_path):
    journal = filled(tmp_path, entries=400, max_bytes=8_000)
    files = sorted(journal.folder.glob("*.jsonl"))
    assert 6_000 < sum(path.stat().st_size for path in files) <= 8_200
    assert (kinds(journal), list(journal.entries())[-1]["number"]) == ([], 399)
    files[0].unlink()
    assert kinds(journal) == ["removed"]


def test_writers_at_once_make_one_chain(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        journal, *_ = pool.map(lambda _: filled(tmp_path, entries=25), range(8))
    assert (verify(journal).entries, kinds(journal)) == (200, [])


def test_lines_are_plain_json(journal):
    first = json.loads(journal.path(1).read_text().splitlines()[0])
    assert list(first) == ["n", "prev", "at", "event", "number", "mac"]
