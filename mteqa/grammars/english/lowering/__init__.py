"""The fourth stage: a logical form becomes a program. `Draft` does so for the things in it."""

from __future__ import annotations

from mteqa.dsl.language import Language
from mteqa.dsl.program import Program, Ref
from mteqa.errors import InputError, MteqaError, ParseError
from mteqa.grammars.english import logical_form as lf
from mteqa.grammars.english.lowering import looks, polar, values  # noqa: F401  They register their forms.
from mteqa.grammars.english.lowering.scope import Scope, lowered, require_sound
from mteqa.grammars.english.splitting import Parts


def lower(question: lf.Question, parts: Parts, language: Language) -> Program:
    """Raises ParseError if the reading is not well typed."""
    scope = Scope(question, parts, language)
    draft, answer = scope.draft, scope.clause(question.form)
    if question.unit is not None:
        answer = scope.in_unit(answer, question.unit)
    if parts.choices:
        answer = scope.one_of(answer, parts.choices)
    program = draft.build(answer)
    _require_looks_kept(question, program)
    if not scope.has_added_form:
        require_sound(program, language)
    return program


def _require_looks_kept(question: lf.Question, program: Program) -> None:
    """Only an object's looks can be asked of a model, and no word may be dropped."""
    mentions = list(lf.mentions_in((question.stance, question.form)))
    links = [*question.places, *getattr(question.form, "links", ())]
    links += [link for mention in mentions for link in mention.links]
    nouns = [each.noun for each in (*mentions, *links)] + [
        link.second for link in links if link.second
    ]
    asked = " ".join(
        str(instruction.args[1])
        for instruction in program.instructions
        if instruction.op == "keep_if"
    )
    for noun in (noun for noun in nouns if any(word not in asked for word in noun.looks)):
        raise ParseError(f'Cannot read "{noun.looks[0]}" here.', span=noun.span)


@lowered.register
def _added(form: lf.Added, scope: Scope) -> Ref:
    scope.has_added_form, name = True, form.form.name
    scope.draft.things, scope.draft.words = tuple(map(scope.thing, form.mentions)), form.words
    try:
        answer = form.form.build(scope.draft)
    except MteqaError:
        raise
    except Exception as error:
        raise InputError(f'The form "{name}" failed: {type(error).__name__}: {error}') from error
    if not isinstance(answer, Ref):
        raise InputError(f'The form "{name}" must return the Ref of its answer.')
    return answer
