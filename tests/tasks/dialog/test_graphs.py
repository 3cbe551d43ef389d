import base64
import math

import numpy as np
import pytest

import mteqa
from mteqa.worlds.simulator import Sensors
from mteqa.worlds.simulators.graphs.bearings import to_house, view_at
from mteqa.worlds.simulators.graphs.scans import Scans
from mteqa.worlds.simulators.graphs.simulator import Entry, GraphSimulator, Quest, hop


def walk(scans, start, view, *actions, scan="hall"):
    simulator = GraphSimulator(scans)
    states = simulator.reset([Quest(scans.graph(scan))], [Entry(start, view)])
    for action in actions:
        states = simulator.step(states, [action])
    return states[0]


def test_an_edge_needs_both_ends_and_weighs_its_length(graphs):
    graph = Scans(graphs).graph("hall")
    assert "shut" not in graph.viewpoints
    assert graph.path("a", "e2") == ["a", "b", "c", "e1", "e2"]
    assert graph.distance("a", ["e2"]) == 2 + 2 + 2.5 + 2.5
    assert graph.distance("a", ["e2", "d"]) == 6


def test_headings_run_clockwise_from_north(graphs):
    scans, north = Scans(graphs), view_at(0)
    assert walk(scans, "c", north, "forward").pose == ("d", 12)
    assert walk(scans, "c", north, *["right"] * 3, "forward").pose == ("e1", 15)
    assert walk(scans, "c", north, *["left"] * 3, "up", "up", "forward").pose == ("w1", 33)
    blocked = walk(scans, "d", north, "forward")
    assert (blocked.pose, blocked.collided) == (("d", 12), True)


def test_a_hop_reaches_every_neighbour_of_a_real_scan(data):
    scans = Scans(data / "ndh" / "connectivity")
    for here in scans.graph("2azQ1b91cZZ").viewpoints.values():
        for there in here.neighbours:
            state = walk(scans, here.id, 30, *hop(here, 30, there), scan="2azQ1b91cZZ")
            assert state.pose.viewpoint == there.id


def test_features_are_read_from_the_standard_tsv(graphs, tmp_path):
    vectors = np.arange(36 * 4, dtype="<f4").reshape(36, 4)
    line = "hall\t{}\t640\t480\t60\t{}\r\n"
    whole = base64.b64encode(vectors.tobytes()).decode()
    text = line.format("a", whole) + line.format("b", whole[:-20])
    (tmp_path / "f.tsv").write_bytes(text.encode("utf-8-sig"))
    scans = Scans(graphs, features=tmp_path / "f.tsv")
    [seen] = GraphSimulator(scans).observe([walk(scans, "a", 12)], Sensors(("features",)))
    assert np.array_equal(seen["features"]["a"], vectors)
    for viewpoint, cause in ("b", "cut off"), ("c", "no features for c"):
        with pytest.raises(mteqa.FileError, match=cause):
            scans.features(scans.graph("hall"), viewpoint)


def test_a_misspelt_scan_is_named(graphs):
    with pytest.raises(mteqa.FileError, match=r'no hal_connectivity\.json.*"hall"'):
        Scans(graphs).graph("hal")


@pytest.mark.parametrize("name", ["seed:3", "seed:7"])
def test_a_graph_over_a_house_joins_all_its_rooms(name):
    graph = Scans().graph(name)
    rooms = {graph.house.room_at(*to_house(e.position)[:2]) for e in graph.viewpoints.values()}
    assert rooms >= set(graph.house.rooms)
    assert all(graph.distance(graph.ids[0], [each]) < math.inf for each in graph.ids)
