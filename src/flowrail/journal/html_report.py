"""The statistics as one page, which needs no script and no network."""

from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

from flowrail.journal.stats import Stats
from flowrail.journal.tables import ACTIONS, headline, tables_of
from flowrail.tables import Cell, Table, shown

MAX_BARS = 12

Bars = Mapping[str, Mapping[str, int]]

_MARK = '<meta name="generator" content="flowrail">'
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
{mark}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
<h1>{title}</h1>
<p>{headline}</p>
<main>
<div class="charts">{charts}</div>
{tables}
</main>
</html>
"""


def as_html(stats: Stats, project_name: str) -> str:
    broken = {
        name: {"before": rule.violations_before, "after": rule.violations_after}
        for name, rule in stats.rules.items()
    }
    tokens = {name: {"tokens": rule.tokens} for name, rule in stats.rules.items()}
    verdicts = {name: check.actions for name, check in stats.checks.items()}
    charts = [
        _chart("Tool calls by day", dict([*stats.days.items()][-MAX_BARS:]), (*ACTIONS, "pass")),
        _chart("Verdicts by check", _largest(verdicts), ACTIONS),
        _chart("Tokens by rule", _largest(tokens), ["tokens"]),
        _chart(
            "Broken, before and after the rule was shown", _largest(broken), ["before", "after"]
        ),
    ]
    return _PAGE.format(
        mark=_MARK,
        title=escape(f"Flow in {project_name}"),
        style=Path(__file__).with_name("report.css").read_text(encoding="utf-8"),
        headline=escape(headline(stats)),
        charts="\n".join(charts),
        tables="\n".join(map(_table, tables_of(stats))),
    )


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(200)
    return not start or _MARK.encode() in start


def _largest(bars: Bars) -> Bars:
    ordered = sorted(bars.items(), key=lambda bar: -sum(bar[1].values()))
    return {name: parts for name, parts in ordered[:MAX_BARS] if any(parts.values())}


def _chart(title: str, bars: Bars, series: Sequence[str]) -> str:
    if not bars:
        return ""
    longest, rows = max(sum(parts.values()) for parts in bars.values()), []
    for name, parts in bars.items():
        pieces = "".join(
            f'<i class="{kind}" style="width:{number / longest:.2%}" title="{number:,} {kind}"></i>'
            for kind in series
            if (number := parts.get(kind))
        )
        total = f'<span class="number">{sum(parts.values()):,}</span>'
        rows.append(f'<span>{escape(name)}</span><span class="bar">{pieces}</span>{total}')
    key = "".join(f'<i class="{kind}"></i>{kind}' for kind in series)
    chart = f'<p class="key">{key}</p><div class="bars">{"".join(rows)}</div>'
    return f"<section><h2>{title}</h2>{chart}</section>"


def _table(table: Table) -> str:
    headings = "".join(map(_cell, ["th"] * len(table.headings), table.headings, table.rows[0]))
    rows = ("".join(_cell("td", shown(cell), cell) for cell in row) for row in table.rows)
    body = "\n".join(f"<tr>{row}</tr>" for row in (headings, *rows))
    note = f"<p>{escape(table.note)}</p>" * bool(table.note)
    return f"<section><h2>{table.title}</h2><table>{body}</table>{note}</section>"


def _cell(tag: str, text: str, like: Cell) -> str:
    alignment = "" if isinstance(like, str) else ' class="number"'
    return f"<{tag}{alignment}>{escape(text)}</{tag}>"
