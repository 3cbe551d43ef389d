"""A user's own `async` modules."""

import asyncio

import pytest

import mteqa


class Counting:
    slots = ("query",)

    def __init__(self, concurrency):
        self.concurrency, self.now, self.most = concurrency, 0, 0

    async def __call__(self, call):
        self.now += 1
        self.most = max(self.most, self.now)
        while self.most < min(self.concurrency, 3):  # It could never end if they ran one by one.
            await asyncio.sleep(0.001)
        self.now -= 1
        if call.phrase == "oven":
            raise ValueError("too hot")
        return "blue"


@pytest.fixture
def questions(tmp_path, examples):
    rows = (
        f"What color is the {e}?,{examples}/houses/flat.yaml"
        for e in ("sofa", "bed", "oven", "vase")
    )
    (tmp_path / "q.csv").write_text("\n".join(["question,house", *rows]))
    return tmp_path / "q.csv"


def test_calls_overlap_up_to_the_limit_and_one_that_raises_fails_alone(questions):
    module = Counting(concurrency=3)
    summary = mteqa.evaluate(questions, "oracle", {"query": module}, progress=False).summary
    assert (module.most, summary["accuracy"], summary["failed"]) == (3, 0.5, 1)
    assert "too hot" in str(summary["errors"])


def test_a_batch_and_a_parser_may_be_async(questions):
    class Batched:
        async def batch(self, calls):
            return ["blue" if call.phrase == "sofa" else "black" for call in calls]

    async def parse(question):
        return mteqa.parse(question)

    use = {"query": Batched(), "parse": parse}
    summary = mteqa.evaluate(questions, "oracle", use, progress=False).summary
    assert (summary["accuracy"], summary["parsers"]) == (0.5, {"parse": 4})


def test_it_works_inside_a_running_loop_as_in_a_notebook(flat):
    async def cell():
        return mteqa.run("What color is the sofa?", flat, "oracle", {"query": Counting(1)}).answer

    assert asyncio.run(cell()) == "blue"


def test_the_limit_is_an_option_of_any_module_and_no_part_of_its_name(tmp_path):
    (tmp_path / "mine.py").write_text("async def blue(call):\n    return 'blue'\n")
    [binding] = mteqa.load_agent("oracle", [f"query={tmp_path}/mine.py:blue,concurrency=2"]).used
    assert (binding.source.target.concurrency, binding.source.name) == (
        2,
        f"{tmp_path}/mine.py:blue",
    )
