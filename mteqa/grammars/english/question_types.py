"""The paper's question types, and how to tell them from a Program."""

from __future__ import annotations

from mteqa.dsl.lexicon import canonical
from mteqa.dsl.program import Argument, Instruction, Name, Program, Ref, Symbol

QUESTION_TYPES = (
    "object_color_compare_inroom",
    "object_color_compare_xroom",
    "object_size_compare_inroom",
    "object_size_compare_xroom",
    "object_dist_compare",
    "room_size_compare",
)

_SHAPES = {
    ("equal_color", "nav_object", "color", 2): "object_color_compare",
    ("compare", "nav_object", "size", 2): "object_size_compare",
    ("compare", "nav_object", "position", 3): "object_dist_compare",
    ("compare", "nav_room", "size", 2): "room_size_compare",
}


def question_type(program: Program) -> str | None:
    """Which of `QUESTION_TYPES` a program is, however it was written; None if it is another.

    Two objects are "inroom" only when the program looks for both in a room of one name.
    """
    used: set[int] = set()

    def made_by(argument: Argument) -> Instruction:
        if not (isinstance(argument, Ref) and 0 <= argument.index < len(program.instructions)):
            return Instruction("")
        used.add(argument.index)
        return program.instructions[argument.index]

    answer = made_by(Ref(program.result))
    queries = [made_by(argument) for argument in answer.args if isinstance(argument, Ref)]
    if any(query.op != "query" or len(query.args) != 2 for query in queries):
        return None
    targets = [made_by(query.args[0]) for query in queries]
    rooms = [made_by(target.args[1]) for target in targets if len(target.args) == 2]
    shapes = {
        (answer.op, target.op, query.args[1].text, len(queries))
        if isinstance(query.args[1], Symbol)
        else ("", "", "", 0)
        for query, target in zip(queries, targets, strict=True)
    }
    if (
        len(shapes) != 1
        or len(used) != len(program.instructions)
        or any(instruction.guard for instruction in program.instructions)
        or any(room.op != "nav_room" for room in rooms)
    ):
        return None
    kind = _SHAPES.get(shapes.pop())
    if kind not in ("object_color_compare", "object_size_compare"):
        return kind
    names = [canonical(name.text) for room in rooms for name in room.args if isinstance(name, Name)]
    return f"{kind}_inroom" if len(names) == 2 and names[0] == names[1] else f"{kind}_xroom"
