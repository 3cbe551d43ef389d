"""Each reader: its samples, and what a user would do with one. That runs in the samples' folder."""

from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import torch

import mteqa
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.files.text import read_text
from mteqa.grammars.program.formatting import format_program
from mteqa.tasks.chores.definitions import read_definitions
from mteqa.tasks.chores.modules.weights import read_elba
from mteqa.tasks.chores.setup import set_up
from mteqa.tasks.chores.task_parser import goal_for
from mteqa.tasks.chores.training.planner import Examples
from mteqa.tasks.description import hes
from mteqa.tasks.description.api import score_descriptions
from mteqa.tasks.description.modules.weights import read_explorer
from mteqa.tasks.description.references import References, read_rows
from mteqa.tasks.eqa.template_files import read_templates
from mteqa.training import loop
from mteqa.training.api import open_recipe
from mteqa.worlds.simulator import Sensors
from mteqa.worlds.simulators.graphs.scans import Scans
from mteqa.worlds.simulators.habitat.export import export_house
from tests.worlds import sweethome_files as sweethome
from tools.fuzz import samples
from tools.fuzz.samples import SCAN, own, stored, weights

QUESTION = "Is the bed bigger than the toilet?"
_SIMULATOR = mteqa.open_simulator("builtin")
QUIET = {"progress": False}


class Reader(NamedTuple):
    files: Callable[[Path], dict[str, bytes]]
    """From the folder of public test data."""
    use: Callable[[str], object]
    """It is given the name of the file that was spoilt."""
    spoilt: str = "*"


def _look(house, furniture=None, textures=None):
    simulator = mteqa.open_simulator("builtin", None, furniture, textures=textures)
    states = simulator.reset([house], [simulator.planner(house).spawn(Random(0))])
    simulator.observe(simulator.step(states, ["forward"]), Sensors(frozenset({"rgb"}), 16, 16))


def _house(name):
    _look(mteqa.load_house("house.json" if name.startswith("asset") else name))


def _question(name):
    program = mteqa.parse(Path(name).read_text(errors="replace"))
    assert str(mteqa.parse(str(program))) == str(program)


def _program(name):
    format_program(read_text(Path(name)), LANGUAGE, name)
    mteqa.reference(mteqa.load_program(name), "house.json")


def _run(_):
    mteqa.compare("run", "run", csv="flips.csv")
    first = next(samples.STORED.glob("run/episodes.jsonl")).read_text().split('"')[3]
    mteqa.load_trace("run", first).to_json()


def _resumed(_):
    use = ["nav_object.navigate=random-walk"]
    mteqa.diagnose("dataset", "oracle", use, limit=3, out="run", csv="rows.csv", **QUIET)


def _weights(name):
    graphs = {"graphs": "graphs", "objects": "objects.json"}
    match name.removesuffix(".safetensors"):
        case "agent" | "vision":
            mteqa.load_agent("./agent.safetensors")
        case "mapper":
            mteqa.run('nav_object("bed")', "house.json", f"./{name}", spawn="paper")
        case "seq2seq":
            mteqa.run_ndh("instances.json", f"./{name}", **graphs, **QUIET)
        case "explorer":
            read_explorer(Path(name))
        case "elba":
            read_elba(Path(name), None, "cpu")
        case "checkpoint":
            resume_checkpoint()


def resume_checkpoint():
    model = torch.nn.Linear(1, 1)

    def learn(*_):
        yield {"loss": model(torch.ones(1)).sum()}

    stage = loop.Stage(
        "checkpoint", 2, 1, 0.1, learn, lambda: {"score": 0.25}, settings={"seed": 0}
    )
    with closing(loop.Log(Path())) as log:
        return loop.fit(model, stage, Path(), log, False)


def _hes(name):
    """The embedder is a stand-in, so that a spoilt name is never looked for on the Hub."""
    embedder = SimpleNamespace(encode=lambda texts, **_: np.ones((len(texts), 384), np.float32))
    with patch.object(hes, "load_sentence_model", lambda _: embedder):
        assert 0 <= hes.read_hes(Path(name)).score("A bed.", ["A bed."]) <= 1


