"""The functions of the recorder's library. Until the driver has loaded that, they do nothing."""

from __future__ import annotations

import ctypes
import functools
import os
from collections.abc import Callable, Sequence
from typing import Any

_Int = ctypes.c_uint64
_loaded: list[Any] = []


def _call(function: str, *arguments: object) -> None:
    if not _loaded:
        try:
            _loaded.append(ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"], mode=os.RTLD_NOLOAD))
        except (KeyError, OSError):
            return
    getattr(_loaded[0], function)(*arguments)


def _text(text: str | None) -> bytes | None:
    return None if text is None else text.encode(errors="replace")


def array(
    name: str | None, dtype: object, address: int, shape: Sequence[int], strides: Sequence[int]
) -> None:
    """The name is None for an array that has just been made. Strides are bytes."""
    if address == 0 or 0 in shape:
        return
    numbers = ctypes.c_int64 * len(shape)
    kind = _text(str(dtype).rpartition(".")[2])
    layout = len(shape), numbers(*shape), numbers(*strides)
    _call("gridscope_array", _text(name), kind, _Int(address), *layout)


def block_taken(address: int, size: int, rounded_size: int, stream: int) -> None:
    _call("gridscope_block", _Int(address), _Int(size), _Int(rounded_size), _Int(stream))


def block_returned(address: int) -> None:
    block_taken(address, 0, 0, 0)


def name_object(key: int, path: str | None) -> None:
    _call("gridscope_object", _Int(key), _text(path))


def limit(sentence: str) -> None:
    _call("gridscope_limit", _text(sentence))


def guarded(framework: str, function: Callable[..., None]) -> Callable[..., None]:
    """The same function, but its errors become a limit of the capture."""

    @functools.wraps(function)
    def call(*arguments: object, **keywords: object) -> None:
        try:
            function(*arguments, **keywords)
        except Exception as error:  # Another version may differ in any way.
            if _loaded is not None:  # It is None once Python is shutting down.
                limit(
                    f"This version of {framework} could not be followed "
                    f"({type(error).__name__}), so some of its arrays have no name or type."
                )

    return call
