import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowrail.shell import syntax
from flowrail.shell.analysis import analyse
from flowrail.shell.effects import Kind
from flowrail.shell.handlers import HANDLERS
from flowrail.shell.table import Row, Table, shipped_rows


def commands(text):
    return [command.words for command in analyse(text, "sh", "/shop", Table()).commands]


@pytest.mark.parametrize(
    ("text", "programs"),
    [
        ("a <<'E' 2>&1 | b; c\nnot a command\nE\nd", "a b c d"),
        ("a <<A && b <<B\n$(c)\nA\n`d`\nB", "c a d b"),
        ("if a <<E; then b; elif c; then d; else e; fi\nx\nE", "a b c d e"),
        ("a | b | c\nd 2>/dev/null |& e\n\\f", "a b c d e f"),
        ("exec > >(a) 2>&1; time (b); ! c &", "a exec b c"),
        ("export X=$(a) Y=${Z:-$(b)}; X[$(c)]=1; for ((i=$(d);;)); do e; done", "a b c d e"),
        ("case $X in $(a)) b ;; *) c ;; esac; until d; do e; done", "a b c d e"),
        ("a # b\nc#d 'e; f' \"g | h\"", "a c#d"),
        ("exit 1; a", "exit a"),
    ],
)
def test_no_command_is_lost_or_made_up(text, programs):
    assert [words[0] for words in commands(text)] == programs.split()


@pytest.mark.parametrize(
    "words",
    [
        r"""a\ b "c \" \$d \e" 'f\g' $'h\ti' "" x""y""",
        r"""a{b,c{d,e}} '{f,g}' {1..3} {h} \{i,j}""",
        '$two "$two" x$two"y" $empty "$empty"',
        '"${list[@]}" ${list[1]} "$list"',
        "${file%.*} ${file%%.*} ${file#*/} ${file##*/} ${file/a/b} ${file//a/b}",
        '${empty:-d} "${two:-d}" "$(echo a b)" $(printf "%s-%s " a b c d)',
        '"$(dirname $file)" "$(basename $file .gz)"',
    ],
)
def test_expansions_agree_with_bash(words):
    setup = "two='a  b'; empty=; list=(x 'y z'); file=a/b/a.tar.gz; "
    printed = subprocess.check_output(["bash", "-c", rf"{setup} printf '%s\0' {words}"], text=True)
    assert list(commands(f"{setup} show {words}")[-1][1:]) == printed.split("\0")[:-1]


@given(st.from_regex(r"[a-z./-]{1,4}( [a-z./@%+,:=-]{1,4}){0,3}", fullmatch=True))
def test_plain_words_are_read_as_the_parser_reads_them(text):
    def words(statements):
        [statement] = statements
        return [[part["Value"] for part in word["Parts"]] for word in statement["Cmd"]["Args"]]

    if not syntax._KEYWORD.match(text):
        assert words(syntax.parse(text)) == words(syntax.parse_fully(text))


def test_what_came_before_a_fault_still_counts():
    effects = analyse("touch a; bash -c '('", "sh", "/shop", Table()).effects
    assert [effect.kind for effect in effects] == [Kind.WRITES, Kind.DELEGATES, Kind.UNREADABLE]


def test_every_shipped_row_is_sound_and_every_handler_is_used():
    rows = [Row.parse(*row) for program in shipped_rows().values() for row in program]
    clauses = [clause for row in rows for clause in row.clauses]
    assert {c.selectors[0] for c in clauses if c.verb in ("with", "first", "else")} == {*HANDLERS}
