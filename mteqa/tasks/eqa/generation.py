"""From a set of houses to a dataset: take stock, split by house, draw twins, try them out."""

from __future__ import annotations

import gzip
import hashlib
import json
import math
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from attrs import asdict, evolve, frozen

from mteqa.dsl.language import Language
from mteqa.errors import FileError, HouseError, InputError, Unannotated
from mteqa.evaluation.workers import Workers
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.executor.values import as_answer
from mteqa.files.atomic import replacing, write_text
from mteqa.files.locks import locked
from mteqa.plugins.scripts import digest_of
from mteqa.tasks.eqa.balance import (
    FEW_HOUSES,
    OVER_CAP,
    Draw,
    Proposal,
    twins_by_string,
    twins_by_type,
    with_spare,
)
from mteqa.tasks.eqa.card import Stocked, write_card
from mteqa.tasks.eqa.dataset import CARD, HOUSES, QUESTIONS, SPLITS
from mteqa.tasks.eqa.feasibility import Verdict, try_out
from mteqa.tasks.eqa.grouping import Query, draw_groups
from mteqa.tasks.eqa.instantiate import Found, Stock, answer_in, take_stock
from mteqa.tasks.eqa.inventory import Inventory, take_inventory
from mteqa.tasks.eqa.staging import STAGING, Staging, staged
from mteqa.tasks.eqa.template_files import ProgramTemplate, read_templates
from mteqa.tasks.eqa.templates import TEMPLATES
from mteqa.worlds.simulators.loading import open_simulator
from mteqa.worlds.sources import (
    Lookup,
    building_of,
    fingerprint,
    house_names,
    house_to_json,
    load_house,
)

_LOOKED = tuple[Stocked, str, Inventory] | None, tuple[Stocked, str, Stock] | None


@frozen
class Settings:
    """All that a dataset's bytes depend on, beside its houses' content."""

    houses: str
    seed: int = 0
    per_house: int = 30
    """The cap on questions, as a mean over a split's houses. Each type has an equal share."""
    splits: tuple[float, ...] = (80, 10, 10)
    """The shares of the houses in train, val and test."""
    templates: tuple[str, ...] = ()
    """Files. Without any, the types are the paper's six."""
    simulator: str = "builtin"
    """In which things are looked at, and questions tried out."""

    def __attrs_post_init__(self) -> None:
        if self.per_house < 1:
            raise InputError(f"The cap is at least 1 question a house, not {self.per_house}.")
        shares = self.splits
        if len(shares) != 3 or min(shares) < 0 or not 0 < sum(shares) < math.inf:
            raise InputError("The splits are three shares, for train, val and test: 80,10,10.")


class _Work(NamedTuple):
    folder: Path
    lookup: Lookup
    simulator: str
    language: Language


def generate_dataset(
    settings: Settings,
    out: Path,
    lookup: Lookup | None = None,
    workers: Workers = 1,
    overwrite: bool = False,
    show: bool = False,
    language: Language = LANGUAGE,
) -> dict[str, Any]:
    """Write the folder `out`, and return its card. Until the card is there, it is no dataset.
    After a kill, the same call does only the houses that were not finished."""
    lookup = lookup or Lookup()
    names = house_names(settings.houses, lookup.scene_dataset)
    templates = [
        t for template in settings.templates for t in read_templates(Path(template), language)
    ]
    for name, count in Counter(template.name for template in templates).most_common(1):
        if count > 1:
            raise InputError(f'Two templates have the type "{name}". Give each its own.')
    with locked(out, wait=False):
        staging, published = out / STAGING, (QUESTIONS, HOUSES, CARD)
        # A card still in staging means that a kill fell between the renames below.
        if not (overwrite or (staging / CARD).exists()):
            for name in (name for name in reversed(published) if (out / name).exists()):
                fix = "Choose another folder, or add --overwrite to replace it."
                raise FileError(f"{out / name} exists already. {fix}")
        work = _Work(staging.absolute(), lookup, settings.simulator, language)
        basis = asdict(settings) | _sources(settings, language)
        among = min(workers, len(names)) if isinstance(workers, int) else workers
        with staged(staging, basis, overwrite, among, show) as steps:
            card = _build(settings, names, templates, work, steps)
        try:
            (out / CARD).unlink(missing_ok=True)
            for name in published:
                (staging / name).replace(out / name)
            shutil.rmtree(staging)
        except OSError as error:
            raise FileError(f"{out} cannot be written: {error.strerror}.") from None
    return card


