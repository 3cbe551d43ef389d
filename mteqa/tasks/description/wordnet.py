"""WordNet for NLTK: its own download, or the system's files."""

from __future__ import annotations

import io
import os
import warnings
from functools import cache
from pathlib import Path
from typing import Any

from mteqa.errors import InputError, lacking

_SYSTEM, _LEXICAL_FILES = "/usr/share/wordnet", 45


@cache
def wordnet() -> Any:
    try:
        import nltk
        from nltk.corpus.reader.wordnet import WordNetCorpusReader
    except ImportError:
        raise lacking("nltk", "metrics") from None

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        """Debian's package lacks `lexnames`, which only names the topics of words."""

        def open(self, file: str) -> Any:
            if file == "lexnames":
                return io.StringIO("".join(f"{at} topic{at} 0\n" for at in range(_LEXICAL_FILES)))
            return super().open(file)

        def map_wn(self, version: str = "wordnet") -> None:
            """It is for other languages, and would need a download."""

    folder = Path(os.environ.get("WNSEARCHDIR") or _SYSTEM)
    with warnings.catch_warnings(action="ignore"):
        if (folder / "data.noun").is_file():
            nltk.data.path.append(str(folder))  # NLTK reads only from where it is told to look.
            return Reader(str(folder), None)
        for name in "corpora/wordnet", "corpora/wordnet.zip/wordnet/":
            try:
                return Reader(nltk.data.find(name), None)
            except LookupError:
                continue
    raise InputError(
        "PAS and METEOR need WordNet. Get it with: python -m nltk.downloader wordnet\n"
        "Or install Debian's wordnet-base, or set WNSEARCHDIR to a folder that has data.noun."
    )
