"""`infer` against probabilities worked by hand, and against the listed worlds."""

import math

import pytest
import torch
from attrs import evolve

import mteqa
from mteqa import testing

DEN = """
rooms: [{name: den, rect: [0, 0, 6, 4]}]
objects:
  - {category: chair, at: [1, 1], size: [0.5, 0.9, 0.5], color: red}
  - {category: chair, at: [3, 1], size: [0.6, 0.9, 0.6], color: red}
  - {category: desk, at: [5, 1], size: [1.2, 0.75, 0.6], color: blue}
  - {category: mug, on: desk, color: blue}
"""


@pytest.fixture
def den(house_from):
    return house_from(DEN)


def tensor(*values):
    return torch.tensor(values, dtype=torch.float64)


def plain(distribution):
    return {answer: float(chance.detach()) for answer, chance in distribution.items()}


def stools(house, chances, **more):
    chances = tensor(*chances)
    return mteqa.Belief(house, category={"stool": chances, "chair": 1 - chances}, **more)


def test_a_count_is_a_convolution(den):
    belief = mteqa.Belief(den, exists=tensor(0.5, 0.2, 1, 1))
    counts = plain(mteqa.infer("How many chairs are there?", belief))
    assert counts == pytest.approx({0: 0.4, 1: 0.5, 2: 0.1})
    assert list(counts) == [1, 0, 2]


def test_worlds_without_exactly_one_referent_go_to_none(den):
    red = tensor(1, 0, 0, 0)
    belief = stools(den, (0.5, 0.2, 0, 0), color={"red": red, "blue": 1 - red})
    colors = plain(mteqa.infer("What color is the stool?", belief))
    assert colors == pytest.approx({"red": 0.5 * 0.8, "blue": 0.5 * 0.2, None: 0.5})


def test_a_set_that_is_used_twice_is_not_counted_as_two(den):
    belief = mteqa.Belief(den, exists=tensor(0.5, 0.5, 1, 1))
    program = 'chairs = find_all("chair")\nand(exists(chairs), not(exists(chairs)))'
    assert plain(mteqa.infer(program, belief)) == {"no": 1}


def test_one_object_cannot_be_two_referents(den):
    belief = stools(den, (0.5, 0.5, 0, 0), exists=tensor(1, 1, 0, 0))
    bigger = plain(mteqa.infer("Is the stool bigger than the chair?", belief))
    assert bigger == pytest.approx({"yes": 0.25, "no": 0.25, None: 0.5})


def test_an_object_whose_holder_is_missing_rests_on_nothing(den):
    belief = mteqa.Belief(den, exists=tensor(1, 1, 0.7, 1))
    places = plain(mteqa.infer('place_of(nav_object("mug"))', belief))
    assert places == pytest.approx({"on the desk": 0.7, "above the floor": 0.3})


@pytest.mark.parametrize("file", ["color_in_room", "count", "either", "location", "containment"])
def test_a_certain_belief_gives_the_reference_answer(file, flat, examples):
    program = examples / "programs" / f"{file}.eqa"
    truth = mteqa.reference(program, flat)
    key = tuple(truth) if isinstance(truth, list) else truth
    assert plain(mteqa.infer(program, mteqa.Belief(flat))) == {key: 1}


@pytest.mark.parametrize(
    "program",
    [
        'query(nav_object("table"), color)',
        'count(find_all("chair"))',
        'count(find_all("recliner"))',
        'exists(find_all("wooden chair", nav_room("den")))',
        'count(find_all("door"))',
        'count(find_all("sofa/couch"))',
        'exists(find_all("shelf", on, biggest(find_all("object"))))',
        'filter(find_all("chair"), color, red)',
        'answer("How many chairs are there?")',
        'exists(keep_if(find_all("table"), "Is it wooden?"))',
        'query(room_of(unique(find_all("table", here()))), category)',
    ],
)
@pytest.mark.parametrize("is_complete", [True, False])
def test_what_a_name_means_depends_on_what_else_is_there(program, is_complete, den):
    names = ("table", "side table", "chair", "armchair", "door", "couch", "recliner")
    rows = tensor(
        (3, 3, 1, 1, 0, 0, 2), (0, 3, 3, 2, 2, 0, 0), (1, 0, 0, 4, 0, 5, 0), (0, 0, 5, 0, 0, 0, 5)
    )
    category = dict(zip(names, (rows / 10).T, strict=True))
    house = evolve(den, complete=is_complete)
    belief = mteqa.Belief(house, exists=tensor(0.9, 1, 0.6, 1), category=category)
    listed = testing.enumerate_worlds(program, belief, spawn=(2, 3, 0))
    assert plain(mteqa.infer(program, belief, spawn=(2, 3, 0))) == pytest.approx(listed)


