"""The built-in language."""

from mteqa.dsl.language import Language, Op
from mteqa.dsl.types import AREA, BOOL, COLOR, NAME, OBJECT, POSITION, ROOM, VOLUME
from mteqa.dsl.types import Choice, Signature as S

_SIZE, _NEAR = Choice(("bigger", "smaller")), Choice(("closer", "farther"))
CORE = Language().extend(
    Op("nav_room", (S((NAME,), ROOM),), print, ("navigate", "select")),
    Op("nav_object", (S((NAME, ROOM), OBJECT), S((NAME,), OBJECT)), print, ("navigate", "select")),
    Op("query", (S((OBJECT, Choice(("color",))), COLOR), S((OBJECT, Choice(("size",))), VOLUME), S((OBJECT, Choice(("position",))), POSITION), S((ROOM, Choice(("size",))), AREA)), print),
    Op("equal_color", (S((COLOR, COLOR), BOOL),), print),
    Op("compare", (S((VOLUME, VOLUME, _SIZE), BOOL), S((AREA, AREA, _SIZE), BOOL), S((POSITION, POSITION, POSITION, _NEAR), BOOL)), print),
)
try:
    from mteqa.grammars.forms import FORMS
    CORE = CORE.extend(*FORMS)
except ImportError:
    pass
