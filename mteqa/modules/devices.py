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
    """Whether the processor has AMX. Without it, bfloat16 is seldom quicker than float32."""
    can_tell = hasattr(torch.cpu, "get_capabilities")
    return can_tell and bool(torch.cpu.get_capabilities().get("amx_bf16"))
