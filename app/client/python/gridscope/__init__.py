"""Names a program's device arrays in a gridscope recording. Outside one, it does nothing."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ._arrays import DeviceArray, describe

__all__ = ["is_recording", "show", "watch"]

_Int64s = ctypes.POINTER(ctypes.c_int64)
_Show = ctypes.CFUNCTYPE(
    None,
    ctypes.c_char_p,
    ctypes.c_char_p,
    ctypes.c_void_p,
    ctypes.c_int,
    _Int64s,
    _Int64s,
    ctypes.c_int64,
    ctypes.c_int,
)


def is_recording() -> bool:
    """Whether this process runs under `gridscope record`."""
    return "GRIDSCOPE_RECORD" in os.environ and "CUDA_INJECTION64_PATH" in os.environ


def _send(name: str, array: DeviceArray) -> None:
    try:
        library = ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"], mode=os.RTLD_NOLOAD)
    except OSError:
        return  # The driver did not load it, and `gridscope record` says so.
    numbers = ctypes.c_int64 * len(array.shape)
    strides = None if array.strides is None else numbers(*array.strides)
    _Show(("gridscope_show", library))(
        name.encode(errors="replace"),
        array.type.encode(),
        array.address,
        len(array.shape),
        numbers(*array.shape),
        strides,
        0,
        0,  # A pool may give the memory to another array at any time.
    )


def show(name: str, array: object) -> None:
    """Names anything with `__cuda_array_interface__` or DLPack, keeping its strides and bounds.

    It never raises for the array's sake, since the program must run as it does unrecorded: one
    that is not on a CUDA device, or whose type is unknown, becomes a finding in the capture.
    """
    if not is_recording():
        return
    described = describe(array)
    if 0 not in described.shape:
        _send(name, described)


def _tensors(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if getattr(value, "is_cuda", False):
        yield name, value
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield from _tensors(f"{name}.{key}", item)
    elif isinstance(value, (list, tuple)):
        for position, item in enumerate(value):
            yield from _tensors(f"{name}.{position}", item)


def watch(model: Any, name: str = "model") -> None:
    """Names a PyTorch module's parameters, buffers and outputs, and those of the modules in it."""
    if not is_recording():
        return

    def show_state(path: str, module: Any) -> None:
        state = [*module.named_parameters(recurse=False), *module.named_buffers(recurse=False)]
        for found in _tensors(path, dict(state)):
            show(*found)

    def hook_for(path: str) -> Callable[[Any, Any, Any], None]:
        def hook(module: Any, _inputs: Any, output: Any) -> None:
            show_state(path, module)  # It may have moved to the device since.
            for found in _tensors(f"{path}.output", output):
                show(*found)

        return hook

    for path, module in model.named_modules(prefix=name):
        show_state(path, module)
        module.register_forward_hook(hook_for(path))
