"""The slot `perceive`: swapped, blamed, and filled by a user."""

import numpy as np
import pytest

import mteqa
from mteqa.analysis.diagnosis.swaps import Swaps
from mteqa.analysis.replay.rerun import first_difference
from mteqa.evaluation.setup import Setup
from mteqa.executor.scheduler import alone
from mteqa.worlds.rendering.mesh import FIRST_OBJECT

QUESTION = "Is the bed bigger than the toilet?"


def masks(rename=str, side=96):
    """A user's perceiver, at its own resolution, with no boxes and no rooms."""

    @mteqa.module(sensors=["instances"], resolution=side, privileged=True)
    def perceive(call):
        ids, items = call.observation["instances"] - FIRST_OBJECT, call.truth.house.objects
        shown = [items[each] for each in np.unique(ids) if each >= 0]
        return [mteqa.Detection(ids == e.id, rename(e.category), e.color) for e in shown]

    return perceive


def test_every_module_that_reads_the_map_inherits_its_privilege(flat):
    trace = mteqa.run(QUESTION, flat, use=["perceive=oracle", "select=never"])
    assert trace.privileged == ("compare", "nav_object.navigate", "perceive", "query")
    assert trace.modules[0] == {"navigate": "mapper", "select": "never", "perceive": "oracle"}


def test_masks_and_names_are_enough(flat):
    for program, truth in ("color", "blue"), ("height", pytest.approx(1, rel=0.2)):
        trace = mteqa.run(f'query(nav_object("bed"), {program})', flat, use={"perceive": masks()})
        assert trace.answer == truth


@pytest.mark.filterwarnings("ignore:Neither the lexicon")
def test_a_category_that_the_priors_lack(flat):
    strange = masks(lambda name: "harp" if name == "toilet" else name)
    assert mteqa.run('count(find_all("harp"))', flat, use={"perceive": strange}).answer == 1


def test_a_perceiver_that_sees_nothing_gives_unknown(flat):
    trace = mteqa.run(QUESTION, flat, use={"perceive": lambda call: []})
    assert (trace.answer, trace.reason) == (None, "nothing like the bed was seen")


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        (lambda: "sofa", "perceive gives a Percept, or Detections"),
        (lambda: ["sofa"], "made of Detections"),
        (lambda: [mteqa.Detection(np.ones(4), "sofa")], "one shape"),
        (lambda: [mteqa.Detection(np.ones((4, 4)), "sofa", "reed")], 'Did you mean "red"?'),
        (lambda: [mteqa.Detection(np.ones((4, 4)), {"sofa": 0.9, "bed": 0.9})], "add up to 1"),
        (lambda: [mteqa.Detection(np.ones((4, 4)), {"sofa": np.nan})], "from 0 to 1"),
        (lambda: [mteqa.Detection(np.ones((4, 4)), "sofa", confidence=80)], "from 0 to 1"),
    ],
)
def test_a_bad_reply_fails_the_episode_and_names_the_slot(flat, reply, complaint):
    error = mteqa.run(QUESTION, flat, use={"perceive": lambda call: reply()}).error
    assert "(perceive, bound to <lambda>)" in error
    assert complaint in error


@pytest.mark.parametrize(
    ("agent", "use", "complaint"),
    [
        ("oracle", "perceive=oracle", "no module here has a memory that perceives"),
        ("mapper", "perceive=paper", "paper has no module for perceive"),
        ("mapper", "percieve=oracle", 'Did you mean "perceive"'),
    ],
)
def test_a_binding_that_would_do_nothing_is_refused(flat, agent, use, complaint):
    with pytest.raises(mteqa.BindingError, match=complaint):
        mteqa.run(QUESTION, flat, agent, use)


def test_a_swap_in_a_diagnosis_is_the_run_with_that_binding(flat):
    own = mteqa.run(QUESTION, flat)
    setup = Setup(own.origin.loaded, mteqa.load_agent("mapper"), own.origin.world)
    swaps = Swaps(setup, own.episode)
    for places, use in (
        ((), []),
        (["perceive", "nav_object#1.select"], ["perceive=oracle", "0.select=oracle"]),
    ):
        swapped, bound = alone(swaps.trace(places)), mteqa.run(QUESTION, flat, use=use)
        assert first_difference(swapped, bound) is None
        assert swapped.privileged == bound.privileged


def test_a_planted_fault_in_perception_is_blamed_on_it(tmp_path, examples):
    def colour_blind(call):
        return [mteqa.Detection(e.mask, e.category, "pink") for e in masks()(call)]

    colour_blind.__dict__.update(masks().__dict__)
    rows = [f"What color is the {name}?,{examples}/houses/flat.yaml" for name in ("bed", "toilet")]
    (tmp_path / "q.csv").write_text("\n".join(["question,house", *rows]))
    found = mteqa.diagnose(
        tmp_path / "q.csv", use={"perceive": colour_blind}, spawn="random", progress=False
    )
    # The oracle query mends it too, but only by hiding what is wrong upstream.
    assert found.gap == 1
    assert found.blame["perceive"] > 3 * found.blame["query"] > 0
