"""A parser of one kind of question, which mends its program when the checker objects."""

import re

import mteqa


@mteqa.module(slots=["parse"])
def hue(question):
    name = re.search(r"hue is the (.+)\?", question)[1]
    attribute = "color" if question.attempts else "hue"
    return f'query(nav_object("{name}"), {attribute})'
