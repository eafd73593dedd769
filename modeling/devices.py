"""Where a model runs, and in which precision.

`REGARDLAB_DEVICE` (cpu, cuda, cuda:1, mps) and `REGARDLAB_DTYPE` (float32, bfloat16) overrule
the choice.
"""

import os

import torch

from studies.core.errors import InputError

_DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16}


def best_device() -> torch.device:
    if wanted := os.environ.get("REGARDLAB_DEVICE", "").strip():
        try:
            return torch.zeros(1, device=wanted).device
        except (RuntimeError, AssertionError) as error:
            raise InputError(
                f'REGARDLAB_DEVICE is "{wanted}", which this machine does not have. '
                "Use cpu, cuda or mps, or leave it unset."
            ) from error
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def best_dtype(device: torch.device) -> torch.dtype:
    if wanted := os.environ.get("REGARDLAB_DTYPE", "").strip():
        if wanted not in _DTYPES:
            raise InputError(f'REGARDLAB_DTYPE is "{wanted}". Use float32 or bfloat16.')
        return _DTYPES[wanted]
    return torch.bfloat16 if has_native_bf16(device) else torch.float32


def has_native_bf16(device: torch.device) -> bool:
    """torch emulates bfloat16 everywhere, but emulation is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type == "cpu":
        return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return False