_LAST_CHANGED_IN = "0.1.0"
"""The release in which the same settings last came to give other questions. A dataset that was
half made by that one, or by a later one, can be finished by this."""


def _sources(settings: Settings, language: Language) -> dict[str, Any]:
    """Digests of the files that a half-made dataset was being made from."""
    furniture = open_simulator(settings.simulator).renderer.digest
    houses, templates = Path(settings.houses.partition("#")[0]), map(Path, settings.templates)
    content = digest_of([houses, *templates]), furniture, language.sources
    return {"the content of its files": content, "mteqa": _LAST_CHANGED_IN}


def _build(
    settings: Settings,
    names: list[str],
    templates: list[ProgramTemplate],
    work: _Work,
    steps: Staging,
) -> dict[str, Any]:
    rejected: dict[str, Counter[str]] = defaultdict(Counter)
    looking = partial(_look_over, take_stock if templates else take_inventory, work)
    stock = steps.over(
        partial(looking, len(names) > 1), names, "Looking over houses", _LOOKED[bool(templates)]
    )
    houses, inventories = _store(stock, work.folder, rejected["houses"])
    houses = _with_splits(houses, settings)
    by_split = {
        split: {at: inventories[at] for at, house in enumerate(houses) if house.split == split}
        for split in SPLITS
    }

    def answering(queries: Mapping[int, list[Query]]) -> Iterator[tuple[int, list[Found | str]]]:
        jobs = [(at, houses[at], inventories[at], own) for at, own in queries.items()]
        return steps.over(partial(_answer, work, templates), jobs, "Filling templates")

    if templates:
        sizes = settings.per_house, settings.seed
        draws = draw_groups(templates, by_split, *sizes, answering, rejected["questions"])
    else:
        for inventory in inventories:
            rejected["rooms"] += inventory.rejected_rooms
            rejected["objects"] += inventory.rejected_objects
        draws = [d for s in SPLITS for d in _draw(s, by_split[s], settings, rejected["questions"])]
    by_house: dict[int, list[Proposal]] = defaultdict(list)
    for proposal in (each for draw in draws for group in draw.groups for each in group):
        by_house[proposal.house].append(proposal)
    jobs = [(at, houses[at], by_house[at]) for at in sorted(by_house)]
    verdicts: dict[Proposal, Verdict] = {}
    tried = steps.over(partial(_try_house, work, settings.seed), jobs, "Trying out questions", list)
    for (*_, proposals), found in zip(jobs, tried, strict=True):
        verdicts.update(zip(proposals, found, strict=True))

    kept = [each for draw in draws for each in _keep(draw, verdicts, rejected["questions"])]
    if not kept:
        raise HouseError(f"No question can be asked in {settings.houses}. {_why(rejected)}")
    rows = list(_rows(kept, houses, verdicts))
    write_text(work.folder / QUESTIONS, "".join(f"{json.dumps(row)}\n" for row in rows))
    guessable = [(draw.split, draw.type) for draw in draws if not draw.by_string]
    types = [template.name for template in templates] or [template.name for template in TEMPLATES]
    described = asdict(settings) | {"language": [name for name, _ in work.language.sources]}
    return write_card(work.folder, described, houses, types, rows, guessable, rejected)


def _look_over(
    take: Callable[..., Any], work: _Work, among_others: bool, name: str
) -> tuple[Stocked, str, Any] | None:
    try:
        house = work.lookup.house(name)
    except Unannotated:
        if among_others:
            return None
        raise
    found = take(house, open_simulator(work.simulator).planner(house))
    return Stocked(name, fingerprint(house)), house_to_json(house), found


def _answer(
    work: _Work, templates: list[ProgramTemplate], job: tuple[int, Stocked, Stock, list[Query]]
) -> tuple[int, list[Found | str]]:
    at, stocked, stock, queries = job
    house = load_house(f"{work.folder / HOUSES}#{at}")
    return at, [answer_in(templates[n], each, house, stock, stocked.hash) for n, each in queries]


def _store(
    stock: Iterator[tuple[Stocked, str, Any] | None], folder: Path, rejected: Counter[str]
) -> tuple[list[Stocked], list[Any]]:
    """A house that comes twice is kept once, or it could fall into two splits."""
    kept: dict[str, tuple[Stocked, Any]] = {}
    with replacing(folder / HOUSES) as raw, gzip.GzipFile("", "wb", 6, raw, mtime=0) as stream:
        for found in stock:
            if found is None or found[0].hash in kept:
                rejected["the same as an earlier one" if found else "not annotated"] += 1
            else:
                kept[found[0].hash] = found[0], found[2]
                stream.write(f"{found[1]}\n".encode())
    return [house for house, _ in kept.values()], [inventory for _, inventory in kept.values()]


