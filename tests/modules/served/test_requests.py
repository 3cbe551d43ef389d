"""A served model's requests: overlapping, retrying, caching, counting and stopping."""

import json
import socket
import threading

import pytest

import mteqa
from tests.modules.served.mock_server import Refusal

KEY = "sk-test-0123456789abcdef"
NAMES = "sofa bed fridge oven armchair toilet bathtub dresser television nightstand".split()  # noqa: SIM905


@pytest.fixture
def questions(tmp_path, examples):
    """Three of the ten are white."""
    house, white = examples / "houses" / "flat.yaml", ("fridge", "toilet", "bathtub")
    rows = [
        {"question": f"What color is the {name}?", "house": str(house)}
        | {"answer": "white" if name in white else "purple"}
        for name in NAMES
    ]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "q.jsonl"


def evaluate(questions, spec, **flags):
    return mteqa.evaluate(questions, "oracle", {"query": spec}, progress=False, **flags).summary


def ask(cli, spec, *flags):
    question = "What color is the sofa?", "--house", "examples/houses/flat.yaml"
    return cli("ask", *question, "--agent", "oracle", "--use", f"query={spec}", *flags)


def test_faults_lose_no_episode_and_a_rerun_makes_no_request(server, questions):
    faults = {2: Refusal(429, headers=(("retry-after", "0.01"),)), 5: Refusal(500), 7: Refusal(503)}
    server.reply = lambda seen: faults.get(seen.number, "White.")
    first, sent = evaluate(questions, server.spec("input_price=2")), len(server.seen)
    again = evaluate(questions, server.spec())
    assert (first["failed"], first["abstained"], first["accuracy"], sent) == (0, 0, 0.3, 13)
    counts = "requests", "cached", "retries", "input_tokens", "output_tokens", "cost"
    assert [first["usage"][key] for key in counts] == [10, 0, 3, 1000, 20, 0.002]
    assert [again["usage"]["by_slot"]["query"][key] for key in counts] == [0, 10, 0, 0, 0, 0]
    assert (again["accuracy"], len(server.seen)) == (0.3, sent)


def test_calls_overlap_up_to_the_limit(server, questions):
    together = threading.Barrier(5, timeout=60)
    server.reply = lambda seen: (together.wait(), "white")[1]
    assert evaluate(questions, server.spec("concurrency=5"))["accuracy"] == 0.3
    assert server.most_at_once == 5


def test_a_time_out_is_tried_again(server, cli):
    second = threading.Event()
    server.reply = lambda seen: (second.wait(30) if seen.number == 1 else second.set(), "blue")[1]
    ran = ask(cli, server.spec("timeout=1"), "--json").json
    assert (ran["answer"], ran["usage"]["retries"] > 0) == ("blue", True)


@pytest.mark.parametrize(
    "other", ["temperature=0.5", "resolution=64", "model=n", "structured=false"]
)
def test_whatever_changes_a_reply_is_asked_anew(other, server, cli):
    server.reply = lambda seen: "blue"
    for options in "", "concurrency=3,timeout=9", other:
        assert ask(cli, server.spec(options)).status == 0
    assert len(server.seen) == 2


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (Refusal(401, f"Incorrect API key provided: {KEY}."), "refuses the key in OPENAI_API_KEY"),
        (Refusal(404, "The model `m` does not exist."), 'has no model "m"'),
        (Refusal(400, "This model takes no images."), "This model takes no images"),
    ],
)
def test_a_wrong_key_or_model_stops_the_run(refusal, cause, server, questions, cli, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.reply, out = lambda seen: refusal, questions.with_name("run")
    use = f"query={server.spec('concurrency=1')}"
    ran = cli("eval", questions, "--agent", "oracle", "--use", use, "--out", out)
    assert (ran.status, cause in ran.err, KEY in ran.err) == (2, True, False)
    assert (len(server.seen) <= 3, (out / "episodes.jsonl").read_text()) == (True, "")


def test_a_wrong_address_stops_the_run(server, cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        ran = ask(cli, f"served:model=m,url=http://127.0.0.1:{closed.getsockname()[1]}/v1")
    assert (ran.status, "Nothing answers at" in ran.err) == (2, True)
    assert "ends in /v1" in ask(cli, server.spec().removesuffix("/v1")).err


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ("served:model=m", "has no address of its own"),
        ("served:url=URL", "needs the name of a model"),
        ("served:model=m,url=localhost:8000", "is not an address"),
        (f"served:model=m,url=URL,api_key={KEY}", "takes no key"),
        (f"served:model=m,url=http://me:{KEY}@127.0.0.1/v1", "has no password"),
        ("served:model=m,url=URL,concurency=3", 'Did you mean "concurrency"'),
        ("served:model=m,url=URL,concurrency=0", "concurrency is a whole number from 1"),
    ],
)
def test_bad_options_are_refused(spec, complaint, server, cli):
    ran = ask(cli, spec.replace("URL", server.url))
    assert (ran.status, complaint in ran.err, KEY in ran.err, server.seen) == (2, True, False, [])


