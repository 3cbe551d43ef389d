"""A description against its references, by the standard libraries."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

from mteqa.errors import InputError, did_you_mean, lacking
from mteqa.modules.pretrained import load_sentence_model
from mteqa.tasks.description.pas import pas
from mteqa.tasks.description.wordnet import wordnet

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
METRICS = ("similarity", "pas", "bleu", "rouge1", "meteor")
Metric = Callable[[str, Sequence[str]], float]


def library(name: str, package: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise lacking(package, "metrics") from None


def _similarity(model: Any, text: str, references: Sequence[str]) -> float:
    vectors = model.encode([text, *references], normalize_embeddings=True, show_progress_bar=False)
    return float((vectors[1:] @ vectors[0]).mean())


@cache
def rouge(kind: str) -> Metric:
    """The F1 against the nearest reference."""
    scorer = library("rouge_score.rouge_scorer", "rouge-score").RougeScorer([kind])
    return lambda text, references: float(scorer.score_multi(references, text)[kind].fmeasure)


def _metric(name: str, embedder: str) -> Metric:
    if name == "similarity":
        return partial(_similarity, load_sentence_model(embedder))
    if name == "bleu":
        bleu = library("sacrebleu", "sacrebleu").sentence_bleu
        return lambda text, references: bleu(text, list(references), lowercase=True).score / 100
    if name == "rouge1":
        return rouge(name)
    words, split = wordnet(), re.compile(r"\w+").findall
    if name == "pas":
        return pas
    meteor = library("nltk.translate.meteor_score", "nltk").meteor_score
    return lambda text, references: meteor(map(split, references), split(text), wordnet=words)


def load_metrics(
    names: str | Sequence[str], embedder: str = EMBEDDER, hes: Path | None = None
) -> dict[str, Metric]:
    """Now, so that what is missing is said before any walking. "all" and "none" are names too."""
    given = names.split(",") if isinstance(names, str) else names
    wanted = [
        each for name in given if (each := re.sub(r"[\s_-]", "", name.lower())) not in ("", "none")
    ]
    for name in (each for each in wanted if each not in (*METRICS, "all")):
        known = f"The metrics are {', '.join(METRICS)}; or all, or none."
        raise InputError(f'There is no metric "{name}".{did_you_mean(name, METRICS)} {known}')
    found = {name: _metric(name, embedder) for name in METRICS if {name, "all"} & set(wanted)}
    if hes is not None:
        from mteqa.tasks.description.hes import read_hes

        found["hes"] = read_hes(hes).score
    return found
