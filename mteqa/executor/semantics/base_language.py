"""The built-in language."""

from attrs import evolve

from mteqa.dsl.language import Language, Op
from mteqa.executor.semantics.attributes import MORE_ATTRIBUTES, PAPERS_ATTRIBUTES
from mteqa.executor.semantics.ops.answering import ANSWER_OP
from mteqa.executor.semantics.ops.comparison import COMPARE, EQUAL, equal_color
from mteqa.executor.semantics.ops.logic import LOGIC_OPS
from mteqa.executor.semantics.ops.navigation import HERE, NAV_OBJECT, NAV_ROOM, room_of
from mteqa.executor.semantics.ops.places import place_of
from mteqa.executor.semantics.ops.query import QUERY
from mteqa.executor.semantics.ops.sets import SET_OPS
from mteqa.executor.semantics.ops.spatial import distance, relate
from mteqa.grammars.english.object_forms import ONE_THING_FORMS
from mteqa.grammars.english.paper_forms import FORMS
from mteqa.grammars.english.set_forms import SET_FORMS


def _own(*ops: Op, replaceable: bool = False) -> list[Op]:
    return [evolve(op, built_in=True, replaceable=replaceable) for op in ops]


CORE = Language().extend(
    *_own(NAV_ROOM, NAV_OBJECT, QUERY, equal_color, COMPARE), *PAPERS_ATTRIBUTES
)
"""The five ops of the MT-EQA paper, with its attributes."""

LANGUAGE = CORE.extend(
    *_own(HERE, room_of, *SET_OPS, relate, distance, EQUAL, *LOGIC_OPS),
    *_own(place_of, ANSWER_OP, replaceable=True),
    *MORE_ATTRIBUTES,
    *FORMS,
    *ONE_THING_FORMS,
    *SET_FORMS,
)