def _lexicon(_):
    export_house(mteqa.load_house("bed.yaml"), Path(), _SIMULATOR.renderer)


def _scan(name):
    if name == "features.tsv":
        scans = Scans(Path("graphs"), features=Path(name))
        return [scans.features(scans.graph(SCAN), each) for each in scans.graph(SCAN).viewpoints]
    mteqa.run_ndh("instances.json", graphs="graphs", objects="objects.json", **QUIET)
    return mteqa.play(SCAN, graphs="graphs", objects="objects.json")


def _dialogs(name):
    if name == "results.json":
        return mteqa.score_ndh(name, "instances.json", graphs="graphs")
    mteqa.run_ndh(name, graphs="graphs", objects="objects.json", out="out.json", **QUIET)
    return mteqa.score_ndh("out.json", name, graphs="graphs")


def _teach(name):
    definitions, house = read_definitions(Path("teach")), mteqa.load_house("house.json")
    own = [
        each for each in definitions.by_name.items() if name.endswith(Path(each[1].where.file).name)
    ]
    for task, definition in own or [("Clean X", definitions.by_name["Clean X"])]:
        count = min(definition.task_nparams, 4)
        params = ["Mug", "on", "CounterTop", "Plate"][:count]
        with suppress(mteqa.InputError):
            goal_for("put all the mugs on the counter", definitions)
        with suppress(mteqa.HouseError):
            set_up(definitions.goal(task, params), house, _SIMULATOR.planner(house), Random(0))


def _descriptions(name):
    score_descriptions(name, metrics="none", references=name)
    References(Path(name)).named("house.json")
    return name == "d.json" or read_rows(Path(name), "rating")


def _furniture(data):
    listed = b"up: y\nfront: +z\nmodels: {bed: [a.glb], sofa: b*.obj}\nignore: [c.obj]\n"
    models = {
        "a.glb": (data / "furniture" / "bedDouble.glb").read_bytes(),
        "furniture.yaml": listed,
    }
    return models | {"b.obj": samples.BOX, "c.obj": samples.BOX} | stored("house.json")


def _zipped(name, *entries):
    """A zip's checksums would catch a spoilt byte, so its entries are spoilt before it is made."""
    return sweethome.zipped(Path(name), {each: Path(each).read_bytes() for each in entries})


def _home_entries(_):
    boards = sweethome.element(
        "texture", attribute="floorTexture", width=50, height=50, image="m/a.png"
    )
    parts = [
        sweethome.walls_round(0, 0, 600, 300),
        sweethome.wall(300, 0, 300, 300, arcExtent=0.1, leftSideColor="FF2020C0"),
        sweethome.room(5, 5, 295, 295, boards, name="Kitchen") + sweethome.room(305, 5, 595, 295),
        sweethome.door(300, 150, angle=1.57) + sweethome.door(100, 0, "Window", elevation=90),
        sweethome.piece(
            "Sofa", 450, 80, model="m/a.obj", pitch=0.1, modelRotation="1 0 0 0 1 0 0 0 1"
        ),
        sweethome.piece("Box", 60, 60, model="m/a.obj", color="FF808080"),
    ]
    return _model_entries() | {"Home.xml": f"<home>{''.join(parts)}</home>".encode()}


def _model_entries():
    model = sweethome.obj(
        ("a", [(0, 0, 0), (2, 1, 1)]), ("red", [(0, 1, 0), (2, 2, 0.2)]), library="a.mtl"
    )
    materials = b"newmtl a\nKd 0.5 0.5 0.5\nd 1\nmap_Kd a.png\n"
    return {
        "m/a.obj": model.encode(),
        "m/a.mtl": materials,
        "m/a.png": sweethome.png((9, 9, 9), (200, 9, 9)),
    }


