"""The map of a recorded walk. It is made from every frame in turn, and after that only read."""

from __future__ import annotations

import numpy as np

from mteqa.executor.percept import Percept
from mteqa.modules.mapper.cells import WALKED
from mteqa.modules.mapper.memory import Frame, Map
from mteqa.worlds.body import Pose
from mteqa.worlds.recordings import recording


class RecordedMap(Map):
    sightings: tuple[Frame, ...] = ()
    """What each of the recording's frames showed. `trail` has their poses."""
    number = 0
    """Of the frame that is in view."""
    is_whole = False

    def watch(self, frame: recording.Frame, percept: Percept | None) -> None:
        if percept is not None:
            _, depth, optics = frame.pictures()
            self._see(frame.pose, optics, depth, percept)
            self.grid.walk(frame.pose, frame.pose, WALKED)
            self.sightings += (self.frames[frame.pose],)
            self.trail = np.concatenate([self.trail, [frame.pose]])
            self.is_whole = frame.is_last
            if self.is_whole:
                self.rename()
                self._survey()
        # A camera that only nods has the same pose in two frames.
        self.frames[frame.pose] = self.sightings[frame.number]
        self.pose, self.number, self.thoughts = frame.pose, frame.number, {}

    def best_frame(self, instance: int) -> int:
        """The one in which it is largest and nearest to the middle."""
        if "best frames" not in (known := self.survey.thoughts):
            best: dict[int, tuple[float, int]] = {}
            for number, frame in enumerate(self.sightings):
                for own, (pixels, iou) in self.shown_in(frame).items():
                    merit = pixels**0.5 * (0.1 + iou)
                    best[own] = max(best.get(own, (0.0, 0)), (merit, number))
            known["best frames"] = best
        return int(known["best frames"][instance][1])

    def frame_of_room(self, room: int) -> int:
        """The one that shows most of what it holds; from within, if the camera ever was."""
        if (key := ("frame of", room)) not in self.survey.thoughts:
            merits = [
                (
                    self.room_at(Pose(*pose)) == room,
                    sum(self.homes[each] == room for each in self.shown_in(frame)),
                )
                for pose, frame in zip(self.trail.tolist(), self.sightings, strict=True)
            ]
            self.survey.thoughts[key] = merits.index(max(merits))
        return int(self.survey.thoughts[key])
