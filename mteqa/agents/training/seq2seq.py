"""Student forcing: the model walks by its own samples, and is told the best action at each step.

The walks are on tables of the graphs and not through the executor, which would be most
of the work.
"""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from attrs import asdict, frozen
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy

from mteqa.agents.stored_seq2seq import SEQ2SEQ, write_seq2seq
from mteqa.agents.training.course import Course, follow
from mteqa.agents.training.loop import Losses, Stage
from mteqa.errors import InputError, did_you_mean
from mteqa.modules.devices import device_named
from mteqa.tasks.dialog.modules.seq2seq import (
    ACTIONS,
    HISTORIES,
    START,
    Design,
    Seq2Seq,
    Thought,
    past_views,
    words_in,
)
from mteqa.tasks.dialog.modules.walking import facing
from mteqa.tasks.dialog.records import Instance
from mteqa.tasks.eqa.dataset import identity_of
from mteqa.worlds.graphs.bearings import HALF_FIELD, HEADINGS, TURN, VIEWS, view_at
from mteqa.worlds.graphs.scans import Scans
from mteqa.worlds.graphs.simulator import turned

Ints = NDArray[np.int64]
_LEFT, _RIGHT, _UP, _DOWN, _FORWARD, _STOP = range(len(ACTIONS))
_TURNED = np.array([[turned(view, action) for action in ACTIONS] for view in range(VIEWS)])
_UPDATES, _RAREST, _LABELS = 50, 5, 200


@frozen
class Seq2SeqRecipe:
    """The defaults are the paper's."""

    supervision: str = "mixed"
    history: str = "all"
    blind: bool = False
    nav_history: bool = False
    face_arrival: bool = False
    hidden: int = 512
    embedding: int = 256
    dropout: float = 0.5
    iterations: int = 20_000
    batch: int = 100
    learning_rate: float = 1e-4
    seed: int = 0

    def __attrs_post_init__(self) -> None:
        if self.history not in HISTORIES:
            known = f"{', '.join(HISTORIES)}.{did_you_mean(self.history, HISTORIES)}"
            raise InputError(f'A history is not "{self.history}", but one of {known}')
        if not (0 <= self.dropout < 1 and 0 < self.learning_rate <= 1):
            raise InputError(
                "The dropout is from 0 to under 1, and the learning rate over 0, to 1."
            )

    def to_json(self) -> dict[str, Any]:
        return {"name": "seq2seq", **asdict(self)}


class Tables:
    """The instances, with all their graphs as one. A node is a viewpoint's row."""

    def __init__(self, instances: Sequence[Instance], scans: Scans, recipe: Seq2SeqRecipe) -> None:
        self.instances = [each for each in instances if each.path(recipe.supervision)]
        if not self.instances:
            raise InputError("No instance has a path to learn from. The test split has none.")
        self.identity = identity_of(json.dumps(each.to_json()) for each in self.instances)
        self._graphs = {
            name: scans.graph(name) for name in sorted({e.scan for e in self.instances})
        }
        self.design = design = self._design(scans, recipe)
        self._supervision, self._first = recipe.supervision, dict[str, int]()
        places, forward, seen = list[Any](), [], []
        for name, graph in self._graphs.items():
            self._first[name], labels = len(places), scans.labels(graph) if design.labels else {}
            for id_, here in graph.viewpoints.items():
                features = scans.features(graph, id_) if design.vision == "features" else None
                seen.append(design.panorama(here, labels.get(id_, ()), features).astype(np.float16))
                ahead = (here.ahead(view) for view in range(VIEWS))
                forward.append(
                    [self._first[name] + graph.numbers[e[0].id] if e else -1 for e in ahead]
                )
            places += [each.position for each in graph.viewpoints.values()]
        self.places, self.forward, self.seen = np.array(places), np.array(forward), np.array(seen)
        self.dialogs = [design.encoded(each.dialog) for each in self.instances]

    def _design(self, scans: Scans, recipe: Seq2SeqRecipe) -> Design:
        texts = {
            (each.scan, each.game, turn) for each in self.instances for turn in each.dialog.turns
        }
        words = Counter(word for *_, turn in texts for word in words_in(turn.message))
        words.update(word for each in self.instances for word in words_in(each.dialog.target))
        graphs, width, labels = list(self._graphs.values()), 0, Counter[str]()
        if scans.has_features and not recipe.blind:
            width = scans.features(graphs[0], graphs[0].ids[0]).shape[1]
        elif not recipe.blind:
            labels.update(e.name for g in graphs for own in scans.labels(g).values() for e in own)
        vision = (
            "none" if recipe.blind else "features" if width else "labels" if labels else "edges"
        )
        return Design(
            words=tuple(sorted(word for word, count in words.items() if count >= _RAREST)),
            history=recipe.history,
            vision=vision,
            labels=tuple(name for name, _ in labels.most_common(_LABELS)),
            feature_width=width,
            nav_history=recipe.nav_history,
            faces_arrival=recipe.face_arrival,
            max_actions=20 if recipe.supervision == "oracle" else 60,
            hidden=recipe.hidden,
            embedding=recipe.embedding,
            dropout=recipe.dropout,
        )

    def start(self, instance: Instance) -> tuple[int, int, torch.Tensor]:
        """The node, the view, and what was seen in the navigation history."""
        graph, first = self._graphs[instance.scan], self._first[instance.scan]
        ids = instance.history + (instance.start,) * (instance.history[-1:] != (instance.start,))
        visited, view = [graph.viewpoints[each] for each in ids], view_at(instance.heading)
        view = view_at(facing(visited, view)) if self.design.faces_arrival else view
        nodes = [first + graph.numbers[each] for each in ids]
        views = past_views(visited) if self.design.nav_history else []
        return nodes[-1], view, torch.from_numpy(self.seen[nodes[: len(views)], views]).float()

    def routes(self, instances: Sequence[Instance]) -> tuple[Ints, Ints]:
        """Each one's first node; and for each node after that, the next on the way, or -1."""
        onward = np.full((len(instances), max(len(e.ids) for e in self._graphs.values())), -1)
        for row, each in zip(onward, instances, strict=True):
            graph = self._graphs[each.scan]
            own = graph.onward[graph.numbers[each.path(self._supervision)[-1]]]
            row[: len(own)] = np.where(own < 0, -1, own + self._first[each.scan])
        return np.array([self._first[each.scan] for each in instances]), onward

    def teacher(self, nodes: Ints, views: Ints, wanted: Ints) -> Ints:
        """It levels the camera to turn, and goes forward within a turn of the next viewpoint."""
        x, y, z = (self.places[wanted] - self.places[nodes]).T
        rows, headings = np.divmod(views, HEADINGS)
        across = (np.arctan2(x, y) - headings * TURN + math.pi) % math.tau - math.pi
        rise, hidden = np.arctan2(z, np.hypot(x, y)) - (rows - 1) * TURN, abs(across) > HALF_FIELD
        rules = {
            _STOP: wanted < 0,
            _UP: np.where(hidden, rows == 0, (abs(across) <= TURN) & (rise > TURN) & (rows < 2)),
            _DOWN: np.where(hidden, rows == 2, (abs(across) <= TURN) & (rise < -TURN) & (rows > 0)),
            _RIGHT: across > TURN,
            _LEFT: across < -TURN,
        }
        return np.select(list(rules.values()), list(rules), _FORWARD)

    def step(self, nodes: Ints, views: Ints, actions: Ints) -> tuple[Ints, Ints]:
        ahead = self.forward[nodes, views]
        return np.where((actions == _FORWARD) & (ahead >= 0), ahead, nodes), _TURNED[views, actions]


