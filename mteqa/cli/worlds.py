"""The house and the simulator that a command's flags name."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mteqa.worlds.house import House
    from mteqa.worlds.walking import HouseSimulator


def house_from(name: str, flags: dict[str, Any]) -> "House":
    """Each of these takes the flags that it uses out of `flags`."""
    from mteqa.worlds.sources import load_house

    return load_house(name, flags.pop("assets"), flags.pop("scene_dataset"))


def simulator_from(house: "House", flags: dict[str, Any]) -> "HouseSimulator":
    from mteqa.tasks.simulators import default_for, open_simulator

    spec = flags.pop("simulator") or default_for(house.scan is not None)
    return open_simulator(spec, None, flags.pop("furniture"))