def _library_entries(_):
    sofa = b"name#1=Sofa\nmodel#1=/m/a.obj\nwidth#1=200\ndepth#1=90\nheight#1=80\nelevation#1=0\n"
    wallpaper = b"name#1=Wallpaper\nimage#1=/m/a.png\nwidth#1=50\nheight#1=40\n"
    catalogs = {
        "PluginFurnitureCatalog.properties": sofa,
        "PluginTexturesCatalog.properties": wallpaper,
    }
    return _model_entries() | catalogs | stored("house.json")


def _libraries(_):
    entries = [name for name in _library_entries(None) if name != "house.json"]
    _look(mteqa.load_house("house.json"), _zipped("a.sh3f", *entries), _zipped("a.sh3t", *entries))


def _under(folder, files):
    return {f"{folder}/{name}": each for name, each in files.items()}


_FLAT = "examples/houses/flat.yaml"
_NETWORKS = "agent", "vision", "mapper", "seq2seq", "explorer", "elba", "checkpoint"
READERS = {
    "english": Reader(samples.questions, _question),
    "program": Reader(
        lambda _: own("examples/programs/*") | stored("house.json"), _program, "*.eqa"
    ),
    "yaml-house": Reader(lambda _: own(_FLAT), _house),
    "stored-house": Reader(lambda _: stored("house.json"), _house),
    "procthor": Reader(samples.procthor, _house),
    "furniture": Reader(_furniture, lambda _: _look(mteqa.load_house("house.json"), "."), "[abf]*"),
    "home": Reader(
        _home_entries, lambda _: _look(mteqa.load_house(_zipped("a.sh3d", *_home_entries(None))))
    ),
    "library": Reader(_library_entries, _libraries, "[Pm]*"),
    "agent": Reader(
        lambda _: own("mteqa/agents/*.yaml") | stored("house.json"),
        lambda name: mteqa.run(QUESTION, "house.json", f"./{name}", spawn="paper"),
        "*.yaml",
    ),
    "recipe": Reader(
        lambda _: own("mteqa/agents/recipes/*", "examples/training/*.yaml"),
        lambda name: open_recipe(name)[2].to_json(),
    ),
    "template": Reader(
        lambda _: own("examples/templates/taller.yaml", "mteqa/tasks/eqa/*.yaml"),
        lambda name: read_templates(Path(name), LANGUAGE),
    ),
    "question-file": Reader(
        lambda _: samples.question_files() | own(_FLAT),
        lambda name: mteqa.evaluate(name, "oracle", limit=1, **QUIET),
        "?.*",
    ),
    "dataset": Reader(
        lambda _: stored("dataset/*"),
        lambda _: mteqa.evaluate("dataset", "oracle", limit=2, **QUIET),
    ),
    "run": Reader(
        lambda _: stored("run/*", "dataset/*"), lambda e: (_run(e), _resumed(e)), "run/*"
    ),
    "trace": Reader(lambda _: stored("trace.json"), lambda name: mteqa.replay(name, start=3)),
    "weights": Reader(
        lambda data: weights(*_NETWORKS) | stored("house.json") | samples.ndh(data),
        _weights,
        "*.safetensors",
    ),
    "hes": Reader(lambda _: weights("hes"), _hes),
    "lexicon": Reader(lambda _: samples.lexicon(), _lexicon, "*.json"),
    "scan": Reader(samples.ndh, _scan, "[gfoh][rebo]*"),
    "dialogs": Reader(samples.ndh, _dialogs, "[gir][ane]*"),
    "teach": Reader(
        lambda data: (
            _under("teach", own("teach/task_definitions/*", "teach/*.json", root=data))
            | stored("house.json")
        ),
        _teach,
        "teach/*",
    ),
    "alfred": Reader(samples.alfred, lambda name: Examples(name).draw(Random(0))),
    "descriptions": Reader(
        lambda _: samples.descriptions() | stored("house.json"), _descriptions, "?.*"
    ),
}
