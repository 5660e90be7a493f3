"""The free blocks that PyTorch and CuPy keep, which the driver counts as used."""

import sys


def empty(gpu: int) -> None:
    """The library calls this when it lacks memory on a GPU, and only then."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch is not None and torch.cuda.is_initialized():
        with torch.cuda.device(gpu):
            if not torch.cuda.is_current_stream_capturing():
                torch.cuda.empty_cache()
    if cupy is not None:
        with cupy.cuda.Device(gpu):
            if not cupy.cuda.get_current_stream().is_capturing():
                cupy.get_default_memory_pool().free_all_blocks()
