"""def, the joining words, and the formatter."""

import pytest
from hypothesis import given, settings

import mteqa
from mteqa import testing
from mteqa.dsl.outline import outline
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.grammars.program.formatting import format_program

A, B, C = (f'exists(find_all("{name}"))' for name in "abc")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (f"{A} or {B} and not {C}", f"or({A}, and({B}, not({C})))"),
        (f"({A} or {B}) and\n  {C}", f"and(or({A}, {B}), {C})"),
        (f"if {A}\n  then 1\n  else 2", f"if({A}, 1, 2)"),
        ("def has(x): exists(find_all(x))\nhas('a') and has('b')", f"{A} and {B}"),
        (
            "def get(name, what):\n  o = nav_object(name)\n\n  return query(o, what)\n"
            "def both(w):\n\tcompare(get('a', w), get('b', w), larger)\nboth(height)",
            'compare(query(nav_object("a"), height), query(nav_object("b"), height), bigger)',
        ),
        ("def n(x): find_all(x) -> count()\nn('a')", 'count(find_all("a"))'),
    ],
)
def test_each_spelling_is_the_same_program(written, meant):
    assert outline(mteqa.parse(written)) == outline(mteqa.parse(meant))


def doubling(body, levels):
    lines = [f"def f{n + 1}(x): f{n}(f{n}(x))" for n in range(levels)]
    return "\n".join([f"def f0(x): {body}", *lines, f"f{levels}({A})"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def f(x): f(x)\nf(1)", "cannot recur"),
        ("def f(x): g(x)\ndef g(x): f(x)\ng(1)", 'Unknown op "g"'),
        (f"a = {A}\ndef f(): not(a)\nf()", '"a"'),
        ("def f(x): not(x)\nf()", "takes 1, and is given 0"),
        ("def count(x): not(x)\ncount(1)", "is taken"),
        ("def f(x, x): not(x)\nf(1, 2)", "parameter twice"),
        ("def f(x):\nnot(x)", "indented"),
        (f"x = {A}\ndef f(x): not(x)", "ends with a def"),
        (f"def f(x):\n  return not(x)\n  not(x)\nf({A})", "Only the last line"),
        (doubling("not(x)", 20), "1,000 instructions"),
        (doubling("x", 20), "10,000 statements"),
        (f"x = {A}\n" + "not " * 3000 + "x", "deep"),
        ('compare(count(find_all("a")), 1.5, bigger)', "expected Count"),
        ('filter(find_all("a"), color, rde)', 'Did you mean "red"'),
        ('count(find_all("a")) > 2', "Write compare"),
    ],
)
def test_a_mistake_or_an_endless_expansion_is_refused(text, words):
    with pytest.raises(mteqa.InputError, match=words):
        mteqa.parse(text)


MESSY = """

  # What it asks
def  has( x,room ) :
  # the set
  s=find_all( x ,nav_room(room))   # all of them
  n_of_them=count(s);
  compare(n_of_them,0,bigger)



a=has('mug',“kitchen”)and(not(has("cup", "den")))
longer = nav_room(den)→
 nav_object(sofa)→query(color)
if (a) then equal(
longer,
red
) else a
"""
TIDY = """\
# What it asks
def has(x, room):
    # the set
    s         = find_all(x, nav_room(room))  # all of them
    n_of_them = count(s)
    compare(n_of_them, 0, bigger)

a      = has("mug", "kitchen") and (not(has("cup", "den")))
longer = nav_room(den) ->
    nav_object(sofa) -> query(color)
if (a) then equal(
    longer,
    red
) else a
"""


def test_fmt_keeps_comments_and_is_then_content(cli, tmp_path):
    (path := tmp_path / "p.eqa").write_text(MESSY)
    (bad := tmp_path / "bad.eqa").write_text("x = (")
    assert (cli("fmt", path, "--check").status, path.read_text()) == (1, MESSY)
    assert cli("fmt", bad, path).status == 1
    assert (path.read_text(), bad.read_text()) == (TIDY, "x = (")
    assert cli("fmt", path, "--check").status == 0


def test_the_examples_are_laid_out(cli, examples):
    assert cli("fmt", "--check", *examples.glob("programs/*.eqa"), "--json").json["changed"] == []


@settings(max_examples=60)
@given(testing.programs())
def test_a_printed_program_parses_back_and_is_laid_out(program):
    assert mteqa.parse(str(program)) == program
    assert format_program(str(program), LANGUAGE) == f"{program}\n"
