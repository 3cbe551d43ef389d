"""Spoiling a sample: its values where it can be parsed, and otherwise its words and bytes."""

import copy
import gzip
import json
import re
import struct
from functools import cache

import yaml

NUMBERS = [0, -1, 1, 2, 0.5, -0.0, 1e-9, 1e-320, 255, 999, 1e6, 2**31, 2**63, 10**30, 1e39, 1e308]
NUMBERS += [-1e308, 10**400, float("nan"), float("inf"), float("-inf")]
TEXTS = ["", " ", "NaN", "²", "٣", "İ", "\ud800", "\0", "\x1b[2J", "a" * 5000, "a/..", "./", "~nul"]
TEXTS += ["seed:0", "#", "{a}", "{", "=1+1", "[" * 2000, "a.py:b", "x:y=[1", "*", "9" * 5000]
ODD = [
    *NUMBERS,
    *TEXTS,
    None,
    True,
    False,
    [],
    {},
    [[]],
    [None],
    [0],
    ["a"],
    {"a": 1},
    [[0, 0]] * 3,
]
_TOKENS = re.compile(rb"[\w.]+|\s+|.", re.S)
_MARKS = [each.encode() for each in "()[]{}\"',:;=\n\t\r#.-?&*!|>\\\ufeff"] + [b"\xff", b"    "]
_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


def mutated(name, content, rng, others=()):
    """`others` are samples of the same kind, to take words from."""
    if name.endswith(".gz"):
        if rng.random() < 0.1:
            return _bytes(content, rng)
        return gzip.compress(mutated(name[:-3], gzip.decompress(content), rng), 1, mtime=0)
    kind = name.rpartition(".")[2]
    if kind in _STRUCTURED and rng.random() < 0.8:
        return _STRUCTURED[kind](content, rng)
    if kind in ("safetensors", "glb") or rng.random() < 0.15:
        return _bytes(content, rng)
    return _words(content, rng, rng.choice([content, *others]))


def _times(rng):
    return range(rng.choice([1, 1, 1, 2, 3]))


def _bytes(content, rng):
    for _ in _times(rng):
        at = rng.randrange(len(content) + 1)
        put = rng.choice(
            [rng.randbytes(rng.randint(1, 4)), b"\xff" * 4, b"\0" * 4, b"\0\0\x80\x7f"]
        )
        rest = rng.choice([content[at + len(put) :]] * 4 + [content[at:], b""])
        content = content[:at] + put + rest
    return content


def _words(content, rng, other):
    tokens, more = _TOKENS.findall(content), _TOKENS.findall(other)
    for _ in _times(rng):
        at, since = rng.randrange(len(tokens) + 1), rng.randrange(len(more))
        run = more[since : since + rng.choice([1, 1, 2, 4, 9])]
        odd = [str(rng.choice(ODD)).encode(errors="replace")]
        put = rng.choice([[], run, run, run, run * rng.choice([2, 40]), [rng.choice(_MARKS)], odd])
        tokens[at : at + rng.choice([0, 1, 1, len(run)])] = put
    return b"".join(tokens)


def _place(holder, rng):
    """A container and a key in it, found by a walk down from the top."""
    key = 0
    while isinstance(inner := holder[key], dict | list) and inner and rng.random() < 0.93:
        holder, key = (
            inner,
            rng.choice(list(inner) if isinstance(inner, dict) else range(len(inner))),
        )
    return holder, key


def _values(value, rng):
    top = [value]
    for _ in _times(rng):
        (holder, key), (other, its) = _place(top, rng), _place(top, rng)
        old, choice = holder[key], rng.randrange(6)
        if choice == 0 and holder is not top:
            del holder[key]
        elif choice == 1:
            holder[key] = copy.deepcopy(other[its])
        elif choice < 4 and type(old) in (int, float) and abs(old) < 1e9:
            holder[key] = rng.choice([*NUMBERS, -old, old * 50, old / 1000, old + 1, old + 1e-7])
        elif choice < 4 and isinstance(old, str) and old.isascii() and old:
            holder[key] = _words(old.encode(), rng, old.encode()).decode(errors="replace")
        elif choice < 4 and isinstance(old, list):
            holder[key] = copy.deepcopy(
                rng.choice([old[::-1], old * 2, old[:1] * len(old), old[:1]])
            )
        else:
            holder[key] = copy.deepcopy(rng.choice(ODD))
    return top[0]


def _json(content, rng):
    return json.dumps(_values(json.loads(content), rng)).encode()


def _json_lines(content, rng):
    lines = content.splitlines()
    at = rng.randrange(len(lines))
    return b"\n".join([*lines[:at], _json(lines[at], rng), *lines[at + 1 :], b""])


@cache
def _as_json(content):
    """PyYAML reads the key `on` as True."""
    return json.dumps(yaml.safe_load(content)).replace('"true":', '"on":')


def _yaml(content, rng):
    value = _values(json.loads(_as_json(content)), rng)
    try:
        return yaml.dump(value, Dumper=_DUMPER, sort_keys=False).encode()
    except UnicodeError:
        return json.dumps(value).encode()


def _safetensors(content, rng):
    [size] = struct.unpack_from("<Q", content)
    header = json.loads(content[8 : 8 + size])
    if rng.random() < 0.7:
        header["__metadata__"]["mteqa"] = _json(header["__metadata__"]["mteqa"], rng).decode()
    elif rng.random() < 0.5:
        own = header[rng.choice([each for each in header if each != "__metadata__"])]
        own["shape"] = rng.choice([own["shape"][::-1], [1, *own["shape"]], [*own["shape"], 1]])
        own["dtype"] = rng.choice([own["dtype"], own["dtype"].replace("F", "I"), "BF16"])
    else:
        header = _values(header, rng)
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + content[8 + size :]


def _glb(content, rng):
    [size] = struct.unpack_from("<I", content, 12)
    text, rest = _json(content[20 : 20 + size], rng), content[20 + size :]
    text += b" " * (-len(text) % 4)
    sizes = struct.pack("<II", 20 + len(text) + len(rest), len(text))
    return content[:8] + sizes + b"JSON" + text + rest


_STRUCTURED = {
    "json": _json,
    "jsonl": _json_lines,
    "yaml": _yaml,
    "safetensors": _safetensors,
    "glb": _glb,
}
