"""Where houses come from: seeds, YAML written by hand, ProcTHOR's JSON, Holodeck's, Sweet Home 3D
and our own JSON.

house = load_house("houses.jsonl.gz#12")
houses = map(load_house, house_names("seed:0..99"))
"""

from mteqa.worlds.sources.loading import Lookup, building_of, house_names, is_scene, load_house
from mteqa.worlds.sources.stored import fingerprint, house_to_json, write_house

__all__ = [
    "Lookup",
    "building_of",
    "fingerprint",
    "house_names",
    "house_to_json",
    "is_scene",
    "load_house",
    "write_house",
]
