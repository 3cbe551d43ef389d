import pytest
from attrs import frozen

from mteqa.errors import FileError
from mteqa.files.schema import Where, structure
from mteqa.files.yamlfile import read_yaml


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "file.yaml").write_text(text, encoding="utf-8")
        return read_yaml(tmp_path / "file.yaml")

    return read


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("on: table\nno: 1", {"on": "table", "no": 1}),
        ("[1e-4, 010, 12:30, 2024-01-02, '3', ~]", [0.0001, 10, "12:30", "2024-01-02", "3", None]),
        ("- &a {x: 1, y: 2}\n- {<<: *a, y: 3}", [{"x": 1, "y": 2}, {"x": 1, "y": 3}]),
        ("a:\n\u00a0\u00a0b: yes", {"a": {"b": True}}),
        ("```yaml\na: 1\n```\n", {"a": 1}),
    ],
)
def test_yaml_is_read_as_a_person_means_it(read, text, value):
    assert read(text) == value


LAUGHS = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: 1\na: 2", ":2: .*already given on line 1"),
        ("a:\n\tb: 1", ":2: .*tab"),
        ("a: [1, 2", "cut off"),
        ("# nothing", "empty"),
        ("a: 1\n---\nb: 2", "second document"),
        ("a: !!python/name:len", "tag"),
        ("a: &a [*a]", "needs a complete"),
        ("[" * 60 + "]" * 60, "nests more than 50"),
        pytest.param(LAUGHS, "aliases expanded", id="aliases"),
    ],
)
def test_bad_yaml_names_the_cause(read, text, cause):
    with pytest.raises(FileError, match=cause):
        read(text)


@frozen
class Plan:
    learning_rate: float
    steps: int
    resume: bool
    seed: int = 7


@frozen
class Rates:
    steps: float
    rate: float = 0.0


def test_keys_are_found_in_any_case_and_spacing(read):
    plan = structure(read("Learning Rate: '0.5'\nSTEPS: 1e3\nresume: No"), Plan, Where("f", "it"))
    assert plan == Plan(learning_rate=0.5, steps=1000, resume=False, seed=7)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rate: 1\nstepz: 2", 'f:2: it: unknown key "stepz". Did you mean "steps"'),
        ("rate: 1\nsteps: .nan", "f:2: .*finite number"),
        ("steps: 1\nSteps: 2", "given twice"),
        ("{steps:1}", "space after the colon"),
        ("rate: 1", '"steps" is missing'),
    ],
)
def test_a_bad_field_names_its_line_and_the_fix(read, text, cause):
    with pytest.raises(FileError, match=cause):
        structure(read(text), Rates, Where("f", "it"))
