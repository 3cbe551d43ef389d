"""Rebuilds mteqa/modules/learned/words.safetensors from a pretrained model's word embeddings.

    pip install huggingface_hub && python tools/word_vectors.py

Trained weights depend on these vectors. New words may be added, but old ones must not change.
"""

import json
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file, save_file

from mteqa.dsl.vocabulary import COVERS, OBJECTS, ROOMS
from mteqa.worlds.house.catalog import CATALOG

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 96
OUT = Path(__file__).parents[1] / "mteqa" / "modules" / "learned" / "words.safetensors"


def pieces(word: str, rows: dict[str, int], mark: str = "") -> list[int]:
    """WordPiece: the longest known start of the word, then the pieces of the rest."""
    for end in range(len(word), 0, -1):
        if mark + word[:end] in rows:
            return [rows[mark + word[:end]], *pieces(word[end:], rows, "##")]
    return []


def main() -> None:
    tokens = Path(hf_hub_download(MODEL, "vocab.txt")).read_text("utf-8").split("\n")
    rows = {token: row for row, token in enumerate(tokens)}
    weights = load_file(hf_hub_download(MODEL, "model.safetensors"))
    table = weights["embeddings.word_embeddings.weight"].astype(np.float64)
    # The axes come from the whole vocabulary, so that adding a word to the lexicon moves no other.
    table -= table.mean(axis=0)
    axes = np.linalg.eigh(table.T @ table)[1][:, -WIDTH:]
    axes *= np.sign(axes.sum(axis=0))
    words = sorted(
        {word for name in (*ROOMS, *OBJECTS, *COVERS, *CATALOG) for word in name.split()}
    )
    vectors = np.array([table[pieces(word, rows)].mean(axis=0) @ axes for word in words])
    vectors /= np.sqrt((vectors**2).mean(axis=1, keepdims=True))
    about = {"format": "mteqa-words", "version": 1, "source": MODEL, "licence": "Apache-2.0"}
    metadata = {"mteqa": json.dumps({**about, "words": words})}
    save_file({"vectors": vectors.astype(np.float16)}, OUT, metadata)


if __name__ == "__main__":
    main()
