"""A probabilistic executor against the listed worlds, and its gradients against differences."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from functools import partial
from random import Random
from typing import Any

from attrs import frozen

from mteqa.dsl.language import Language
from mteqa.errors import FAULTS, describe
from mteqa.executor.semantics.extensions import LanguageSpec, load_language
from mteqa.testing.beliefs import draw_chances, enumerate_worlds
from mteqa.testing.counterexamples import Flaw, Hunt, smaller_cases
from mteqa.testing.generating import ALL, answering_ops
from mteqa.testing.strategies import Case, even_cases

Inference = Callable[..., Mapping[Any, Any]]


def check_inference(
    infer: Inference,
    ops: Collection[str] = ALL,
    *,
    examples: int = 100,
    seed: int = 0,
    language: LanguageSpec = (),
    tolerance: float = 1e-9,
    gradients: bool = True,
) -> list[str]:
    """Returns the checks that passed, or raises CheckFailed with a small counterexample.

    `infer(program, belief)` gives a dict from answers to probabilities, as `mteqa.infer` does.
    """
    known = load_language(language)
    ops = [name for name in ops if not getattr(known.ops.get(name), "needs_spawn", False)]
    subject, hunt = InferenceSubject(infer, known, tolerance), Hunt(examples, seed, [])
    cases, smaller = (
        even_cases(ops, known, answering_ops(ops, known)),
        partial(smaller_cases, known),
    )
    hunt.run("it agrees with the listed worlds", cases, subject.agrees, smaller)
    if gradients:
        hunt.run("its gradients pass gradcheck", cases, subject.has_right_gradients, smaller)
    return hunt.passed


@frozen
class InferenceSubject:
    """Each case's belief is drawn from the case itself, so a smaller case has one too."""

    infer: Inference
    language: Language
    tolerance: float

    def agrees(self, case: Case) -> Flaw | None:
        from mteqa.inference.belief import Belief

        chances = _chances_for(case)
        belief = Belief(case.sketch.house, **chances)
        truth = enumerate_worlds(case.program, belief, language=self.language)
        try:
            given = {key: float(value) for key, value in self.infer(case.program, belief).items()}
        except FAULTS as error:
            return _flaw(case, chances, f"it raised {describe(error)}")
        for answer in [*truth, *given]:
            own, right = given.get(answer, 0.0), truth.get(answer, 0.0)
            if not abs(own - right) <= self.tolerance:
                message = (
                    f"it gave {answer!r} the probability {own:.12g}. The truth is {right:.12g}"
                )
                return _flaw(case, chances, message)
        return None

    def has_right_gradients(self, case: Case) -> Flaw | None:
        """Only the uncertain entries are moved, and those of a row still add up to 1."""
        import torch

        from mteqa.inference.belief import Belief

        chances = _chances_for(case)
        start = Belief(case.sketch.house, **chances).tensors()

        def probabilities(*changes: torch.Tensor) -> torch.Tensor:
            given: dict[str, Any] = {}
            for (name, tensor), change in zip(start.items(), changes, strict=True):
                moved = tensor + change * ((tensor > 0) & (tensor < 1))
                if tensor.ndim == 2:
                    columns = (moved / moved.sum(dim=1, keepdim=True)).unbind(dim=1)
                    given[name] = dict(zip(chances[name], columns, strict=True))
                else:
                    given[name] = moved
            result = self.infer(case.program, Belief(case.sketch.house, **given))
            return torch.stack([torch.as_tensor(result[key]) for key in sorted(result, key=repr)])

        inputs = [torch.zeros_like(tensor, requires_grad=True) for tensor in start.values()]
        try:
            with torch.random.fork_rng():
                if inputs:
                    torch.autograd.gradcheck(probabilities, inputs, atol=1e-7, fast_mode=True)
        except FAULTS as error:
            return _flaw(case, chances, describe(error).partition("\n")[0])
        return None


def _chances_for(case: Case) -> dict[str, Any]:
    random = Random(f"{case.program}\n{case.sketch.yaml}")
    return draw_chances(random, case.sketch.house, case.program)


def _flaw(case: Case, chances: dict[str, Any], message: str) -> Flaw:
    keywords = "".join(f",\n    {name}={value}" for name, value in chances.items())
    return Flaw.on(case, f"{message}, under\n\nBelief(house{keywords})")
