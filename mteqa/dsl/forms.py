"""An English question form: grammar rules, and the program that a match stands for."""

from attrs import frozen


@frozen
class QuestionForm:
    name: str