@pytest.mark.parametrize("down_from", [4, 10], ids=["down", "one call"])
def test_an_outage_is_no_wrong_answer_and_resuming_finishes(down_from, server, questions, tmp_path):
    server.reply = lambda seen: "white" if seen.number < down_from else Refusal(502)
    with pytest.raises(mteqa.RunError, match="same command again"):
        evaluate(questions, server.spec("attempts=2,concurrency=1"), out=tmp_path / "run")
    server.reply = lambda seen: "white"
    summary = evaluate(questions, server.spec(), out=tmp_path / "run")
    assert (summary["n"], summary["failed"], summary["accuracy"]) == (10, 0, 0.3)


def test_a_cap_holds_and_the_run_goes_on_with_a_higher_one(server, questions, tmp_path):
    server.reply = lambda seen: "white"
    with pytest.raises(mteqa.RunError, match="max_requests of 4"):
        evaluate(questions, server.spec("max_requests=4"), out=tmp_path / "run")
    assert len(server.seen) == 4
    assert evaluate(questions, server.spec("max_requests=6"), out=tmp_path / "run")["n"] == 10
    assert len(server.seen) == 10


def test_workers_share_the_cap_and_the_cache(server, questions, monkeypatch, tmp_path):
    monkeypatch.setenv("MTEQA_CACHE", str(tmp_path / "cache"))
    rows = [json.loads(each) for each in questions.read_text().splitlines()[:3]]
    questions.write_text(
        "\n".join(json.dumps(e | {"house": h}) for e in rows[:1] for h in ("seed:3", "seed:7"))
    )
    server.reply = lambda seen: "white"
    with pytest.raises(mteqa.RunError, match="max_requests of 1"):
        evaluate(questions, server.spec("max_requests=1"), workers=2)
    assert len(server.seen) <= 1
    evaluate(questions, server.spec(), workers=2)
    usage = evaluate(questions, server.spec())["usage"]
    assert (usage["requests"], usage["cached"]) == (0, 2)


def test_a_sample_gives_an_estimate_for_the_whole(server, questions):
    server.reply = lambda seen: "white"
    estimate = evaluate(questions, server.spec("output_price=500"), limit=2)["usage"]["estimate"]
    whole = {"requests": 10, "input_tokens": 1000, "output_tokens": 20, "cost": 0.01}
    assert estimate == {"episodes": 10, **whole}


def test_what_a_server_lacks_is_left_out(server, cli):
    lacks = {"response_format": "response_format", "logprobs": "Bad request."}
    lacks |= {"max_tokens": "Use 'max_completion_tokens' instead."}

    def reply(seen):
        return next((Refusal(400, lacks[key]) for key in lacks if key in seen.body), "blue")

    server.reply = reply
    assert ask(cli, server.spec(), "--json").json["answer"] == "blue"
    assert server.seen[0].body["response_format"]["json_schema"]["strict"]
    assert server.seen[-1].body.keys() == {
        "model",
        "messages",
        "temperature",
        "max_completion_tokens",
    }


def test_the_key_is_sent_and_is_in_no_file(server, questions, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.reply = lambda seen: f"white, says {seen.key}"
    files = "--out", tmp_path / "run", "--report", tmp_path / "r.html", "--csv", tmp_path / "r.csv"
    ran = cli("eval", questions, "--agent", "oracle", "--use", "query=served:model=m", *files)
    assert (ran.status, server.seen[0].key, KEY in ran.out + ran.err) == (0, f"Bearer {KEY}", False)
    written = [each for each in tmp_path.rglob("*") if each.is_file()]
    assert [each for each in written if KEY.encode() in each.read_bytes()] == []
    assert any("replies" in each.parts for each in written)


def test_a_stored_trace_contacts_its_server_only_if_trusted(server, cli, tmp_path):
    server.reply, trace = lambda seen: "blue", tmp_path / "trace.json"
    ask(cli, server.spec(), "--save", trace)
    trace.write_text(trace.read_text().replace("model=m", "model=other"))
    assert mteqa.load_trace(trace).exchanges[0].reply == "blue"
    refused = cli("replay", trace)
    assert (refused.status, "--trust" in refused.err, len(server.seen)) == (2, True, 1)
    assert (cli("replay", trace, "--trust").status, len(server.seen)) == (0, 2)
