"""The slot `parse`."""

import pytest

import mteqa
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.grammars.english.examples import EXAMPLES


def evaluate(data, parser, **flags):
    return mteqa.evaluate(data, "oracle", use={"parse": parser}, progress=False, **flags)


def test_the_grammar_as_a_module_is_valid_and_matches(dataset):
    summary = evaluate(dataset, "grammar", limit=6).summary
    assert (summary["accuracy"], summary["validity"], summary["program_match"]) == (1, 1, 1)


@pytest.mark.parametrize(
    ("reply", "valid", "failed", "cause"),
    [
        (lambda question: "no idea", 0, 0, "program invalid"),
        (lambda question: None, 0, 0, "program invalid"),
        (lambda question: question, 0, 0, "program invalid"),
        (lambda question: 'query(nav_object("zebra"), color)', 1, 0, "program wrong"),
        (lambda question: '```eqa\ncount(find_all("zebra"))\n```', 1, 0, "program wrong"),
        (lambda question: question.gold, 0, 4, "module failed"),
    ],
)
def test_a_program_that_is_not_the_question_counts_as_wrong(
    dataset, tmp_path, reply, valid, failed, cause
):
    summary = evaluate(dataset, reply, limit=4, report=tmp_path / "r.html").summary
    assert (summary["forced_accuracy"], summary["abstained"], summary["program_match"]) == (0, 0, 0)
    assert (summary["validity"], summary["failed"], list(summary["causes"])) == (
        valid,
        failed,
        [cause],
    )


def test_it_appears_in_blame(dataset):
    use = {"parse": "oracle:noise=0.5", "query": "oracle:noise=1e-12"}
    found = mteqa.diagnose(
        dataset, "oracle", use=use, limit=16, by_instruction=True, progress=False
    )
    assert found.blame["parse"] == found.gap == 1 - found.summary["program_match"] > 0
    assert found.summary["by_instruction"]["parse"]["share"] == found.gap
    assert "parse" in found.summary["privileged"]


def test_errors_are_fed_back_a_bounded_number_of_times(dataset):
    seen = []

    def stubborn(question):
        seen.append(question.attempts)
        return 'query(nav_object("bed"), hue)'

    stubborn.retries = 2
    [result] = evaluate(dataset, stubborn, limit=1).episodes()
    assert (list(map(len, seen)), result["parse"]["tries"]) == ([0, 1, 2], 3)
    assert 'found "hue"' in seen[-1][-1].errors


def test_a_question_that_only_the_parser_reads_is_marked_by_its_answer(cli, examples, tmp_path):
    house, parser = examples / "houses" / "flat.yaml", f"parse={examples}/modules/parser.py:hue"
    rows = [f"What hue is the {name}?,{house},blue\n" for name in ("bed", "oven")]
    (tmp_path / "q.csv").write_text("question,house,answer\n" + "".join(rows))
    assert (
        cli("eval", "--agent=oracle", tmp_path / "q.csv", "--use", parser, "--json").json[
            "validity"
        ]
        == 0
    )
    summary = cli(
        "eval", "--agent=oracle", tmp_path / "q.csv", "--use", f"{parser},retries=1", "--json"
    ).json
    assert (summary["accuracy"], summary["validity"], summary["program_match"]) == (0.5, 1, None)
    assert (
        "no gold program"
        in cli("diagnose", "--agent=oracle", tmp_path / "q.csv", "--use", parser).err
    )
    asked = cli(
        "ask",
        "--agent=oracle",
        "What hue is the bed?",
        "--house",
        house,
        "--use",
        f"{parser},retries=1",
        "--json",
    )
    assert (asked.json["answer"], asked.json["truth"]) == ("blue", None)


def test_the_truth_of_one_question_is_never_the_predicted_programs(flat):
    trace = mteqa.run(
        "Is the bed blue?", flat, "oracle", use={"parse": lambda q: 'exists(find_all("piano"))'}
    )
    assert (trace.answer, trace.truth, trace.failure.cause) == ("no", "yes", "program wrong")


def test_the_prompt_has_every_signature_and_its_examples_check(cli):
    prompt = cli("ops", "--prompt").out
    assert all(
        f"{op.name}{each}" in prompt for op in LANGUAGE.ops.values() for each in op.signatures
    )
    examples = prompt.split("Question: ")[1:]
    assert len(examples) == len(EXAMPLES)
    for question, program in (each.split("\n", 1) for each in examples):
        assert mteqa.parse(program) == mteqa.parse(question)


def test_a_wrong_program_is_repaired_by_the_gold_one_and_a_parser_is_no_module_to_verify(cli, flat):
    trace = mteqa.run(
        "Is the sofa red?", flat, "oracle", use={"parse": "oracle:noise=1"}, diagnose=True
    )
    assert "parse=oracle" in trace.findings[-1]
    assert cli("verify", "grammar").status == 2
