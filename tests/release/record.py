"""Records what a release offers and stores, for test_release.py to hold later code to.

Run it once, in a checkout of the release, and commit the folder that it writes:

    python -m tests.release.record tests/release/VERSION

With --surface it records only the names, flags and programs. That is enough for a release whose new
formats have their files in tests/formats, since the commands below were all recorded by the first.
"""

import gzip
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import attrs

import mteqa
import mteqa.gym
import mteqa.testing
from mteqa.analysis.running import RunFlags
from tests.release import surface

CHECKOUT = Path(mteqa.__file__).parents[1]
FLAT = "--house examples/houses/flat.yaml"
QUESTION = '"Is the bed bigger than the toilet?"'
WALKER = "--agent oracle --use nav_object.navigate=random-walk"
NOISY = "--agent oracle --use query=oracle:noise=0.5"
DATASET = "generate --houses seed:0..2 --per-house 6 --workers 1 --out"
SEQ2SEQ = "--episodes games.json --hidden 4 --embedding 4 --batch 2 --iterations 50"

DOCUMENTED_ELSEWHERE = (
    "mteqa.worlds.floorplan:floor_plan",
    "mteqa.worlds.generator:generate_house",
    "mteqa.worlds.picture:house_picture",
    "mteqa.worlds.sources:house_names",
    "mteqa.worlds.sources:load_house",
    "mteqa:Percept.of",
    "mteqa:Evaluation.episodes",
    "mteqa:Trace.report",
    "mteqa:Trace.save",
    "mteqa:Trace.to_json",
    "mteqa:Trace.video",
    "mteqa.testing:CheckFailed.save",
)

STORING = (
    f"{DATASET} dataset",
    f"ask {QUESTION} {FLAT} {WALKER} --save trace.json",
    f"eval dataset --split all --limit 6 {WALKER} --out run",
    f"eval examples/questions/flat.csv {NOISY} --spawn random --out own-run",
    f"diagnose dataset --split all --limit 4 {NOISY} --out diagnosis",
    "cvdn generate --houses seed:0..1 --games 3 --out games.json",
    "ndh run --episodes games.json --agent wander --out results.json",
    f"ndh train {SEQ2SEQ} --out seq2seq",
    "eed references --houses seed:0..1 --out references.csv",
    "eed run --houses seed:0..1 --agent oracle --use describe=oracle --steps 20 --metrics none "
    "--out descriptions.csv",
    "train tiny.yaml --out trained",
)
"""Their files are kept, and the commands below read them."""

SETTLED = (
    f"parse {QUESTION}",
    "check examples/programs/count.eqa examples/programs/either.eqa",
    "check mistaken.eqa",
    "fmt --check examples/programs/count.eqa",
    "ops nav_room query",
    "ops --prompt",
    f"ask {QUESTION} {FLAT} --agent oracle --spawn paper --seed 3",
    f"ask {QUESTION} {FLAT} {WALKER} --diagnose",
    f"ask {QUESTION} {FLAT} --agent examples/agents/bumper.yaml",
    f'ask "What color is the bed?" {FLAT} --agent oracle '
    "--use query=examples/modules/mine.py:light_or_dark",
    f'ask "What hue is the bed?" {FLAT} --agent oracle '
    "--use parse=examples/modules/parser.py:hue,retries=1",
    f'ask "Would the toilet fit into the bed?" {FLAT} --agent oracle '
    "--language examples/language/fits.py",
    f'ask "Is the piano bigger than the bed?" {FLAT} --agent oracle',
    f"run examples/programs/count.eqa {FLAT} --agent oracle",
    "house house.json",
    "generate --houses seed:0..1 --per-house 2 --workers 1 --out taller "
    "--template examples/templates/taller.yaml",
    "eval dataset --split all --agent oracle",
    "eval dataset --agent bag-of-words",
    "eval examples/questions/flat.csv --agent oracle --simulator builtin:depth_noise=0.01",
    "eval dataset --split all --limit 3 --agent oracle --use nav_room.navigate=trained:trust=true",
    f"diagnose dataset --split all --limit 2 {NOISY} --by-instruction",
    "compare run diagnosis",
    "replay trace.json",
    "replay trace.json --from 2 --use navigate=oracle",
    "verify examples/testing/executor.py:execute --examples 3",
    "ndh run --episodes games.json --agent shortest",
    "ndh run --episodes games.json --agent seq2seq --limit 2",
    "ndh score results.json --episodes games.json",
    "ndh compare results.json shortest.json --episodes games.json",
    "ndh extract games.json --out instances.json",
    "cvdn play --house seed:7 --agent oracle",
    "cvdn generate --houses seed:0..1 --games 2",
    "do make coffee --house seed:3 --agent oracle",
    'chores --houses seed:3..4 --task "make coffee" --agent oracle',
    "describe --house seed:0 --agent oracle --use describe=oracle --steps 20",
    "eed score descriptions.csv --references references.csv --metrics bleu,rouge1",
    "eed references --houses seed:0..0",
)
"""Commands whose results may not change, since no shipped weights decide them."""

