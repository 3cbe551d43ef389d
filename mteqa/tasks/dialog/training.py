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
from attrs import field, frozen
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy

from mteqa.errors import InputError, did_you_mean
from mteqa.evaluation.sampling import identity_of
from mteqa.files.paths import user_path
from mteqa.files.schema import Count
from mteqa.tasks.dialog.api import open_scans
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
from mteqa.tasks.dialog.modules.weights import read_seq2seq, write_seq2seq
from mteqa.tasks.dialog.records import Instance, read_instances, supervision_named
from mteqa.training.kind import ModelKind
from mteqa.training.loop import Losses, Stage
from mteqa.training.recipes import Nearby, Recipe
from mteqa.training.run import TrainingRun
from mteqa.worlds.simulators.graphs.bearings import HALF_FIELD, HEADINGS, TURN, VIEWS, view_at
from mteqa.worlds.simulators.graphs.scans import Scans
from mteqa.worlds.simulators.graphs.simulator import turned

Ints = NDArray[np.int64]
_LEFT, _RIGHT, _UP, _DOWN, _FORWARD, _STOP = range(len(ACTIONS))
_TURNED = np.array([[turned(view, action) for action in ACTIONS] for view in range(VIEWS)])
_PLACES = (
    "graphs",
    "objects",
    "features",
    "simulator",
    "furniture",
    "look",
    "textures",
    "assets",
    "scene_dataset",
)
_FILES = ("data", "more_data", *_PLACES)
_UPDATES, _RAREST, _LABELS = 50, 5, 200


@frozen(kw_only=True)
class Seq2SeqRecipe(Recipe):
    """The defaults are the paper's. `data` is a file of instances or of dialogs."""

    more_data: list[str] = field(factory=list)
    graphs: Nearby = ""
    objects: Nearby = ""
    features: Nearby = ""
    simulator: str = ""
    furniture: Nearby = ""
    look: str = ""
    textures: Nearby = ""
    assets: Nearby = ""
    scene_dataset: Nearby = ""
    supervision: str = field(default="mixed", converter=supervision_named)
    history: str = "all"
    blind: bool = False
    nav_history: bool = False
    face_arrival: bool = False
    hidden: Count = 512
    embedding: Count = 256
    dropout: float = 0.5
    iterations: Count = 20_000
    batch: Count = 100
    learning_rate: float = 1e-4

    def __attrs_post_init__(self) -> None:
        if self.history not in HISTORIES:
            known = f"{', '.join(HISTORIES)}.{did_you_mean(self.history, HISTORIES)}"
            raise InputError(f'A history is not "{self.history}", but one of {known}')
        if not (0 <= self.dropout < 1 and 0 < self.learning_rate <= 1):
            raise InputError(
                "The dropout is from 0 to under 1, and the learning rate over 0, to 1."
            )

    def to_json(self) -> dict[str, Any]:
        """Without its files, which may move. The identity of the instances stands for those."""
        own = {key: value for key, value in super().to_json().items() if key not in _FILES}
        return own | {"name": "seq2seq"}


class Tables:
    """The instances, with all their graphs as one. A node is a viewpoint's row."""

    def __init__(self, instances: Sequence[Instance], scans: Scans, recipe: Seq2SeqRecipe) -> None:
        self.instances = [instance for instance in instances if instance.path(recipe.supervision)]
        if not self.instances:
            raise InputError("No instance has a path to learn from. The test split has none.")
        self.identity = identity_of(json.dumps(instance.to_json()) for instance in self.instances)
        self._graphs = {
            name: scans.graph(name)
            for name in sorted({instance.scan for instance in self.instances})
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
                    [
                        self._first[name] + graph.numbers[onward_route[0].id]
                        if onward_route
                        else -1
                        for onward_route in ahead
                    ]
                )
            places += [viewpoint.position for viewpoint in graph.viewpoints.values()]
        self.places, self.forward, self.seen = np.array(places), np.array(forward), np.array(seen)
        self.dialogs = [design.encoded(instance.dialog) for instance in self.instances]

    def _design(self, scans: Scans, recipe: Seq2SeqRecipe) -> Design:
        texts = {
            (instance.scan, instance.game, turn)
            for instance in self.instances
            for turn in instance.dialog.turns
        }
        words = Counter(word for *_, turn in texts for word in words_in(turn.message))
        words.update(
            word for instance in self.instances for word in words_in(instance.dialog.target)
        )
        graphs, width, labels = list(self._graphs.values()), 0, Counter[str]()
        if scans.has_features and not recipe.blind:
            width = scans.features(graphs[0], graphs[0].ids[0]).shape[1]
        elif not recipe.blind:
            labels.update(
                label.name for g in graphs for own in scans.labels(g).values() for label in own
            )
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
        onward = np.full(
            (len(instances), max(len(graph.ids) for graph in self._graphs.values())), -1
        )
        for row, each in zip(onward, instances, strict=True):
            graph = self._graphs[each.scan]
            own = graph.onward[graph.numbers[each.path(self._supervision)[-1]]]
            row[: len(own)] = np.where(own < 0, -1, own + self._first[each.scan])
        return np.array([self._first[instance.scan] for instance in instances]), onward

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
        return model.decode(
            thought, *(torch.as_tensor(array, device=model.device) for array in given)
        )

    instances = [tables.instances[at] for at in chosen]
    starts, (first, onward) = list(map(tables.start, instances)), tables.routes(instances)
    nodes, views = (np.array([[start[at]] for start in starts]) for at in (0, 1))
    start = model.encode([tables.dialogs[at] for at in chosen], [start[2] for start in starts])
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


class Seq2SeqKind(ModelKind):
    """It keeps the last weights, so no split has a part in choosing them."""

    recipe = Seq2SeqRecipe
    files = ("seq2seq.safetensors",)

    def open_data(self, recipe: Seq2SeqRecipe, show: bool) -> Tables:
        if not recipe.data:
            raise InputError(
                "The seq2seq model learns from a file of instances. Give it as --data."
            )
        scans = open_scans(**{name: getattr(recipe, name) or None for name in _PLACES})
        files = map(user_path, [recipe.data, *recipe.more_data])
        return Tables(
            [each for file in files for each in read_instances(file, scans)], scans, recipe
        )

    def build(self, recipe: Seq2SeqRecipe, data: Tables) -> Seq2Seq:
        return Seq2Seq(data.design)

    def stages(self, model: Seq2Seq, run: TrainingRun[Tables]) -> list[Stage]:
        recipe, tables = run.recipe, run.data
        by_length = sorted(range(len(tables.dialogs)), key=lambda at: len(tables.dialogs[at]))
        updates = min(_UPDATES, recipe.iterations)

        def learn(_: int, rng: Random) -> Iterator[Losses]:
            # Dialogs of like length go together, or padding would be most of the work.
            drawn = sorted(rng.randrange(len(by_length)) for _ in range(updates * recipe.batch))
            batches = [drawn[at : at + recipe.batch] for at in range(0, len(drawn), recipe.batch)]
            rng.shuffle(batches)
            return (_losses(model, tables, [by_length[at] for at in batch]) for batch in batches)

        rounds = math.ceil(recipe.iterations / updates)
        settings = recipe.to_json() | {"vision": tables.design.vision}
        return [Stage("forcing", rounds, updates, recipe.learning_rate, learn, settings=settings)]

    def save(self, model: Seq2Seq, run: TrainingRun[Tables]) -> None:
        write_seq2seq(run.out / self.files[0], model, run.card())

    def load(self, path: Path, device: str = "cpu") -> Any:
        return read_seq2seq(path, device)