def _with_splits(houses: list[Stocked], settings: Settings) -> list[Stocked]:
    """While houses last, each split with a share gets one: test first, then train."""
    shares = dict(zip(SPLITS, settings.splits, strict=True))
    order = [split for split in ("test", "train", "val") if shares[split]][: len(houses)]
    counts = Counter(order)
    while len(order) < len(houses):
        order.append(min(counts, key=lambda split: (counts[split] + 0.5) / shares[split]))
        counts[order[-1]] += 1
    ranked = sorted(
        houses, key=lambda h: hashlib.sha256(f"{settings.seed}/{h.hash}".encode()).digest()
    )
    splits = {house.hash: split for house, split in zip(ranked, order, strict=True)}
    # The floors of one building stay together.
    buildings: dict[str, str] = {}
    for house in ranked:
        if building := building_of(house.name):
            splits[house.hash] = buildings.setdefault(building, splits[house.hash])
    return [evolve(house, split=splits[house.hash]) for house in houses]


def _draw(
    split: str, houses: Mapping[int, Inventory], settings: Settings, rejected: Counter[str]
) -> list[Draw]:
    if not houses:
        return []
    cap = max(1, settings.per_house * len(houses) // len(TEMPLATES) // 2)
    wanted = with_spare(cap)
    rngs = [Random(f"{settings.seed}/{split}/{template.name}") for template in TEMPLATES]
    strict = [
        twins_by_string(t, houses, wanted, rng) for t, rng in zip(TEMPLATES, rngs, strict=True)
    ]
    barren, draws = not any(twins for twins, _ in strict), []
    for template, rng, (twins, causes) in zip(TEMPLATES, rngs, strict, strict=True):
        by_string = True
        if barren or (len(houses) < FEW_HOUSES and 2 * len(twins) < cap):
            looser = twins_by_type(template, houses, wanted, rng)
            if len(looser[0]) > len(twins):
                (twins, causes), by_string = looser, False
        rejected += causes
        draws.append(Draw(split, template.name, twins, cap, by_string))
    return draws


def _try_house(work: _Work, seed: int, job: tuple[int, Stocked, list[Proposal]]) -> list[Verdict]:
    at, stocked, proposals = job
    house = load_house(f"{work.folder / HOUSES}#{at}")
    simulator = open_simulator(work.simulator)
    return list(try_out(house, proposals, f"{seed}/{stocked.hash}", work.language, simulator))


def _keep(
    draw: Draw, verdicts: Mapping[Proposal, Verdict], rejected: Counter[str]
) -> list[tuple[Proposal, str]]:
    kept: list[tuple[Proposal, str]] = []
    for group in draw.groups:
        causes = [cause for each in group if isinstance(cause := verdicts[each], str)]
        if causes:
            rejected.update([*causes, *["its twin was rejected"] * (len(group) - len(causes))])
        elif len(kept) == len(group) * draw.cap:
            rejected[OVER_CAP] += len(group)
        else:
            kept += [(each, draw.type) for each in group]
    return kept


def _rows(
    kept: list[tuple[Proposal, str]], houses: list[Stocked], verdicts: Mapping[Proposal, Verdict]
) -> Iterator[dict[str, Any]]:
    numbers = Counter[str]()
    # By text within a house: the order of drawing puts each no before its yes.
    for proposal, kind in sorted(kept, key=lambda each: _place(each[0], houses)):
        house, stored = houses[proposal.house], verdicts[proposal]
        assert not isinstance(stored, str)
        yield {
            "id": f"{house.split}-{numbers[house.split]:05}",
            "question": proposal.text,
            "answer": as_answer(proposal.answer),
            "type": kind,
            "split": house.split,
            "house": house.name,
            **stored,
        }
        numbers[house.split] += 1


def _place(proposal: Proposal, houses: list[Stocked]) -> tuple[int, int, str]:
    return SPLITS.index(houses[proposal.house].split), proposal.house, proposal.text


def _why(rejected: Mapping[str, Counter[str]]) -> str:
    causes = [
        f"{count} {kind}: {cause}"
        for kind, counts in rejected.items()
        for cause, count in counts.most_common()
        if count
    ]
    needs = "A question needs things that can be named and seen, and each answer in some house."
    return f"{needs} Rejected were {'; '.join(causes)}." if causes else needs
