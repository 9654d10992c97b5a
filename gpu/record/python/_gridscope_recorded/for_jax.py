"""Types JAX's arrays as the program fetches or waits for them, and those that are left at its end.

XLA's pool has no hook, so the arrays in between stay bytes.
"""

from __future__ import annotations

import atexit
import functools
import sys
from typing import Any

from . import recorder


def _describe(array: Any, name: str = "") -> None:
    if array.is_deleted() or len(array.devices()) != 1:
        return
    if next(iter(array.devices())).platform == "cpu":
        return
    layout = getattr(getattr(array, "format", None), "layout", None)
    strides, step = [0] * array.ndim, array.dtype.itemsize
    for axis in reversed(getattr(layout, "major_to_minor", range(array.ndim))):
        strides[axis] = step
        step *= array.shape[axis]
    recorder.array(name, array.dtype, array.unsafe_buffer_pointer(), array.shape, strides)


def _describe_all(jax: Any) -> None:
    if not sys.modules["jax._src.xla_bridge"].backends_are_initialized():
        return
    names = {id(value): name for name, value in vars(sys.modules["__main__"]).items()}
    for array in jax.live_arrays():
        _describe(array, names.get(id(array), ""))


def follow(jax: Any) -> None:
    describe = recorder.guarded("JAX", _describe)
    kind = sys.modules["jax._src.array"].ArrayImpl

    def describing(method: Any) -> Any:
        @functools.wraps(method)
        def call(array: Any, *arguments: Any, **keywords: Any) -> Any:
            result = method(array, *arguments, **keywords)
            describe(array)
            return result

        return call

    atexit.register(recorder.guarded("JAX", _describe_all), jax)
    kind._value = property(describing(kind._value.fget))
    kind.block_until_ready = describing(kind.block_until_ready)
