"""The planner as ELBA has it: T5, from a task and the subgoals so far to those that remain."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import Call
from mteqa.modules.pretrained import load_pretrained
from mteqa.tasks.chores.ops import PLANNER
from mteqa.worlds.simulators.things.kinds import VERBS


def prompt_for(task: str, done: Sequence[str]) -> str:
    return f"task: {task.strip()} done: {', '.join(done) or 'nothing'}"


def in_words(subgoals: Sequence[str]) -> list[str]:
    """As in the paper, each walk is a subgoal too.

    >>> in_words(["pick_up mug", "toggle_on faucet"])
    ['find mug', 'pick up mug', 'find faucet', 'toggle on faucet']
    """
    steps, last = [], None
    for verb, _, name in (subgoal.partition(" ") for subgoal in subgoals):
        steps += [*[f"find {name}"] * (name != last), f"{verb.replace('_', ' ')} {name}"]
        last = name
    return steps


@module(sensors=["collision"])
def _deeds(call: Call) -> tuple[str, ...]:
    """A memory of the interactions that have succeeded."""
    done = " " in (call.last_action or "") and not call.observation["collision"]
    return (*(call.state or ()), *[str(call.last_action).partition(" #")[0]] * done)


class T5Planner:
    slots = (PLANNER,)
    memory = staticmethod(_deeds)

    def __init__(self, model: str, device: str = "cpu") -> None:
        self._model, self._tokenizer = load_pretrained("AutoModelForSeq2SeqLM", model, device)
        self._one = lru_cache(4096)(lambda prompt: self.write([prompt])[0])

    def __call__(self, call: Call) -> list[str]:
        steps = self._one(prompt_for(call.phrase, in_words(call.memory))).split(", ")
        verbs = {verb.replace("_", " ") + " ": verb for verb in VERBS}
        return [
            f"{v} {step[len(k) :]}"
            for step in steps
            for k, v in verbs.items()
            if step.startswith(k)
        ]

    def write(self, prompts: Sequence[str]) -> list[str]:
        given = self._tokenizer(list(prompts), return_tensors="pt", padding=True)
        written = self._model.generate(**given.to(self._model.device), max_new_tokens=96)
        return list(self._tokenizer.batch_decode(written, skip_special_tokens=True))
