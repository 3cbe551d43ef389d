"""Questions with their houses and answers, and reading the folder that `generate` writes."""

from __future__ import annotations

import hashlib
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from attrs import evolve, field, frozen

from mteqa.errors import FileError, HouseError, HouseWarning, InputError, did_you_mean
from mteqa.evaluation.sampling import identity_of
from mteqa.files.text import missing, parse_json, read_lines
from mteqa.files.versioned import damaged, read_versioned
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House
from mteqa.worlds.recordings.reading import load_recording
from mteqa.worlds.recordings.recording import Recording, folder_of
from mteqa.worlds.sources import Lookup, fingerprint

FORMAT, VERSION = "mteqa-dataset", 1
CARD, QUESTIONS, HOUSES = "card.json", "questions.jsonl", "houses.jsonl.gz"
SPLITS = ("train", "val", "test")


class Start(NamedTuple):
    protocol: str
    spawn: Pose
    oracle_steps: int


@frozen
class Question:
    id: str
    text: str | None
    """None if it was given only as a program."""
    program: str
    """Empty if only a user's parser can read it."""
    house: str
    answer: Any
    type: str
    split: str | None = None
    starts: tuple[Start, ...] = ()
    """A question without them gets spawns drawn from the run's seed."""
    room: int | None = None
    """Where those must be, if it asks about the starting room."""
    repeat: int = 0
    """How many earlier rows of a user's file ask the same in the same house."""
    pose: Pose | None = None
    """The one spawn of a user's question that depends on it."""


class HouseEntry(NamedTuple):
    """Where a house is loaded from, and what its content must hash to."""

    spec: str
    hash: str


class Problem(NamedTuple):
    line: int
    reason: str


@frozen(eq=False)
class Dataset:
    name: str
    questions: tuple[Question, ...] = field(repr=False)
    houses: Mapping[str, HouseEntry] = field(repr=False)
    identity: str
    """A hash of the questions and the houses."""
    guessable: bool | None = None
    """None for a user's file, whose balance nobody has seen to."""
    skipped: tuple[Problem, ...] = ()
    """The rows of a user's file that cannot be run."""
    disputed: tuple[Problem, ...] = ()
    """The rows whose answer, which stands, is not that of the reference semantics."""
    lookup: Lookup = field(factory=Lookup)
    unlabelled: int = 0
    """How many rows of a user's file had no answer, and got that of the reference semantics."""
    extensions: tuple[str, ...] = ()
    """What its language was extended with."""
    simulator: str = "builtin"
    """The one that it was made in, which is the default for running it."""

    def place(self, name: str) -> House | Recording:
        """A house, or a recorded walk."""
        entry = self.houses[name]
        if folder_of(entry.spec) is None:
            return self.house(name)
        with warnings.catch_warnings(action="ignore"):  # They were given as the file was read.
            recording = load_recording(entry.spec)
        if recording.digest != entry.hash:
            raise HouseError(f"{entry.spec} has changed since {self.name} was read.")
        return evolve(recording, name=name)

    def house(self, name: str) -> House:
        entry = self.houses[name]
        house = evolve(self.lookup.house(entry.spec), name=name)
        if fingerprint(house) != entry.hash:
            raise HouseError(
                f"The house {name} ({entry.spec}) has changed, so the answers in {self.name} no "
                "longer hold for it. Restore the house, or generate the dataset again."
            )
        return house

    def in_split(self, split: str) -> Sequence[Question]:
        if split == "all":
            return self.questions
        if chosen := [question for question in self.questions if question.split == split]:
            return chosen
        known = [*sorted({question.split for question in self.questions if question.split}), "all"]
        hint = did_you_mean(split, known)
        raise InputError(f'{self.name} has no split "{split}", only {", ".join(known)}.{hint}')


def digest_of(path: Path) -> str:
    """Of the text, so that a copy with other line ends has the same digest."""
    if path.suffix.lower() == ".sh3d":
        return hashlib.sha256(path.read_bytes()).hexdigest()
    digest = hashlib.sha256()
    for _, line in read_lines(path):
        digest.update(f"{line}\n".encode())
    return digest.hexdigest()


def source_files(names: Iterable[str]) -> list[Path]:
    """The files that some houses were read from, where those exist."""
    paths = (Path(name if Path(name).is_file() else name.rpartition("#")[0]) for name in names)
    return [path for path in dict.fromkeys(paths) if path.is_file()]


def read_dataset(folder: Path) -> Dataset:
    if not folder.exists():
        raise missing(folder)
    if not (folder / CARD).exists():
        fix = "Make one with mteqa generate, or name a CSV or JSON Lines file of questions."
        raise FileError(f"{folder} is not a dataset: it has no {CARD}. {fix}")
    card = read_versioned(folder / CARD, FORMAT, VERSION)
    with damaged(folder / CARD, "Generate it again."):
        if digest_of(folder / QUESTIONS) != card["questions_sha256"]:
            raise FileError(
                f"{folder / QUESTIONS} has changed since it was generated. Restore it, or name "
                "that file itself to run it as a file of your own."
            )
        houses = _shelf(card, folder)
        lines = read_lines(folder / QUESTIONS)
        questions = tuple(_question(parse_json(line, folder / QUESTIONS)) for _, line in lines)
        hashes = [
            card["questions_sha256"],
            *(houses[question.house].hash for question in questions),
        ]
        _warn_of_changes(card["source_sha256"], folder)
        made = identity_of(hashes), card["guessable"]
        extensions = tuple(card["settings"].get("language", ()))
        simulator = str(card["settings"].get("simulator", "builtin"))
        return Dataset(
            str(folder), questions, houses, *made, extensions=extensions, simulator=simulator
        )


def stored_houses(folder: Path) -> Mapping[str, HouseEntry]:
    """Those of the dataset in a folder; none if it is not one."""
    try:
        return _shelf(read_versioned(folder / CARD, FORMAT, VERSION), folder)
    except (FileError, KeyError, TypeError):
        return {}


def _shelf(card: dict[str, Any], folder: Path) -> dict[str, HouseEntry]:
    if not (folder / HOUSES).exists():
        raise FileError(
            f"{folder} has lost its {HOUSES}. Copy the whole folder, or generate it again."
        )
    listed = enumerate(card["house_list"])
    return {
        each["name"]: HouseEntry(f"{folder / HOUSES}#{at}", each["hash"]) for at, each in listed
    }


def _question(row: dict[str, Any]) -> Question:
    house, kind, split = (sys.intern(row[key]) for key in ("house", "type", "split"))
    answer = tuple(row["answer"]) if isinstance(row["answer"], list) else row["answer"]
    answer = sys.intern(answer) if isinstance(answer, str) else answer
    starts = tuple(
        Start(sys.intern(protocol), Pose(*spawn), row["oracle_steps"][protocol])
        for protocol, spawn in row["spawns"].items()
    )
    return Question(row["id"], row["question"], row["program"], house, answer, kind, split, starts)


def _warn_of_changes(sources: Mapping[str, str], folder: Path) -> None:
    for name, digest in sources.items():
        try:
            changed = Path(name).is_file() and digest_of(Path(name)) != digest
        except FileError:
            changed = True
        if changed:
            warnings.warn(
                f"{name} has changed since {folder} was generated from it. The dataset keeps its "
                "own copy of the houses as they were; generate it again to take in the change.",
                HouseWarning,
                stacklevel=2,
            )
