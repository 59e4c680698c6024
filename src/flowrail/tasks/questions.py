"""Decision requests. Each is a section of its task, so it travels with it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from flowrail.errors import FlowError
from flowrail.rules.outline import sections_of
from flowrail.tasks.markdown import (
    as_prose,
    fields_of,
    joined,
    one_line,
    sections_under,
    with_addition,
    with_lines_after,
)

_HEADING = re.compile(r"(?i)(q\d{1,6})[:.]\s*(.*)")
_SECTION = re.compile("(?i)questions")
_LABEL_END = re.compile(r" [-\u2013\u2014] |: ")


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    options: tuple[str, ...] = ()
    recommended: str = ""
    context: str = ""
    blocks: str = ""
    answer: str = ""

    def option_named(self, name: str) -> str | None:
        wanted = name.casefold()
        return next((o for o in self.options if wanted in (o.casefold(), _label(o))), None)

    @property
    def markdown(self) -> str:
        fields = [
            *(("Option", option) for option in self.options),
            *(("Recommended", self.recommended), ("Blocks", self.blocks), ("Answer", self.answer)),
        ]
        listed = "\n".join(f"- {name}: {one_line(value)}" for name, value in fields if value)
        return joined(f"### {self.id}: {one_line(self.text)}", as_prose(self.context), listed)

    def __str__(self) -> str:
        options = f" Options: {'; '.join(self.options)}." * bool(self.options)
        advice = f" Recommended: {self.recommended}." * bool(self.recommended)
        return f"{self.id}: {self.text}{options}{advice}"


def questions_in(text: str) -> list[Question]:
    found = []
    for section, _ in sections_under(text, _SECTION):
        pairs = list(fields_of(section.text))
        # A plan may well number its own settled questions, as Q1. A request is q1, or has options.
        is_request = section.title.startswith("q") or "option" in dict(pairs)
        if is_request and (heading := _HEADING.fullmatch(section.title)):
            fields, options = dict(pairs), tuple(text for name, text in pairs if name == "option")
            context = section.text.removeprefix(section.heading).partition("\n- Option:")[0]
            values = (fields.get(name, "") for name in ("recommended", "blocks", "answer"))
            recommended, blocks, answer = values
            context = context.strip() if options else ""
            number, words = heading[1].lower(), heading[2]
            found.append(Question(number, words, options, recommended, context, blocks, answer))
    return found


def next_id(questions: Sequence[Question]) -> str:
    return f"q{max((int(question.id[1:]) for question in questions), default=0) + 1}"


def with_question(text: str, question: Question) -> str:
    if not question.text.strip():
        raise FlowError("The question is blank.")
    if question.recommended and not question.option_named(question.recommended):
        options = ", ".join(f'"{option}"' for option in question.options) or "none are given"
        raise FlowError(f"The recommendation has to be one of the options: {options}.")
    changed = with_addition(text, "Questions", question.markdown)
    if len(questions_in(changed)) <= len(questions_in(text)):
        raise FlowError(
            'The task needs its "Questions" as a `##` section, with no open code block.'
        )
    return changed


def with_answer(text: str, question_id: str, answer: str) -> str:
    known = {question.id: question for question in questions_in(text)}
    if not (question := known.get(question_id.lower())):
        raise FlowError(f"There is no question {question_id}. It has {', '.join(known) or 'none'}.")
    if question.answer:
        raise FlowError(f"{question.id} has been answered: {question.answer}")
    if not answer.strip():
        raise FlowError("The answer is blank.")
    sections, own = sections_of(text), re.compile(rf"(?i){question.id}[:.]")
    at = max(at for at, s in enumerate(sections) if own.match(s.title))
    return with_lines_after(sections, at, f"- Answer: {one_line(answer)}")


def _label(option: str) -> str:
    """Of "Keycloak - self-hosted", the name."""
    return _LABEL_END.split(option)[0].strip().casefold()
