"""Drawing a template's questions in groups that hold each of its answers once.

A group shares its wording, so no question string favours any answer, and whatever reads only the
question is right once in as many times as there are answers.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from random import Random
from typing import Any

from attrs import define, field

from mteqa.tasks.eqa.balance import FEW_HOUSES, OVER_CAP, Draw, Group, Proposal, with_spare
from mteqa.tasks.eqa.instantiate import Found, Stock, can_ask, draw_filling, programs_of
from mteqa.tasks.eqa.template_files import Filling, ProgramTemplate
from mteqa.worlds.generator.sampling import pick, shuffled

Query = tuple[int, Filling]
"""A template's number, and how it is filled."""
Answering = Callable[[Mapping[int, list[Query]]], Iterable[tuple[int, list[Found | str]]]]
"""From the queries for each house to their outcomes."""

_ROUNDS = 4
"""Each tries more fillings, of the templates that are still short."""
_HOUSES_A_FILLING, _LEAST_FILLINGS = 100, 40
_MOST_ANSWERS = 12


@define
class _Table:
    """What one template has come to in one split."""

    number: int
    template: ProgramTemplate
    split: str
    houses: list[int]
    cap: int
    """In questions."""
    rng: Random
    found: dict[Filling, dict[Any, list[tuple[int, int | None]]]] = field(factory=dict)
    """For each filling and answer: the houses, each with its starting room."""

    def columns(
        self, filling: Filling, answers: Sequence[Any]
    ) -> list[list[tuple[int, int | None]]]:
        return [
            self.found[filling].get(self.template.worded(answer, filling), []) for answer in answers
        ]

    def supply(self, answers: Sequence[Any]) -> int:
        return len(answers) * sum(min(map(len, self.columns(each, answers))) for each in self.found)


def draw_groups(
    templates: Sequence[ProgramTemplate],
    stocks: Mapping[str, Mapping[int, Stock]],
    per_house: int,
    seed: int,
    answering: Answering,
    rejected: Counter[str],
) -> list[Draw]:
    """`stocks` are by split, and then by house."""
    tables = [
        _Table(
            number,
            each,
            split,
            [*own],
            per_house * len(own) // len(templates),
            Random(f"{seed}/{split}/{each.name}"),
        )
        for split, own in stocks.items()
        if own
        for number, each in enumerate(templates)
    ]
    everywhere = {at: stock for own in stocks.values() for at, stock in own.items()}
    short = tables
    for _ in range(_ROUNDS):
        _fill(short, everywhere, answering, rejected)
        answers = [
            _answers(template, [t for t in tables if t.template is template])
            for template in templates
        ]
        # Twice the need, so that the questions are spread over many strings.
        short = [
            t for t in tables if not answers[t.number] or t.supply(answers[t.number]) < 2 * t.cap
        ]
    return [
        _draw(table, answers[table.number], rejected) for table in tables if answers[table.number]
    ]


def _fill(
    tables: Sequence[_Table],
    stocks: Mapping[int, Stock],
    answering: Answering,
    rejected: Counter[str],
) -> None:
    queries: dict[int, list[Query]] = defaultdict(list)
    owners = {(table.number, house): table for table in tables for house in table.houses}
    for table in tables:
        rng, template = table.rng, table.template
        # Among few houses a string repeats less often, and each costs less to try.
        times = max(1, min(10, _HOUSES_A_FILLING // len(table.houses)))
        for _ in range(max(table.cap, _LEAST_FILLINGS) * times):
            filling = draw_filling(template, stocks[pick(rng, table.houses)], rng)
            if filling is not None and filling not in table.found:
                table.found[filling] = {}
                fit = [house for house in table.houses if can_ask(template, filling, stocks[house])]
                for house in shuffled(rng, fit)[:_HOUSES_A_FILLING]:
                    queries[house].append((table.number, filling))
    for house, outcomes in answering(dict(sorted(queries.items()))):
        for (number, filling), outcome in zip(queries[house], outcomes, strict=True):
            if isinstance(outcome, str):
                rejected[outcome] += 1
            else:
                own = owners[number, house].found[filling]
                own.setdefault(outcome.answer, []).append((house, outcome.room))


def _answers(template: ProgramTemplate, tables: Sequence[_Table]) -> tuple[Any, ...]:
    """The template's own. Or else as many as leave at least half of the questions that two do."""
    if template.answers:
        return template.answers
    rows = [row for table in tables for row in table.found.values()]
    counts = Counter(answer for row in rows if len(row) > 1 for answer in row)
    counts = counts or Counter(answer for row in rows for answer in row)
    common = [answer for answer, _ in counts.most_common(_MOST_ANSWERS)]

    def questions(answers: tuple[Any, ...]) -> int:
        return sum(min(table.supply(answers), table.cap) for table in tables)

    chosen = max(
        ((a, b) for at, a in enumerate(common) for b in common[at + 1 :]), key=questions, default=()
    )
    enough = max(1, questions(chosen) / 2) if chosen else 1
    while more := [(*chosen, each) for each in common if chosen and each not in chosen]:
        if questions(best := max(more, key=questions)) < enough:
            break
        chosen = best  # type: ignore[assignment]
    return chosen


def _draw(table: _Table, answers: Sequence[Any], rejected: Counter[str]) -> Draw:
    rng, template, cap = table.rng, table.template, max(1, math.ceil(table.cap / len(answers)))

    def proposals(filling: Filling, wording: str, answer: Any, places: Any) -> list[Proposal]:
        text, program = template.worded(wording, filling), str(programs_of(template, filling)[0])
        answer = template.worded(answer, filling)
        return [
            Proposal(house, text, answer, program, room) for house, room in shuffled(rng, places)
        ]

    strings: list[list[Group]] = []
    pools: list[list[Proposal]] = [[] for _ in answers]
    for filling in shuffled(rng, [each for each, row in table.found.items() if row]):
        wording, columns = pick(rng, template.wordings), table.columns(filling, answers)
        own = [proposals(filling, wording, *pair) for pair in zip(answers, columns, strict=True)]
        strings.append(list(zip(*own, strict=False)))
        for pool, column in zip(pools, own, strict=True):
            pool += column
    # A group of each string in turn, and then a second of each.
    groups = [
        string[at]
        for at in range(max(map(len, strings), default=0))
        for string in strings
        if string[at:]
    ]
    by_string = True
    if not groups or (len(table.houses) < FEW_HOUSES and 2 * len(groups) < cap):
        looser = list(zip(*(shuffled(rng, pool) for pool in pools), strict=False))
        groups, by_string = (looser, False) if len(looser) > len(groups) else (groups, True)
    total = sum(len(places) for row in table.found.values() for places in row.values())
    rejected["thins out the commoner answer"] += total - len(answers) * len(groups)
    kept = list(islice(groups, with_spare(cap)))
    rejected[OVER_CAP] += len(answers) * (len(groups) - len(kept))
    return Draw(table.split, template.name, kept, cap, by_string)
