"""How exact and how fast `mteqa.infer` is. ProbLog comes with the development tools.

python -m benchmarks.inference worlds    # 10,000 programs against the listed worlds, and gradcheck
python -m benchmarks.inference problog   # six kinds of question about 50 objects, side by side
python -m benchmarks.inference house     # the benchmarks' questions over whole houses
"""

import argparse
import multiprocessing
import os
import signal
import time
import warnings
from collections import defaultdict
from contextlib import suppress
from random import Random

import numpy as np
import torch
from attrs import evolve

import mteqa
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.executor.semantics.reference import Situation
from mteqa.tasks.eqa.loading import open_dataset
from mteqa.testing import ALL
from mteqa.testing.generating import draw_program
from mteqa.testing.inference import InferenceSubject
from mteqa.testing.sketches import draw_sketch
from mteqa.testing.strategies import Case

PATIENCE = 30
"""Seconds after which ProbLog is cut off."""
RUNS = 15
CATEGORIES, COLORS = ("chair", "stool", "sofa"), ("red", "blue", "white")

# Each question, and the same in ProbLog. There, is_a/2 holds only of objects that exist.
QUESTIONS = {
    "existence": (
        'exists(filter(find_all("stool"), color, red))',
        """found :- is_a(X, stool), color(X, red).
        answer(yes) :- found.
        answer(no) :- \\+ found.""",
    ),
    "every member": (
        'all(find_all("stool"), color, red)',
        """odd :- is_a(X, stool), \\+ color(X, red).
        answer(no) :- odd.
        answer(yes) :- \\+ odd.""",
    ),
    "count": (
        'count(find_all("stool"))',
        """so_far(0, 0).
        so_far(I, N) :- I > 0, J is I - 1, so_far(J, M), is_a(J, stool), N is M + 1.
        so_far(I, N) :- I > 0, J is I - 1, so_far(J, N), \\+ is_a(J, stool).
        answer(N) :- objects(I), so_far(I, N).""",
    ),
    "colour of the only one": (
        'query(nav_object("stool"), color)',
        "answer(C) :- the(stool, X), color(X, C).",
    ),
    "colour of the biggest": (
        'query(biggest(find_all("stool")), color)',
        """beaten(X) :- size(X, A), size(Y, B), B > A, is_a(Y, stool).
        answer(C) :- is_a(X, stool), \\+ beaten(X), color(X, C).""",
    ),
    "same colour": (
        'equal_color(query(nav_object("stool"), color), query(nav_object("sofa"), color))',
        """color_of(K, C) :- the(K, X), color(X, C).
        answer(yes) :- color_of(stool, C), color_of(sofa, C).
        answer(no) :- color_of(stool, C), color_of(sofa, D), C \\= D.""",
    ),
}
# A rival is looked for along a chain, which ProbLog compiles much faster than all the pairs.
SHARED_RULES = """
is_a(X, K) :- exists(X), category(X, K).
before(K, I) :- I > 0, J is I - 1, (is_a(J, K); before(K, J)).
after(K, I) :- objects(N), J is I + 1, J < N, (is_a(J, K); after(K, J)).
the(K, X) :- is_a(X, K), \\+ before(K, X), \\+ after(K, X).
query(answer(_)).
"""


def check_worlds(count):
    def exactly(program, belief):
        return mteqa.infer(program, belief, samples=0)

    subject = InferenceSubject(exactly, LANGUAGE, tolerance=1e-9)
    ops = sorted(ALL - {"here"})
    endings = sorted(set(ops).intersection(LANGUAGE.ops) - {"maybe", "maybe_not"})
    done, flaws, used, seed = 0, [], set(), 0
    while done < count:
        choose, seed = Random(seed).choice, seed + 1
        sketch = draw_sketch(choose, crowded=seed % 4 == 0)
        situation = Situation(sketch.house, mteqa.Pose(0, 0), LANGUAGE)
        program = draw_program(choose, ops, LANGUAGE, situation, endings if seed % 2 else ())
        if program is not None:
            case, done = Case(sketch, program), done + 1
            used.update(instruction.op for instruction in program.instructions)
            flaws += filter(None, [subject.agrees(case), subject.has_right_gradients(case)])
    for flaw in flaws[:3]:
        print(flaw.message, flaw.program, flaw.house, sep="\n")
    print(f"{done:,} programs with {len(used)} ops: {len(flaws)} differ or fail gradcheck.")
    return not flaws


def belief_of(count, seed=0):
    """Every object may be missing, and has every category and colour. Most are chairs."""
    generator, house = torch.Generator().manual_seed(seed), mteqa.load_house("seed:0")
    first = house.objects[0]
    objects = [
        evolve(first, id=index, parent=None, size=(0.3 + index / 100, 0.5, 0.5))
        for index in range(count)
    ]

    def rows(names, odds):
        drawn = torch.rand(count, len(names), generator=generator, dtype=torch.float64)
        drawn *= torch.tensor(odds)
        return dict(zip(names, (drawn / drawn.sum(dim=1, keepdim=True)).unbind(1), strict=True))

    return mteqa.Belief(
        evolve(house, objects=tuple(objects)),
        exists=0.5 + 0.5 * torch.rand(count, generator=generator, dtype=torch.float64),
        category=rows(CATEGORIES, (count / 1.5, 1, 1)),
        color=rows(COLORS, (1, 1, 1)),
    )