LEARNED = (
    f"ask {QUESTION} {FLAT}",
    f"ask {QUESTION} {FLAT} --agent paper --spawn paper --ask entropy",
    f"run bed.eqa {FLAT} --spawn paper --agent weights/agent.safetensors",
    f"run bed.eqa {FLAT} --spawn paper --agent weights/mapper.safetensors",
    "do make coffee --house seed:3 --max-steps 5 --agent weights/elba.safetensors",
    "describe --house seed:0 --steps 10 --agent weights/explorer.safetensors",
    "eed run --houses seed:0..1 --steps 10 --metrics none",
)
"""Commands whose figures change when weights are trained anew. They keep their keys."""

RESULTS = (
    "answer", "truth", "steps", "program", "hash", "same", "ok", "n", "accuracy",
    "forced_accuracy", "gap", "difference", "success", "goal_progress", "bleu", "description",
)  # fmt: skip

TINY_NETWORK = '''"""A navigator of a few weights, which interrupts its training when told to."""

import os

import torch


class Navigator(torch.nn.Module):
    sensors = ("depth",)
    resolution = 2

    def __init__(self):
        super().__init__()
        self.act = torch.nn.Linear(4, 3)

    def forward(self, inputs):
        if os.path.exists(os.environ.get("INTERRUPT_ONCE_THERE_IS", "")):
            raise KeyboardInterrupt
        return self.act(inputs["depth"].flatten(1).clamp(0, 5))
'''
TINY_RECIPE = """data: dataset
validation: 1
replay: 2
models: [{model: "tiny.py:Navigator", slots: [nav_room.navigate]}]
stages: [{method: imitation, rounds: 3, episodes: 2, updates: 2, batch: 1, learning_rate: 0.1}]
"""


def record_surface(out):
    out.mkdir(parents=True)
    write_json(out / "names.json", names())
    write_json(out / "flags.json", surface.flags())
    with chdir(CHECKOUT):
        write_json(out / "programs.json", programs())


def record(out):
    record_surface(out)
    write_json(out / "manual.json", manual())
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        prepare_inputs()
        outputs = {line: output_of(line, settled=True) for line in STORING}
        surface.run_command("ndh run --episodes games.json --agent shortest --out shortest.json")
        cut_short()
        pack(Path(folder), out / "files.tar.xz")
        outputs |= {line: output_of(line, settled=True) for line in SETTLED}
        outputs |= {line: output_of(line, settled=False) for line in LEARNED}
        for line in STORING:
            outputs[line]["stores"] = True
        write_json(out / "outputs.json", outputs)


def names():
    public = [
        f"{module.__name__}:{name}"
        for module in (mteqa, mteqa.testing, mteqa.gym)
        for name in module.__all__
    ]
    described = {}
    for name in [*public, *DOCUMENTED_ELSEWHERE]:
        found = surface.resolve(name)
        described[name] = {"parameters": surface.parameters(found)}
        if isinstance(found, type) and name != "mteqa.testing:ControllerMachine":
            members = (each for each in dir(found) if not each.startswith("_"))
            described[name]["members"] = sorted(members)
            bases = (each.__name__ for each in found.__mro__ if each.__name__ in mteqa.__all__)
            described[name]["bases"] = sorted(bases)
    keywords = [*attrs.fields_dict(RunFlags), "task", "language", "split", "spawn", "houses"]
    for name in "mteqa:evaluate", "mteqa:diagnose":
        described[name]["keywords"] = sorted(keywords)
    return described


