"""Where a network runs."""

import torch

from mteqa.errors import InputError


def device_named(name: str) -> torch.device:
    if name != "cpu" and name.partition(":")[0] != "cuda":
        raise InputError(f'A device is cpu or cuda, not "{name}".')
    if name != "cpu" and not torch.cuda.is_available():
        raise InputError("torch finds no CUDA device here. Use cpu, or install a CUDA build of it.")
    return torch.device(name)


def has_fast_bfloat16() -> bool:
    """Whether the processor has instructions for it. Without them, it is slower than float32."""
    capabilities = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    return bool(capabilities.get("amx_bf16") or capabilities.get("avx512_bf16"))