def problog_answers(rules, belief, backend="ddnnf"):
    from problog import get_evaluatable
    from problog.program import PrologString

    facts = [f"objects({len(belief.house.objects)})."]
    for index, item in enumerate(belief.house.objects):
        facts.append(f"{float(belief.exists[index])!r}::exists({index}).")
        facts.append(f"size({index}, {item.volume!r}).")
        for kind in "category", "color":
            chances = getattr(belief, kind).items()
            heads = (f"{float(own[index])!r}::{kind}({index}, {name})" for name, own in chances)
            facts.append("; ".join(heads) + ".")
    model = PrologString("\n".join([*facts, rules, SHARED_RULES]))
    answers = get_evaluatable(backend).create_from(model).evaluate()
    return {str(term.args[0]): probability for term, probability in answers.items()}


def difference(ours, theirs):
    """ProbLog's program has no answer where ours refuses."""
    own = {str(answer): float(chance) for answer, chance in ours.items() if answer is not None}
    return max(abs(own.get(key, 0) - theirs.get(key, 0)) for key in own.keys() | theirs.keys())


def timed(function, *args):
    began = time.perf_counter()
    return function(*args), time.perf_counter() - began


def _time_problog(pipe, rules, objects, backend):
    os.setsid()  # So that its compiler, which is another process, can be ended with it.
    problog_answers(rules, belief_of(3), backend)
    belief = belief_of(objects)
    pipe.send("warm")
    for _ in range(RUNS):
        pipe.send(timed(problog_answers, rules, belief, backend))


def best_of_problog(rules, objects):
    """The answers and median time of its quicker compiler. With no answers, both were cut off."""
    # After a fork, both sides would be timed while they copy the pages that they share.
    context, best = multiprocessing.get_context("spawn"), (None, PATIENCE)
    for backend in "sdd", "ddnnf":
        ours, theirs = context.Pipe()
        process = context.Process(target=_time_problog, args=(theirs, rules, objects, backend))
        process.start()
        ours.recv()
        runs = []
        while len(runs) < RUNS and ours.poll(min(2 * best[1], PATIENCE)):
            runs.append(ours.recv())
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.join()
        if runs and (median := np.median([seconds for _, seconds in runs])) < best[1]:
            best = runs[0][0], median
    return best


def compare_with_problog(objects):
    """Each is warmed up on a small belief. Neither then keeps anything compiled between calls."""
    small, belief = belief_of(4), belief_of(objects)
    print(f"{'question':24} {'ProbLog, ms':>12} {'infer, ms':>10} {'ratio':>8} {'difference':>11}")
    for name, (text, rules) in QUESTIONS.items():
        program = mteqa.parse(text)
        mteqa.infer(program, small)
        theirs, slow = best_of_problog(rules, objects)
        runs = [timed(mteqa.infer, program, belief) for _ in range(RUNS)]
        ours, fast = runs[0][0], np.median([seconds for _, seconds in runs])
        figures = f"{1000 * slow:12.0f} {1000 * fast:10.2f} {slow / fast:8.0f}"
        agreement = f"{difference(ours, theirs):11.1e}" if theirs else "it was cut off"
        print(f"{name:24} {figures} {agreement}", flush=True)


def doubtful(house, generator):
    """As a network's softmax is: each object may be missing, or be of any category and colour."""

    def rows(names, truths):
        logits = torch.randn(len(truths), len(names), generator=generator)
        logits[range(len(truths)), [names.index(truth) for truth in truths]] += 7
        return dict(zip(names, logits.softmax(dim=1).unbind(1), strict=True))

    categories = [item.category for item in house.objects]
    return mteqa.Belief(
        house,
        exists=0.8 + 0.2 * torch.rand(len(categories), generator=generator),
        category=rows(sorted(set(categories)), categories),
        color=rows(list(mteqa.COLORS), [item.color for item in house.objects]),
    )


def time_houses(data, count):
    dataset, generator = (
        open_dataset(data, ["val"], LANGUAGE, True),
        torch.Generator().manual_seed(0),
    )
    warnings.simplefilter("ignore", mteqa.SamplingWarning)
    times, exact, sizes = defaultdict(list), defaultdict(list), []
    for index, question in enumerate(Random(0).sample(dataset.questions, count + 1)):
        house = dataset.house(question.house)
        program = mteqa.parse(str(question.program))
        result, seconds = timed(mteqa.infer, program, doubtful(house, generator))
        sizes.append(len(house.objects))
        for kind in (question.type, "all") if index else ():  # The first loads the kernels.
            times[kind].append(1000 * seconds)
            exact[kind].append(result.exact)
    print(f"{data}: the median house has {np.median(sizes):.0f} objects.")
    print(f"{'type':32} {'questions':>9} {'median ms':>10} {'90% under':>10} {'exact':>6}")
    for kind, own in sorted(times.items(), key=lambda pair: (pair[0] == "all", pair[0])):
        median, most = np.percentile(own, [50, 90])
        print(f"{kind:32} {len(own):9} {median:10.1f} {most:10.1f} {np.mean(exact[kind]):6.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("what", choices=["worlds", "problog", "house"])
    parser.add_argument("--count", type=int, help="programs, objects or questions")
    parser.add_argument("--data", default="standard", help="whose validation questions are timed")
    flags = parser.parse_args()
    if flags.what == "worlds":
        raise SystemExit(not check_worlds(flags.count or 10_000))
    if flags.what == "problog":
        compare_with_problog(flags.count or 50)
    else:
        time_houses(flags.data, flags.count or 600)
