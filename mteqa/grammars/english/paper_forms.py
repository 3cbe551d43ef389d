"""The paper's question types: their English forms, and how to tell them from a Program."""

from __future__ import annotations

from attrs import evolve

from mteqa.dsl.draft import Draft
from mteqa.dsl.forms import QuestionForm
from mteqa.dsl.lexicon import canonical
from mteqa.dsl.program import Argument, Instruction, Name, Program, Ref, Symbol

_COMPARISONS = {
    "bigger": ("size", "bigger"),
    "smaller": ("size", "smaller"),
    "taller": ("height", "bigger"),
    "shorter": ("height", "smaller"),
    "wider": ("width", "bigger"),
    "narrower": ("width", "smaller"),
}


def _same_color(draft: Draft) -> Ref:
    return draft.add("equal_color", *(draft.read(thing, "color") for thing in draft.things))


def _compare_size(draft: Draft) -> Ref:
    things = draft.things
    attribute, order = next(_COMPARISONS[word] for word in draft.words if word in _COMPARISONS)
    rooms = [thing for thing in things if thing.kind == "room"]
    objects = [thing for thing in things if thing.kind == "object" or thing.room]
    for room in rooms:
        if room.room:
            raise draft.refusal(room, f'"{room.name.text}" is a room, so it is not in another.')
        if objects:
            pair = f'"{room.name.text}" is a room and "{objects[0].name.text}" is an object'
            raise draft.refusal(objects[0], f"{pair}. Compare two rooms, or two objects.")
    # When the lexicon knows neither name, "in the house" marks the paper's template for rooms.
    if rooms or (not objects and things[-1].in_house and attribute == "size"):
        things = tuple(evolve(thing, kind="room") for thing in things)
    return draft.add("compare", *(draft.read(thing, attribute) for thing in things), order)


def _which(draft: Draft) -> Ref:
    """The answer is the name of one. Where they tie, that is the second."""
    first, second = draft.things
    names = [" ".join(filter(None, (t.superlative, t.color, t.name.text))) for t in draft.things]
    if canonical(names[0]) == canonical(names[1]):
        if not (first.room and second.room) or first.room == second.room:
            raise draft.refusal(second, "The answer would not say which of the two is meant.")
        names = [
            f"{each} in the {t.room.text}"
            for each, t in zip(names, draft.things, strict=True)
            if t.room
        ]
    return draft.add("if", _compare_size(draft), *map(Name, names))


def _compare_distance(draft: Draft) -> Ref:
    x, y, z = draft.things
    words = draft.words
    than = words.index("than")
    if not {"to", "from"} & set(words[than:]):
        order = x, y, z  # X closer to Y than Z (is)
    elif not {"to", "from"} & set(words[:than]):
        order = x, z, y  # X closer than Y to Z
    else:
        order = y, x, z  # X closer to Y than to Z
    a, anchor, b = (draft.read(thing, "position") for thing in order)
    return draft.add("compare", anchor, a, b, Symbol("closer" if "closer" in words else "farther"))


FORMS = (
    QuestionForm(
        "same_color",
        """
        same_color: "does" thing "have" _same_color ("as" | "with") thing
                  | "does" thing "and" thing "have" _same_color place?
                  | "is" thing "of"? _same_color "as" thing
                  | "is" thing "and" thing "of"? _same_color place?
                  | "is" _color_of thing "the"? "same" "as" (_color_of | "that" "of") thing
        _same_color: "the"? "same" "color"
        _color_of: "the"? "color" "of"
        """,
        _same_color,
        (
            "Is the sofa the same color as the bed?",
            "Does the bathtub have the same color as the sink in the bathroom?",
            "Are the sofa and the bed the same color?",
        ),
        ("darker", "lighter", "brighter", "paler", "different", "match", "shade", "colored"),
    ),
    QuestionForm(
        "compare_size",
        """
        compare_size: "is" thing _comparative "than" thing ("is" place?)?
        _comparative: "bigger" | "smaller" | "taller" | "shorter" | "wider" | "narrower"
        """,
        _compare_size,
        (
            "Is the bed bigger than the sofa?",
            "Is the dresser in the bedroom smaller than the oven in the kitchen?",
            "Is the kitchen bigger than the bedroom?",
            "Is the fridge taller than the bookshelf?",
        ),
        ("longer", "heavier", "higher", "deeper", "small"),
    ),
    QuestionForm(
        "which_is_bigger",
        """
        which_is_bigger: "what" ("one" | "room")? "is" _comparative ("," | ":")? _two
                       | "is" thing "or" thing _comparative
        _two: thing ","? "or" thing
        """,
        _which,
        ("Which is taller, the fridge or the bookshelf?",),
    ),
    QuestionForm(
        "compare_distance",
        """
        compare_distance: "is" thing _nearness _towards thing "than" _rival
                        | "is" thing _nearness ("the" | "than") thing "than" thing "is"?
                        | "is" thing _nearness "than" thing "is"? _towards thing
        _rival: thing ("is" place?)? | ("it" "is")? _towards thing
        _nearness: "closer" | "farther" "away"?
        _towards: "to" | "from"
        """,
        _compare_distance,
        (
            "Is the fridge closer to the sink than the stove is?",
            "Is the sofa farther from the lamp than from the television?",
        ),
        ("near", "close", "distance", "between"),
    ),
)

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
