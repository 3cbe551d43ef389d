from collections import Counter
from contextlib import suppress
from itertools import product

import pytest

import mteqa
from mteqa.executor.binding.wiring import wire
from mteqa.executor.episode import Episode, Limits
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.memo import Memo
from mteqa.executor.playthrough import Failed, Playthrough
from mteqa.executor.scheduler import alone
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.worlds.simulators.builtin import BuiltinSimulator

QUESTION = "Is the bed in the bedroom bigger than the fridge in the kitchen?"


def diary(call):
    """Changes its state in place, as a map would."""
    kept = call.state or []
    kept.append(call.last_action)
    return kept


def fragile(call):
    if call.op == "nav_object" and call.step == 2:
        raise RuntimeError("full")


@mteqa.module(memory=diary)
def counts_steps(call):
    return float(len(call.memory))


@mteqa.module(memory=diary)
def walks_by_memory(call):
    return mteqa.STOP if call.step > 3 else ["left", "forward", "right"][len(call.memory) % 3]


@mteqa.module(memory=fragile)
def trusts_fragile(call):
    return True


@pytest.fixture(scope="module")
def setting(flat):
    spawn = mteqa.run(QUESTION, flat, "oracle").episode.spawn
    episode = Episode(mteqa.parse(QUESTION), flat, spawn, "k", Limits(episode=70, instruction=25))
    return Interpreter(LANGUAGE, BuiltinSimulator()), episode


def played(memo, episode, wiring):
    run = Playthrough(memo, episode, lambda program: (wiring, {}))
    with suppress(Failed):
        alone(run.start())
    return run.trace()


def wirings(program, choices):
    agents = [mteqa.load_agent("oracle", use={key: module}).used for key, module in choices.items()]
    oracle = mteqa.load_agent("oracle")
    for mask in product([False, True], repeat=len(agents)):
        used = [each for on, (each,) in zip(mask, agents, strict=True) if on]
        yield wire(program, oracle.using(used), LANGUAGE)[0]


def test_it_gives_what_separate_runs_give_with_memories_faults_and_a_step_budget(setting):
    interpreter, episode = setting
    choices = {
        "nav_room.navigate": "random-walk",
        "nav_room.select": "oracle:noise=0.5",
        "nav_object.navigate": walks_by_memory,
        "query": counts_steps,
        "compare": trusts_fragile,
    }
    memo, errors = Memo(interpreter), set()
    for wiring in wirings(episode.program, choices):
        memoised, plain = played(memo, episode, wiring), alone(interpreter.episode(episode, wiring))
        ours, theirs = memoised.to_json(), plain.to_json()
        if plain.error:  # Scores are not kept of an instruction that a watching memory failed.
            ours["instructions"][-1]["scores"] = theirs["instructions"][-1]["scores"]
        assert ours == theirs
        errors.add(plain.error is not None)
    assert errors == {False, True}


def test_an_instruction_runs_once_whatever_comes_after_it_or_only_watches(setting):
    interpreter, episode = setting
    starts = Counter()

    def stays(call):
        starts[call.phrase] += 1
        return mteqa.STOP

    choices = {"0.navigate": stays, "query": counts_steps, "compare": "oracle:noise=1"}
    memo = Memo(interpreter)
    for wiring in wirings(episode.program, choices):
        played(memo, episode, wiring)
    assert starts == {"bedroom": 1}
