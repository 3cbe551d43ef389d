"""The slots in which a served model writes: the parser, the guide, the describer and the judge."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mteqa.dsl.program import Program
from mteqa.executor.calls import Call
from mteqa.executor.dialog import NAVIGATOR
from mteqa.executor.parser import Asked
from mteqa.executor.values import Unknown
from mteqa.modules.asking.terminal import way_in_words
from mteqa.modules.oracle.guide import shown_way
from mteqa.modules.parsers import grammar
from mteqa.modules.served.forms import OneOf, Prose, cannot_tell, without_thoughts
from mteqa.modules.served.model import Answer, Model, said_by_user
from mteqa.modules.served.pictures import picture_of


async def parse(model: Model, question: Asked) -> Program | str | Unknown:
    """The executor checks the program, and calls again with the checker's errors."""
    if model.settings.grammar_first and isinstance(program := grammar(question), Program):
        question.read_by = "grammar"
        return program
    templates = model.templates
    messages = [
        said_by_user(templates.filled("parse", language=question.prompt, question=question))
    ]
    for attempt in question.attempts:
        messages.append({"role": "assistant", "content": attempt.program})
        messages.append(said_by_user(templates.filled("parse_again", errors=attempt.errors)))
    completion, exchange = await model.complete(question, messages)
    question.log(exchange)
    text = without_thoughts(completion.text)
    return Unknown("the model could not write a program for it") if cannot_tell(text) else text


def _said(answer: Answer | Unknown) -> str | Unknown:
    return answer if isinstance(answer, Unknown) else str(answer.value)


def the_way(call: Call) -> str | Unknown:
    """What a person in a guide's place is told: the next few steps of the best way."""
    way = shown_way(call)
    return way if isinstance(way, Unknown) else "\n".join(way_in_words(way))


async def guide(
    model: Model, knowledge: Callable[[Call], str | Unknown], call: Call
) -> str | Unknown:
    dialog, facts = call.args[0].value, knowledge(call)
    if isinstance(facts, Unknown):
        return facts
    told = {"target": dialog.target, "facts": facts, "question": dialog.last(NAVIGATOR)}
    return _said(await model.ask(call, "guide", Prose(), **told))


async def describe(model: Model, call: Call) -> str | Unknown:
    pictures = list(map(picture_of, call.args[0].observations))
    return _said(await model.ask(call, "describe", Prose(), pictures))


async def judge(model: Model, case: Any) -> int | Unknown:
    told = {"question": case.question, "truth": case.truth, "answer": case.answer}
    answer = await model.ask(case, "judge", OneOf(tuple("12345"), may_decline=False), **told)
    return answer if isinstance(answer, Unknown) else int(answer.value)
