"""Lists the kernels that a first answer calls, in order, with the types of their arguments.

    python tools/first_kernels.py           writes mteqa/worlds/first_kernels.jsonl
    python tools/first_kernels.py --print   only prints the list

Run it after adding a kernel to the mapper or the renderer, or changing one's arguments.
"""

import json
import sys
from typing import Any

import mteqa
from mteqa.worlds.compiling_ahead import LIST, described
from mteqa.worlds.kernel_cache import KernelCache

QUESTION = "Is the bed in the bedroom bigger than the fridge in the kitchen?"


def first_kernels() -> str:
    lines, load = [], KernelCache.load_overload

    def noting(cache: KernelCache, signature: Any, context: Any) -> Any:
        lines.append(json.dumps({"kernel": cache.name, "arguments": [*map(described, signature)]}))
        return load(cache, signature, context)

    KernelCache.load_overload = noting
    mteqa.run(QUESTION, "seed:7")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    if "--print" in sys.argv:
        print(first_kernels(), end="")
    else:
        LIST.write_text(first_kernels(), "utf-8")