def test_generated_programs_agree_with_the_listed_worlds_and_pass_gradcheck():
    def exactly(program, belief):
        return mteqa.infer(program, belief, samples=0)

    assert len(testing.check_inference(exactly, examples=60)) == 2


@pytest.mark.parametrize(
    ("spoil", "check"),
    [
        (lambda chances: {key: chance**1.01 for key, chance in chances.items()}, "listed worlds"),
        (lambda chances: {key: 2 * p - p.detach() for key, p in chances.items()}, "gradcheck"),
    ],
)
def test_the_kit_catches_wrong_probabilities_and_wrong_gradients(spoil, check):
    with pytest.raises(testing.CheckFailed, match=check):
        testing.check_inference(
            lambda *given: spoil(mteqa.infer(*given)), testing.CORE, examples=20
        )


def test_a_chance_of_0_or_1_still_has_its_gradient(den):
    exists = tensor(0, 0.25, 1, 1).requires_grad_()
    mteqa.infer("Is there a chair?", mteqa.Belief(den, exists=exists))["yes"].backward()
    assert exists.grad.tolist() == pytest.approx([0.75, 1, 0, 0])


def test_each_column_may_be_moved_by_itself_in_gradcheck(den):
    def probabilities(exists, stool, chair):
        belief = mteqa.Belief(den, exists=exists, category={"stool": stool, "chair": chair})
        counts = mteqa.infer("How many stools are there?", belief)
        return torch.stack([counts[count] for count in range(5)])

    stool = tensor(0.3, 0, 1, 0.5)
    inputs = [
        each.clone().requires_grad_() for each in (tensor(0.5, 1, 0.2, 0.9), stool, 1 - stool)
    ]
    assert torch.autograd.gradcheck(probabilities, inputs)


def test_a_belief_follows_its_tensors_through_training(den):
    exists = tensor(0.5, 0.5, 1, 1).requires_grad_()
    belief, optimiser = mteqa.Belief(den, exists=exists), torch.optim.SGD([exists], 0.1)
    for _ in range(3):
        optimiser.zero_grad()
        (-mteqa.infer("How many chairs are there?", belief)[2]).backward()
        optimiser.step()
    assert exists[0].item() == pytest.approx(0.5 * 1.1**3)


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float64])
def test_results_have_the_type_of_the_input(dtype, den):
    belief = mteqa.Belief(den, exists=torch.full((4,), 0.5, dtype=dtype))
    assert {each.dtype for each in mteqa.infer("Is there a mug?", belief).values()} == {dtype}


def test_a_batch_gives_what_its_programs_give_alone(den):
    exists = tensor(0.5, 0.2, 0.9, 0.6).requires_grad_()
    beliefs = [mteqa.Belief(den, exists=exists), mteqa.Belief(den, exists=exists**2)]
    questions = ["Is there a chair?", "Is there a mug?"]
    first, second = mteqa.infer(questions, beliefs)
    (first["yes"] + second["yes"]).backward()
    assert (first["yes"].item(), second["yes"].item()) == pytest.approx((0.6, 0.36))
    assert exists.grad.tolist() == pytest.approx([0.8, 0.5, 0, 1.2])
    assert len(mteqa.infer(questions, beliefs[0])) == 2
    with pytest.raises(mteqa.InputError, match="2 programs and 1 beliefs"):
        mteqa.infer(questions, beliefs[:1])


def test_a_hundred_uncertain_objects_are_counted_exactly(den):
    house = evolve(den, objects=tuple(evolve(den.objects[0], id=index) for index in range(100)))
    counts = mteqa.infer("How many stools are there?", stools(house, [0.3] * 100), samples=0)
    assert counts[30].item() == pytest.approx(math.comb(100, 30) * 0.3**30 * 0.7**70)


@mteqa.op("(Object) -> Count")
def twins(situation, item):
    return sum(other.category == item.category for other in situation.house.objects) - 1


@mteqa.op("(Objects) -> Objects")
def biggest_first(situation, items):
    return sorted(items, key=lambda item: -item.volume)


@mteqa.op("(Objects) -> Color")
def first_color(situation, items):
    return evolve(items[0], yaw=0).color


@mteqa.op("(Object) -> Category")
def holder(situation, item):
    return "nothing" if item.parent is None else situation.house.objects[item.parent].category


OWN = [twins, biggest_first, first_color, holder]
OWN += [mteqa.Attribute("warm", "Bool", lambda item: item.color == "red")]


@pytest.mark.parametrize(
    "program",
    [
        'twins(biggest(find_all("object")))',
        's = find_all("stool")\nif(exists(s), first_color(biggest_first(s)), green)',
        's = find_all("stool")\nunique(s)\nfirst_color(s)',
        'count(filter(biggest_first(find_all("stool")), color, red))',
        'holder(smallest(find_all("object")))',
        'count(filter(find_all("chair"), warm, yes))',
    ],
)
def test_a_users_op_needs_only_its_reference_meaning(program, den):
    red = tensor(0.6, 0.1, 0, 1)
    more = {"exists": tensor(0.9, 0.8, 0.5, 1), "color": {"red": red, "blue": 1 - red}}
    belief = stools(den, (0.5, 0.2, 0.3, 0), **more)
    listed = testing.enumerate_worlds(program, belief, language=OWN)
    assert plain(mteqa.infer(program, belief, language=OWN, samples=0)) == pytest.approx(listed)


