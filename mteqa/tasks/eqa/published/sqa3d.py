"""SQA3D (Ma et al.): questions that people wrote, asked from a pose in a scanned room."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from mteqa.errors import FileError, HouseError
from mteqa.evaluation.intervals import Result
from mteqa.executor.values import shown
from mteqa.files.atomic import write_text
from mteqa.files.text import read_json
from mteqa.files.versioned import damaged
from mteqa.grammars.english.splitting import FROM_THE_BODY
from mteqa.grammars.english.words import in_letters
from mteqa.tasks.eqa.published.format import Entry, Format
from mteqa.worlds.body import Pose
from mteqa.worlds.sources.boxes import to_house_frame
from mteqa.worlds.sources.loading import scene_of_boxes

_QUESTIONS, _ANSWERS = "_questions_", "_sqa_annotations_"
_TYPES = ("what", "is", "how", "can", "which")
"""The paper sorts questions by their first word."""
_BRIEFLY = "Answer with a single word or phrase."


class Sqa3d(Format):
    name = "SQA3D"
    metric = "exact match"
    predictions_suffix = ".json"
    usual_houses = "../boxes.json"

    def recognises(self, path: Path) -> bool:
        return bool(_question_files(path))

    def read(self, path: Path) -> list[Entry]:
        questions, *others = _question_files(path)
        if others:
            raise FileError(f"{path} holds several splits. Name one file, such as {questions}.")
        answers = questions.with_name(questions.name.replace(_QUESTIONS, _ANSWERS))
        asked, answered = read_json(questions), read_json(answers)
        with damaged(f"{questions} or {answers}", "Each question needs its annotation."):
            by_id = {each["question_id"]: each for each in answered["annotations"]}
            return [_entry(each, by_id[each["question_id"]]) for each in asked["questions"]]

    def pose(self, entry: Entry, house_name: str) -> Pose:
        """Its own is in the raw scan's frame, about the scan's centre."""
        (x, y), heading = entry.source
        turn, middle = _frame(house_name)
        sin, cos = math.sin(turn), math.cos(turn)
        place = to_house_frame(
            (x * cos - y * sin + middle[0], x * sin + y * cos + middle[1], 0), "z"
        )
        # A heading of 0 is along +x, where a yaw is 270.
        return Pose(place[0], place[2]).turned(math.degrees(heading + turn) - 90)

    def prediction(self, answer: Any, entry: Entry) -> str | None:
        return in_letters(answer) if isinstance(answer, int) else shown(answer)

    def mark(self, prediction: str, truth: str) -> float:
        return float(_plain(prediction) == _plain(truth))

    def write(self, results: Sequence[Result], entries: Mapping[str, Entry], path: Path) -> None:
        rows = [
            {
                "scene_id": entries[result["id"]].scene,
                "question_id": int(result["id"]) if result["id"].isdigit() else result["id"],
                "answer": result["prediction"] or "",
            }
            for result in results
        ]
        write_text(path, json.dumps(rows, indent=1) + "\n")


def _question_files(path: Path) -> list[Path]:
    files = sorted(path.glob("*.json")) if path.is_dir() else [path]
    return [file for file in files if _QUESTIONS in file.name and "scannet" in file.name]


def _entry(asked: dict[str, Any], answered: dict[str, Any]) -> Entry:
    question, turn, at = asked["question"].strip(), answered["rotation"], answered["position"]
    words = re.findall(r"[a-z]+", question.lower())
    heading = 2 * math.atan2(turn["_z"], turn["_w"]) + math.pi
    return Entry(
        id=str(asked["question_id"]),
        scene=asked["scene_id"],
        type=words[0] if words and words[0] in _TYPES else "others",
        text=f"{asked['situation'].strip()} {FROM_THE_BODY} {_BRIEFLY} {question}",
        truth=str(answered["answers"][0]["answer"]),
        cues=tuple(" ".join(words[:length]) for length in (4, 3, 2, 1)),
        source=((float(at["x"]), float(at["y"])), heading),
    )


@lru_cache(4)
def _frame(house_name: str) -> tuple[float, tuple[float, float]]:
    """The angle by which the scan was turned to align it, and the middle of all its boxes."""
    scene = scene_of_boxes(house_name)
    if scene is None or scene.alignment is None or scene.up != "z":
        need = 'a scene of boxes with "up": "z" and its "axis_alignment"'
        raise HouseError(f"SQA3D's poses need {need}, and {house_name} is not one.")

    def middle(axis: int) -> float:
        ends = [
            box.center[axis] + way * box.size[axis] / 2 for box in scene.boxes for way in (-1, 1)
        ]
        return (min(ends) + max(ends)) / 2

    return math.atan2(scene.alignment[4], scene.alignment[0]), (middle(0), middle(1))


def _plain(text: str) -> str:
    """Only letter case, outer marks and digits for a number's word are forgiven."""
    text = " ".join(text.lower().split()).strip(".!")
    return in_letters(int(text)) if re.fullmatch("[0-9]{1,2}", text) else text
