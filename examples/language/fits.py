"""An attribute, an op and an English form. Add them with --language examples/language/fits.py."""

import mteqa

depth = mteqa.Attribute("depth", "Length", lambda item: item.size[2])


@mteqa.op("(Object, Object) -> Bool")
def fits_inside(situation, a, b):
    """Whether the first one's box goes into the second one's, turned any way."""
    return all(x < y for x, y in zip(sorted(a.size), sorted(b.size), strict=True))


def _ask(draft):
    return draft.add("fits_inside", *map(draft.visit_object, draft.things))


would_fit = mteqa.QuestionForm(
    "would_fit",
    'would_fit: "would" thing "fit" "into" thing',
    _ask,
    ("Would the microwave fit into the oven?",),
)
