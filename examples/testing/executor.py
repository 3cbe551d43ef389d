"""An executor that shares no code with the package. mteqa verify executor.py:execute checks it."""

from shapely import Polygon


def execute(program, house):
    values = []
    for instruction in program.instructions:
        args = [values[a.index] if hasattr(a, "index") else a.text for a in instruction.args]
        match [instruction.op, *args]:
            case ["nav_room", name]:
                value = next(room for room in house.rooms if room.type == name)
            case ["nav_object", name, *room]:
                near = [item for item in house.objects if not room or item.room == room[0].id]
                value = next(item for item in near if item.category == name)
            case ["query", thing, "color"]:
                value = thing.color
            case ["query", thing, "size"]:
                value = thing.area if hasattr(thing, "area") else thing.volume
            case ["query", thing, "position"]:
                value = Polygon(thing.footprint)
            case ["equal_color", a, b]:
                value = a == b
            case ["compare", *amounts, way]:
                if way in ("closer", "farther"):
                    amounts = [amounts[0].distance(each) for each in amounts[1:]]
                lead = round(amounts[0] - amounts[1], 6)
                value = lead > 0 if way in ("bigger", "farther") else lead < 0
        values.append(value)
    return values[program.result]