def manual():
    """The Python of each page that runs by itself."""
    pages = sorted(CHECKOUT.glob("docs/*.md"))
    needs_files = ("experiment.md", "tutorial.md")
    blocks = {page.name: surface.code_blocks(page, "python") for page in pages}
    return {name: code for name, code in blocks.items() if code and name not in needs_files}


def programs():
    """Each program of the examples and the manual, as printed, with its answer in the flat."""
    texts = [path.read_text("utf-8") for path in sorted(CHECKOUT.glob("examples/programs/*"))]
    texts += surface.code_blocks(CHECKOUT / "docs" / "language.md", "eqa")
    described = []
    for text in texts:
        try:
            answer = mteqa.reference(text, "examples/houses/flat.yaml", spawn=(1, 1, 0))
        except mteqa.ReferentError:
            answer = None
        described.append({"text": text, "printed": str(mteqa.parse(text)), "answer": answer})
    return described


def prepare_inputs():
    shutil.copytree(CHECKOUT / "examples", "examples")
    shutil.copy(CHECKOUT / "tests/formats/v1/house.json", "house.json")
    Path("weights").mkdir()
    for packed in CHECKOUT.glob("tests/formats/v1/weights/*.gz"):
        Path("weights", packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    Path("bed.eqa").write_text('nav_object("bed")\n')
    Path("mistaken.eqa").write_text('count(nav_object("bed"))\n')
    Path("tiny.py").write_text(TINY_NETWORK)
    Path("tiny.yaml").write_text(TINY_RECIPE)


def output_of(line, settled):
    status, printed = surface.run_command(line)
    results = {key: printed[key] for key in RESULTS if settled and key in printed}
    if settled:
        types = surface.key_types(printed)
        keys = {key: " ".join(sorted(kinds - {"null"})) for key, kinds in types.items()}
    else:
        keys = dict.fromkeys(printed, "")
    print(status, line, file=sys.stderr)
    return {"status": status, "keys": keys, "results": results}


def cut_short():
    """Leaves a half-finished folder of each kind that can be resumed."""
    for name in "run", "own-run", "diagnosis":
        shutil.copytree(name, f"half-{name}", ignore=shutil.ignore_patterns("summary.json"))
        episodes = Path(f"half-{name}", "episodes.jsonl")
        first, second, third, *_ = episodes.read_text().splitlines(keepends=True)
        episodes.write_text(first + second + third[:40])

    command = [sys.executable, "-m", "mteqa"]
    checkpoint = "half-trained/checkpoints/imitation.safetensors"
    subprocess.run(
        [*command, "train", "tiny.yaml", "--out", "half-trained"],
        env=os.environ | {"INTERRUPT_ONCE_THERE_IS": checkpoint},
    )
    shutil.copytree("half-trained", "resumed-by-the-release")
    mteqa.train("tiny.yaml", "resumed-by-the-release", progress=False)

    journal = Path("half-dataset/.staging/episodes.jsonl")
    with subprocess.Popen([*command, *DATASET.split(), "half-dataset"]) as process:
        while not (journal.exists() and journal.read_text().count("\n") >= 2):
            time.sleep(0.002)
        process.kill()


def pack(folder, archive):
    with tempfile.TemporaryDirectory() as copy, tarfile.open(archive, "w:xz") as packed:
        unwanted = shutil.ignore_patterns("__pycache__", "tensorboard")
        shutil.copytree(folder, copy, dirs_exist_ok=True, ignore=unwanted)
        surface.relocate(Path(copy), str(folder), surface.FOLDER_MARK)
        packed.add(copy, ".")


def write_json(path, content):
    """One entry a line, so that a reader can search it."""
    if isinstance(content, list):
        text = "[\n" + ",\n".join(map(json.dumps, content)) + "\n]\n"
    else:
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
        text = "{\n" + ",\n".join(lines) + "\n}\n"
    path.write_text(text)


if __name__ == "__main__":
    (record_surface if "--surface" in sys.argv else record)(Path(sys.argv[1]).resolve())
