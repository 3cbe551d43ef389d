"""The built-in language."""

from mteqa.dsl.language import Language
from mteqa.executor.attributes import MORE_ATTRIBUTES, PAPERS_ATTRIBUTES
from mteqa.executor.ops.comparison import COMPARE, EQUAL, equal_color
from mteqa.executor.ops.logic import LOGIC_OPS
from mteqa.executor.ops.navigation import HERE, NAV_OBJECT, NAV_ROOM, room_of
from mteqa.executor.ops.query import QUERY
from mteqa.executor.ops.sets import SET_OPS
from mteqa.executor.ops.spatial import distance, relate
from mteqa.grammars.forms import FORMS
from mteqa.grammars.forms_of_one import ONE_THING_FORMS
from mteqa.grammars.forms_of_sets import SET_FORMS

CORE = Language().extend(NAV_ROOM, NAV_OBJECT, QUERY, equal_color, COMPARE, *PAPERS_ATTRIBUTES)
"""The five ops of the MT-EQA paper, with its attributes."""

LANGUAGE = CORE.extend(
    *(HERE, room_of, *SET_OPS, relate, distance, EQUAL, *LOGIC_OPS),
    *MORE_ATTRIBUTES,
    *(*FORMS, *ONE_THING_FORMS, *SET_FORMS),
)
