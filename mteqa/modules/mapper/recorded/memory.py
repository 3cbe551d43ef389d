"""The map of a recorded walk. It is made from every frame in turn, and after that only read."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from mteqa.executor.percept import Percept
from mteqa.modules.mapper.best_views import BestViews
from mteqa.modules.mapper.cells import WALKED
from mteqa.modules.mapper.memory import Frame, Map, depths_of, resampled
from mteqa.modules.mapper.merging import Ints
from mteqa.modules.mapper.recorded.consensus import Consensus, Shot
from mteqa.modules.mapper.recorded.gathering import Gathering
from mteqa.modules.mapper.sightings import Lens
from mteqa.worlds.body import Pose
from mteqa.worlds.recordings import recording

_VIEWS_OF_A_ROOM = 4


class RecordedMap(Map):
    sightings: tuple[Frame, ...] = ()
    """What each of the recording's frames showed. `trail` has their poses."""
    number = 0
    """Of the frame that is in view."""
    is_whole = False
    context_power, unseen_odds = 0.2, 0.15
    """Real rooms follow the priors less, and a walk misses more than a search does."""
    narrowest_opening = 0.0
    """A walk's parts were joined when it was mapped."""
    _watched: tuple[tuple[recording.Frame, Percept], ...] = ()
    _clusters: Ints
    """The object of each detection in the frame that is being mapped, or -1."""

    def watch(self, frame: recording.Frame, percept: Percept | None) -> None:
        if percept is not None:
            self._watched += ((frame, percept),)
            if frame.number < frame.count - 1:
                return
            self._map_all()
        # A camera that only nods has the same pose in two frames.
        self.frames[frame.pose] = self.sightings[frame.number]
        self.pose, self.number, self.thoughts = frame.pose, frame.number, {}

    def _map_all(self) -> None:
        consensus = Consensus([_shot(*each) for each in self._watched])
        for frame, percept in self._watched:
            _, depth, optics = frame.pictures()
            self._clusters = consensus.in_frame(frame.number, consensus.clusters)
            self._see(frame.pose, optics, depth, percept)
            self.grid.walk(frame.pose, frame.pose, WALKED)
            self.sightings += (self.frames[frame.pose],)
        self.trail = np.array([frame.pose for frame, _ in self._watched])
        owners = np.array([self.identities[each] for each in consensus.clusters.tolist()], np.int32)
        gathering = Gathering(consensus, owners, self.instances)
        gathering.measure()
        self.rename()
        gathering.join_parts()
        gathering.weigh_sizes(self.categories.names)
        gathering.measure(self.categories.names)
        gathering.settle()
        gathering.doubt_pictured(self.categories.names)
        self._watched, self.views, self.is_whole = (), BestViews(), True
        self._survey()

    def match(self, new: int, objects: Ints, lens: Lens) -> Ints:
        found, first = np.full(new, -1, np.int32), self.instances.count
        for detection, cluster in enumerate(self._clusters.tolist()):
            if cluster >= 0:
                known = self.identities.get(cluster, -1)
                self.identities[cluster] = self.instances.adopt(first + detection, known)
                found[detection] = self.identities[cluster]
        return found

    def best_frames(self, instance: int) -> list[int]:
        """All that show it. First are those in which it is largest and nearest to the middle."""
        if "best frames" not in (known := self.survey.thoughts):
            merits = defaultdict[int, list[tuple[float, int]]](list)
            for number, frame in enumerate(self.sightings):
                for own, (pixels, iou) in self.shown_in(frame).items():
                    merits[own].append((pixels**0.5 * (0.1 + iou), number))
            known["best frames"] = merits
        return [number for _, number in sorted(known["best frames"][instance], reverse=True)]

    def best_frame(self, instance: int) -> int:
        return self.best_frames(instance)[0]

    def frames_of_room(self, room: int) -> list[int]:
        """Each shows most of what it holds that those before it did not; from within, if the camera
        ever was."""
        if (key := ("frames of", room)) not in self.survey.thoughts:
            held = [
                {instance for instance in self.shown_in(f) if self.homes[instance] == room}
                for f in self.sightings
            ]
            is_within = [self.room_at(Pose(*pose)) == room for pose in self.trail.tolist()]
            chosen = list[int]()
            for _ in range(_VIEWS_OF_A_ROOM):
                merits = list(zip(is_within, map(len, held), strict=True))
                chosen.append(merits.index(max(merits)))
                held = [each - held[chosen[-1]] for each in held]
            self.survey.thoughts[key] = list(dict.fromkeys(chosen))
        return list(self.survey.thoughts[key])

    def frame_of_room(self, room: int) -> int:
        return self.frames_of_room(room)[0]


def _shot(frame: recording.Frame, percept: Percept) -> Shot:
    _, sensed, optics = frame.pictures()
    depth, _ = depths_of(percept, sensed)
    confidences = np.asarray(percept.confidences, np.float32)
    objects = resampled(percept.objects, depth.shape)
    return Shot(objects, confidences, depth, Lens.at(frame.pose, optics))