def test_a_users_op_that_fails_in_a_possible_world_is_named(den):
    with pytest.raises(mteqa.InputError, match="first_color failed: IndexError"):
        mteqa.infer('first_color(find_all("stool"))', stools(den, (0.5, 0, 0, 0)), language=OWN)


def test_past_the_budget_it_samples_with_a_keyed_seed_and_says_so(den):
    exists = tensor(0.5, 0.2, 1, 1).requires_grad_()
    belief, question = mteqa.Belief(den, exists=exists), "Is there a chair?"
    with pytest.warns(mteqa.SamplingWarning, match="2,000 worlds, because .* over 5 steps"):
        alone, (_, batched), other = (
            mteqa.infer(question, belief, budget=5),
            mteqa.infer(["Is there a mug?", question], belief, budget=5),
            mteqa.infer(question, belief, budget=5, seed=1),
        )
    assert plain(alone) == plain(batched) != plain(other)
    assert (alone.exact, alone.samples) == (False, 2000)
    assert alone.error == pytest.approx(math.sqrt(0.6 * 0.4 / 2000), rel=0.05)
    assert abs(alone["yes"].item() - 0.6) < 4 * alone.error
    alone["yes"].backward()
    assert exists.grad[:2].tolist() == pytest.approx([0.8, 0.5], abs=0.08)
    with pytest.raises(mteqa.InputError, match="cannot be exact"):
        mteqa.infer(question, belief, budget=5, samples=0)


def test_uncertain_sizes_are_sampled_only_where_they_matter(den):
    belief = mteqa.Belief(den, exists=tensor(1, 0, 1, 1), size_spread=tensor(0.2, 0, 0, 0))
    assert mteqa.infer("What color is the chair?", belief).exact
    with pytest.warns(mteqa.SamplingWarning, match="sizes or places"):
        taller = mteqa.infer("Is the chair taller than the desk?", belief)
    truth = 0.5 * (1 + math.erf(math.log(0.9 / 0.75) / 0.2 / math.sqrt(2)))
    assert abs(taller["yes"].item() - truth) < 4 * taller.error
    assert [item.id for item, _ in taller.depends_on()] == [0]


def test_an_answer_depends_most_on_the_object_that_would_change_it_most(den):
    found = mteqa.infer("Is there a chair?", mteqa.Belief(den, exists=tensor(0.2, 0.5, 0.5, 0.5)))
    # Knowing the second chair makes it 1 or 0.2, from 0.6. Knowing the first makes it 1 or 0.5.
    changes = {item.id: change for item, change in found.depends_on()}
    assert changes == pytest.approx({1: 0.4, 0: 0.2 * 0.4 + 0.8 * 0.1})
    assert list(changes) == [1, 0]


HALVES = [0.5] * 4


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"exists": [0.5] * 3}, r"shape must be \(4,\)"),
        ({"exists": 0.5}, r"shape must be \(4,\)"),
        ({"exists": [HALVES]}, r"has the shape \(1, 4\)"),
        ({"exists": [0.5, 1.2, 1, 1]}, r"1.2 for object 1 \(the chair\)"),
        ({"exists": [0.5, math.nan, 1, 1]}, "nan for object 1"),
        ({"exists": "likely"}, "tensor of numbers"),
        ({"category": {"chair": HALVES}}, "add up to 0.5 for object 0"),
        ({"category": {"chair": [1.5] * 4, "stool": [-0.5] * 4}}, r'category\["chair"\] is 1.5'),
        ({"category": HALVES}, "dict from names"),
        ({"category": {3: [1] * 4}}, "must be a name"),
        ({"color": {"red": HALVES, "bleu": HALVES}}, 'Did you mean "blue"'),
        ({"color": {"gray": HALVES, "grey": HALVES}}, "twice"),
        ({"size_spread": [-1] * 4}, "from 0 up"),
    ],
)
def test_a_bad_belief_is_refused(given, complaint, den):
    with pytest.raises(mteqa.InputError, match=complaint):
        mteqa.Belief(den, **given)


def test_it_agrees_with_problog():
    pytest.importorskip("problog")
    from benchmarks.inference import QUESTIONS, belief_of, difference, problog_answers

    belief = belief_of(4)
    for text, rules in QUESTIONS.values():
        theirs = problog_answers(rules, belief)
        assert len(theirs) > 1
        assert difference(mteqa.infer(text, belief), theirs) < 1e-9
