"""ELBA's measures of language: a planner's ROUGE-L and BERTScore, and the perplexity of QA pairs.

python benchmarks/elba_language.py planner runs/t5 alfred-valid_unseen.jsonl.gz
python benchmarks/elba_language.py planner elba seed:700..729
python benchmarks/elba_language.py pairs google/flan-t5-base seed:700..729
"""

import argparse
import math
from random import Random
from statistics import fmean
from types import SimpleNamespace

import torch

import mteqa
from mteqa.evaluation.intervals import Tally
from mteqa.modules.pretrained import load_pretrained
from mteqa.tasks.chores.agents import AGENTS
from mteqa.tasks.chores.modules.history import History
from mteqa.tasks.chores.modules.questions import Written
from mteqa.tasks.chores.modules.t5 import in_words, prompt_for
from mteqa.tasks.chores.ops import LANGUAGE, PLANNER
from mteqa.tasks.chores.training.planner import Examples
from mteqa.tasks.description.metrics import rouge
from mteqa.worlds.simulators.things.kinds import VERBS

ENCODER, LAYER = "FacebookAI/roberta-base", 10
"""BERTScore's own choice of layer for that model. Scores are not rescaled, nor weighted by idf."""


def bert_scorer():
    model, tokenizer = load_pretrained("AutoModel", ENCODER, "cpu")

    def vectors(text):
        states = model(**tokenizer(text, return_tensors="pt"), output_hidden_states=True)
        return torch.nn.functional.normalize(states.hidden_states[LAYER][0])

    def score(text, reference):
        if not text or text == reference:
            return float(text == reference)
        alike = vectors(text) @ vectors(reference).T
        precision, recall = (alike.max(axis).values[1:-1].mean() for axis in (1, 0))
        return float(2 * precision * recall / (precision + recall))

    return score


def subgoals_in(steps):
    verbs = {each.replace("_", " ") + " ": each for each in VERBS}
    return [(v, e[len(k) :]) for e in steps for k, v in verbs.items() if e.startswith(k)]


def predictions(source, cases):
    if hasattr(source.target, "write"):
        prompts = [prompt_for(task, done) for task, done, _ in cases]
        batches = (source.target.write(prompts[at : at + 16]) for at in range(0, len(prompts), 16))
        return [each.split(", ") for batch in batches for each in batch]
    calls = []
    for task, done, _ in cases:
        calls.append(SimpleNamespace(phrase=task, memory=SimpleNamespace(history=History())))
        for verb, name in subgoals_in(done):
            calls[-1].memory.history.note(verb, name, True)
    plans = source.target.module_for(LANGUAGE.ops["ask"], PLANNER).batch(calls)
    # The walk to a thing is not repeated where the last subgoal was about it.
    there = (done[-1].split()[-1] if done else None for _, done, _ in cases)
    steps = zip(map(in_words, plans), there, strict=True)
    return [own[bool(own) and own[0].split()[-1] == last :] for own, last in steps]


def planner(model, data):
    """Each plan once, cut at a seeded point."""
    rng, plans = Random(0), Examples(data).plans
    plans = rng.sample(plans, min(300, len(plans)))
    cases = [(task, e[:at], e[at:]) for task, e in plans for at in [rng.randrange(len(e))]]
    tally, bert = Tally(), bert_scorer()
    for at, own in enumerate(predictions(AGENTS.registry.load(model), cases)):
        for name, span in ("next", slice(1)), ("all", slice(None)):
            text, reference = ", ".join(own[span]), ", ".join(cases[at][2][span])
            tally.add(f"ROUGE-L, {name}", str(at), 100 * rouge("rougeL")(text, [reference]))
            tally.add(f"BERTScore, {name}", str(at), 100 * bert(text, reference))
    for name in (f"{a}, {b}" for a in ("ROUGE-L", "BERTScore") for b in ("next", "all")):
        mean = tally.mean(name)
        low, high = mean.interval
        print(f"{name}: {mean.value:.1f} ({low:.1f} to {high:.1f}) of {mean.count}")


def pairs(model, data):
    """Under GPT-2, for each distinct subgoal of the tasks, and for the guide's own pairs."""
    writer, steps = Written(model), {e for _, own in Examples(data).plans for e in subgoals_in(own)}
    written = [writer.pair_for(*each) for each in sorted(steps)]
    games = (
        mteqa.do("make salad", f"seed:{at}", use=["confusion=entropy"]) for at in range(700, 715)
    )
    groups = {
        "written, kept": [pair for pair, fits in written if fits],
        "written, dropped": [pair for pair, fits in written if not fits],
        "templates": sorted({each[:2] for trace in games for each in trace.questions}),
    }
    judge, tokenizer = load_pretrained("AutoModelForCausalLM", "openai-community/gpt2", "cpu")
    for name, own in (each for each in groups.items() if each[1]):
        tokens = (
            tokenizer(tokenizer.bos_token + " ".join(e), return_tensors="pt").input_ids for e in own
        )
        losses = [float(judge(each, labels=each).loss) for each in tokens]
        print(f"{name}: {len(own)} pairs, perplexity {math.exp(fmean(losses)):.1f}; {own[::9][:4]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["planner", "pairs"])
    parser.add_argument("model")
    parser.add_argument("data")
    given = parser.parse_args()
    with torch.no_grad():
        {"planner": planner, "pairs": pairs}[given.what](given.model, given.data)
