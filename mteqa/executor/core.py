"""The built-in language."""

from mteqa.dsl.language import Language
from mteqa.executor.ops.comparison import COMPARE, EQUAL_COLOR
from mteqa.executor.ops.navigation import NAV_OBJECT, NAV_ROOM
from mteqa.executor.ops.query import QUERY
from mteqa.grammars.forms import FORMS

CORE = Language().extend(NAV_ROOM, NAV_OBJECT, QUERY, EQUAL_COLOR, COMPARE, *FORMS)
