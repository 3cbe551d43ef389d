"""The QA generators: templates for the guide, and pairs that a language model writes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import Call
from mteqa.tasks.chores.modules.words import mentions
from mteqa.tasks.chores.ops import GENERATOR, Pair
from mteqa.worlds.simulators.things.kinds import DISHES, OPEN, PLACE, WHOLES, lifts

LOCATION, DIRECTION, APPEARANCE = TEMPLATES = (
    "Where is the {}?",
    "Which way is the {}?",
    "What does the {} look like?",
)
_SENTENCES = {
    "pick_up": "pick up the {}",
    "place": "put it on the {}",
    "open": "open the {}",
    "close": "close the {}",
    "toggle_on": "turn on the {}",
    "toggle_off": "turn off the {}",
    "slice": "slice the {}",
    "pour": "pour it into the {}",
}


def current(plan: Sequence[str]) -> list[tuple[str, str]]:
    """The subgoal in hand, and the one that it is for if it only opens something. Questions about
    any later one would come too early."""
    steps = [(verb, name) for each in plan for verb, _, name in [each.partition(" ")] if name]
    return steps[: 1 + (steps[0][0] == OPEN)] if steps else []


@module(slots=[GENERATOR], sensors=())
def templates(call: Call) -> list[Pair]:
    found = []
    for verb, name in current(call.args[1]):
        small = lifts(name) and name not in WHOLES
        forms = [DIRECTION, *[LOCATION] * small, *[APPEARANCE] * (name in DISHES and verb != PLACE)]
        found += [Pair(form.format(name)) for form in forms]
    return found


def fits(pair: Pair, reread: str) -> bool:
    """Whether the question is one, does not give its answer away, and has that answer again when
    it is put to a model that reads only the subgoal."""
    question, answer = pair.question.strip(), pair.answer or ""
    named, told = set(mentions(answer)), set(mentions(reread))
    asks = re.fullmatch(r"(?:what|where|which|how)\b.*\?", question, re.I)
    return bool(asks and named and named == told and not named & set(mentions(question)))


class Written:
    """Each answer is the object of the current subgoal, and a model writes the question to it."""

    slots = (GENERATOR,)

    def __init__(
        self, model: str = "google/flan-t5-base", templates: bool = True, device: str = "cpu"
    ) -> None:
        from mteqa.modules.pretrained import load_pretrained

        self._model, self._tokenizer = load_pretrained("AutoModelForSeq2SeqLM", model, device)
        self._templates, self.pair_for = templates, lru_cache(4096)(self._pair)

    def __call__(self, call: Call) -> list[Pair]:
        own = (self.pair_for(*each) for each in current(call.args[1]))
        return [pair for pair, fitting in own if fitting] + (templates(call) * self._templates)

    def _pair(self, verb: str, name: str) -> tuple[Pair, bool]:
        context = f"Next, I should {_SENTENCES.get(verb, verb + ' the {}').format(name)}."
        question = self._say(
            f"Write a question about the text whose answer is given.\n"
            f"Text: {context}\nAnswer: the {name}\nQuestion:"
        )
        pair = Pair(question, f"The {name}.")
        return pair, fits(pair, self._say(f"{context}\nAnswer briefly: {question}"))

    def _say(self, prompt: str) -> str:
        given: Any = self._tokenizer(prompt, return_tensors="pt").to(self._model.device)
        written = self._model.generate(**given, max_new_tokens=24, do_sample=False)[0]
        return str(self._tokenizer.decode(written, skip_special_tokens=True)).strip()
