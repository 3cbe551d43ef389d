"""The built-in language."""

from attrs import evolve

from mteqa.dsl.language import Language, Op
from mteqa.executor.semantics.attributes import MORE_ATTRIBUTES, PAPERS_ATTRIBUTES
from mteqa.executor.semantics.ops.aggregates import AGGREGATE_OPS
from mteqa.executor.semantics.ops.answering import ANSWER_OP
from mteqa.executor.semantics.ops.arithmetic import ARITHMETIC_OPS
from mteqa.executor.semantics.ops.choices import CHOICE
from mteqa.executor.semantics.ops.comparison import COMPARE, EQUAL, equal_color
from mteqa.executor.semantics.ops.logic import LOGIC_OPS
from mteqa.executor.semantics.ops.looking import LOOKING_OPS
from mteqa.executor.semantics.ops.navigation import HERE, NAV_OBJECT, NAV_ROOM, room_of
from mteqa.executor.semantics.ops.places import place_of
from mteqa.executor.semantics.ops.query import QUERY
from mteqa.executor.semantics.ops.ranking import RANKING_OPS, ROOM_RANKING_OPS
from mteqa.executor.semantics.ops.sets import SET_OPS, find_rooms
from mteqa.executor.semantics.ops.spatial import RELATE, distance, separation
from mteqa.executor.semantics.ops.viewpoints import VIEWPOINT_OPS


def _own(*ops: Op, replaceable: bool = False) -> list[Op]:
    return [evolve(op, built_in=True, replaceable=replaceable) for op in ops]


CORE = Language().extend(
    *_own(NAV_ROOM, NAV_OBJECT, QUERY, equal_color, COMPARE), *PAPERS_ATTRIBUTES
)
"""The five ops of the MT-EQA paper, with its attributes."""

LANGUAGE = CORE.extend(
    *_own(HERE, room_of, *SET_OPS, *RANKING_OPS, RELATE, distance, EQUAL, *LOGIC_OPS),
    *_own(place_of, ANSWER_OP, replaceable=True),
    *_own(find_rooms, *ROOM_RANKING_OPS, *AGGREGATE_OPS, replaceable=True),
    *_own(*VIEWPOINT_OPS, separation, *ARITHMETIC_OPS, CHOICE, replaceable=True),
    *_own(*LOOKING_OPS, replaceable=True),
    *MORE_ATTRIBUTES,
)
