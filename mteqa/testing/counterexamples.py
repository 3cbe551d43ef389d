"""Looking for an example on which a named check fails, and making it as small as can be."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from attrs import frozen
from hypothesis import HealthCheck, Phase, Verbosity, find, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky, NoSuchExample, Unsatisfiable

from mteqa.dsl.language import Language
from mteqa.errors import InputError, MteqaError, ReferentError
from mteqa.executor.semantics.reference import reference_values
from mteqa.files.atomic import write_text
from mteqa.testing.generating import parts
from mteqa.testing.strategies import Case
from mteqa.worlds.body import Pose

T = TypeVar("T")
_MOST_SHRINKS = 120


@frozen
class Flaw:
    """What a check found. The two texts are the contents of a .eqa file and of a house's YAML."""

    message: str
    program: str | None = None
    house: str | None = None

    @classmethod
    def on(cls, case: Case, message: str) -> Flaw:
        return cls(message, f"{case.program}\n", case.sketch.yaml)


class CheckFailed(MteqaError, AssertionError):
    def __init__(self, check: str, flaw: Flaw) -> None:
        super().__init__(check, flaw)
        self.check, self.message = check, flaw.message
        self.program, self.house = flaw.program, flaw.house
        self.passed: list[str] = []
        """The checks before this one."""

    @property
    def files(self) -> dict[str, str]:
        named = {"counterexample.eqa": self.program, "house.yaml": self.house}
        return {name: text for name, text in named.items() if text}

    def save(self, folder: str | Path) -> None:
        for name, text in self.files.items():
            write_text(Path(folder) / name, text)

    def __str__(self) -> str:
        files = (f"# {name}\n{text.rstrip()}" for name, text in self.files.items())
        return "\n\n".join([f'The check "{self.check}" fails: {self.message}', *files])


class _Enough(BaseException):
    """Ends the shrinking. Hypothesis would take an Exception for one more failure."""


@frozen
class Hunt:
    examples: int
    seed: int
    passed: list[str]

    def run(
        self,
        name: str,
        strategy: st.SearchStrategy[T],
        test: Callable[[T], Flaw | None],
        smaller: Callable[[T], Iterator[T]] | None = None,
    ) -> None:
        """Raises CheckFailed. What is tested may be erratic, so each example is tried only once."""
        if self.examples < 1:
            raise InputError(f"A check needs at least one example, not {self.examples}.")
        outcomes, found, shrinks = dict[str, Flaw | None](), list[tuple[T, Flaw]](), 0

        def fails(example: T) -> bool:
            nonlocal shrinks
            key, shrinks = repr(example), shrinks + bool(found)
            if shrinks > _MOST_SHRINKS:
                raise _Enough
            if key not in outcomes:
                outcomes[key] = test(example)
                found.extend([(example, flaw)] if (flaw := outcomes[key]) else [])
            return outcomes[key] is not None

        try:
            best = find(strategy, fails, settings=quiet(self.examples), random=Random(self.seed))
        except (NoSuchExample, Unsatisfiable, Flaky, _Enough):
            if not outcomes:
                raise InputError(f'No example could be made for the check "{name}".') from None
            if not found:
                self.passed.append(name)
                return
            best = min((each for each, _ in found), key=lambda each: len(repr(each)))
        shrinks = -_MOST_SHRINKS
        with suppress(_Enough):
            while smaller and (less := next(filter(fails, smaller(best)), None)) is not None:
                best = less
        failure = CheckFailed(name, outcomes.get(repr(best)) or found[-1][1])
        failure.passed = self.passed
        raise failure


def quiet(examples: int, **more: Any) -> settings:
    return settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
        report_multiple_bugs=False,
        **more,
    )


def smaller_cases(language: Language, case: Case) -> Iterator[Case]:
    """A part of the program, or the same program in less of the house."""
    smaller = [Case(case.sketch, part) for part in parts(case.program, language)]
    smaller += [Case(sketch, case.program) for sketch in case.sketch.smaller()]
    for each in smaller:
        with suppress(ReferentError):
            reference_values(each.program, each.sketch.house, Pose(0, 0), language)
            yield each
