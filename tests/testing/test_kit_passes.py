"""The package's own executor, modules, simulator and controller go through the kit."""

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import mteqa
from mteqa import testing
from mteqa.executor.binding.wiring import wire
from mteqa.executor.episode import Episode
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.modules.builtin import ORACLE
from mteqa.worlds.simulators.builtin import BuiltinSimulator


class Ours:
    def __call__(self, program, house):
        return mteqa.run(program, house, "oracle").answer

    def batch(self, pairs):
        episodes = [Episode(*pair, mteqa.run(*pair, "oracle").episode.spawn) for pair in pairs]
        jobs = [(each, wire(each.program, ORACLE, LANGUAGE)[0]) for each in episodes]
        done = {id(t.episode): t for t in Interpreter(LANGUAGE, BuiltinSimulator()).run(jobs)}
        return [done[id(each)].answer for each in episodes]


def test_the_interpreter_with_oracles():
    assert len(testing.check_executor(Ours(), testing.ALL, examples=24)) == 9


def test_the_reference_semantics_keeps_the_laws():
    assert len(testing.check_executor(mteqa.reference, testing.ALL)) == 9


def test_the_independent_executor_of_30_lines(cli, examples):
    path = examples / "testing" / "executor.py"
    assert len(path.read_text().splitlines()) <= 30
    assert cli("verify", f"{path}:execute", "--json").json["ok"]


@pytest.mark.parametrize(
    ("module", "flags"),
    [
        ("oracle", {"privileged": True}),
        ("oracle:noise=0.5", {"privileged": True, "examples": 40}),
        ("oracle", {"slots": ["compare", "count"], "exact": True}),
        ("random-walk", {}),
    ],
)
def test_the_modules(module, flags):
    assert len(testing.check_module(module, **{"examples": 6, **flags})) >= 4


def test_the_simulator_and_the_controller():
    assert len(testing.check_simulator(BuiltinSimulator(), examples=5)) == 6
    assert testing.check_controller()


@settings(max_examples=60)
@given(st.data())
def test_any_bindings_of_a_fitting_program_run_and_can_be_shown(data):
    house = data.draw(testing.houses())
    program = data.draw(testing.programs(house))
    trace = mteqa.run(program, house, "oracle", use=data.draw(testing.bindings(program)))
    assert trace.error is None
    assert trace.correct or trace.failure.cause != "label disputed"


@settings(max_examples=60)
@given(testing.ill_typed_programs())
def test_an_ill_typed_program_is_refused_as_text_too(program):
    with pytest.raises(mteqa.CheckError):
        mteqa.parse(str(program))


@settings(max_examples=80)
@given(testing.questions() | testing.houses().flatmap(testing.questions))
def test_every_question_parses(question):
    assert mteqa.parse(question).instructions


def test_examples_shrink_to_a_few_lines():
    quiet = settings(database=None, max_examples=500)
    program = find(testing.programs(), lambda each: "count(" in str(each), settings=quiet)
    assert len(program.instructions) <= 4
    house = find(
        testing.houses(), lambda each: any(i.enclosed for i in each.objects), settings=quiet
    )
    assert (len(house.rooms), len(house.objects)) <= (1, 4)


def test_only_the_ops_asked_for_are_used():
    seen = set()

    def spy(program, house):
        seen.update(each.op for each in program.instructions)
        assert not {"height", "width", "category"} & set(str(program).replace(")", "").split())
        return mteqa.reference(program, house)

    testing.check_executor(spy, examples=60)
    assert seen == testing.CORE