def _losses(model: Seq2Seq, tables: Tables, chosen: list[int]) -> Losses:
    """The walks are sampled first, and then learned from in one pass, which is far quicker."""

    def decode(thought: Thought, nodes: Ints, views: Ints, last: Ints) -> tuple[Any, Thought]:
        given = last, tables.seen[nodes, views].astype(np.float32), tables.forward[nodes, views] < 0
        return model.decode(thought, *(torch.as_tensor(e, device=model.device) for e in given))

    instances = [tables.instances[at] for at in chosen]
    starts, (first, onward) = list(map(tables.start, instances)), tables.routes(instances)
    nodes, views = (np.array([[each[at]] for each in starts]) for at in (0, 1))
    start = model.encode([tables.dialogs[at] for at in chosen], [each[2] for each in starts])
    thought, last, going = start, np.full_like(nodes, START), np.ones(nodes.shape, np.bool_)
    steps = list[tuple[Any, ...]]()
    while going.any() and len(steps) < model.design.max_actions:
        steps.append((nodes, views, last, going))
        with torch.no_grad(), _without_onednn():
            logits, thought = decode(thought, nodes, views, last)
        last = torch.multinomial(logits[:, 0].softmax(dim=1), 1).cpu().numpy()
        (nodes, views), going = tables.step(nodes, views, last), going & (last != _STOP)
    nodes, views, last, going = map(np.hstack, zip(*steps, strict=True))
    wanted = np.take_along_axis(onward, nodes - first[:, None], axis=1)
    answers = tables.teacher(nodes[going], views[going], wanted[going])
    logits = decode(start, nodes, views, last)[0][torch.as_tensor(going)]
    return {"action": cross_entropy(logits, torch.as_tensor(answers, device=model.device))}


@contextmanager
def _without_onednn() -> Iterator[None]:
    """oneDNN lays an LSTM's weights out afresh at each call, which one step does not repay.

    torch's own `mkldnn.flags` also sets other flags, whose names differ between its versions.
    """
    onednn: Any = torch.backends.mkldnn
    before, onednn.enabled = onednn.enabled, False
    try:
        yield
    finally:
        onednn.enabled = before


def train_seq2seq(
    recipe: Seq2SeqRecipe,
    instances: Sequence[Instance],
    scans: Scans,
    out: Path,
    device: str,
    overwrite: bool,
    show: bool,
) -> dict[str, Any]:
    """It keeps the last weights, so no split has a part in choosing them."""
    place, tables = device_named(device), Tables(instances, scans, recipe)
    by_length = sorted(range(len(tables.dialogs)), key=lambda at: len(tables.dialogs[at]))
    updates = min(_UPDATES, recipe.iterations)

    def learn(run: Course[Tables]) -> list[dict[str, Any]]:
        torch.manual_seed(recipe.seed % 2**63)
        model = Seq2Seq(tables.design).to(run.device)

        def round_(_: int, rng: Random) -> Iterator[Losses]:
            # Dialogs of like length go together, or padding would be most of the work.
            drawn = sorted(rng.randrange(len(by_length)) for _ in range(updates * recipe.batch))
            batches = [drawn[at : at + recipe.batch] for at in range(0, len(drawn), recipe.batch)]
            rng.shuffle(batches)
            return (_losses(model, tables, [by_length[at] for at in each]) for each in batches)

        settings = run.basis | recipe.to_json() | {"vision": tables.design.vision}
        sizes = math.ceil(recipe.iterations / updates), updates, recipe.learning_rate
        lines = [run.fit(model, Stage("forcing", settings, *sizes, round_))]
        write_seq2seq(run.out / SEQ2SEQ, model, run.card(lines))
        return lines

    return follow(Course(recipe, out, place, tables, show), learn, [SEQ2SEQ], overwrite)
