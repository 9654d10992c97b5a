"""Follows the blocks of CuPy's pool and the arrays in them, on every thread."""

from __future__ import annotations

import functools
import threading
import weakref
from typing import Any

from . import recorder

_own = (
    threading.local()
)  # `newest` is a weak reference to the array that may be about to get memory


def _describe(array: Any, address: int) -> None:
    recorder.array(None, array.dtype, address, array.shape, array.strides)


def _hook_for(cupy: Any) -> Any:
    def taken(_hook: Any, *, size: int, mem_size: int, mem_ptr: int, **_others: int) -> None:
        if mem_ptr == 0:
            return
        recorder.block_taken(mem_ptr, size, mem_size, cupy.cuda.get_current_stream().ptr)
        _own.block = mem_ptr
        array = _own.newest() if hasattr(_own, "newest") else None
        if array is not None and array.data is None and array.nbytes == size:
            _describe(array, mem_ptr)

    def returned(_hook: Any, *, mem_ptr: int, **_others: int) -> None:
        recorder.block_returned(mem_ptr)

    members = {
        "name": "gridscope",
        "malloc_postprocess": recorder.guarded("CuPy", taken),
        "free_preprocess": recorder.guarded("CuPy", returned),
    }
    return type("Hook", (cupy.cuda.MemoryHook,), members)()


def _meet(array: Any) -> None:
    if array.data is None:
        _own.newest = weakref.ref(array)
    elif array.data.ptr == getattr(_own, "block", 0):
        _describe(array, array.data.ptr)


def follow(cupy: Any) -> None:
    enter = recorder.guarded("CuPy", _hook_for(cupy).__enter__)
    meet = recorder.guarded("CuPy", _meet)
    make = cupy.ndarray.__new__
    thread: Any = threading.Thread
    start = thread._bootstrap_inner

    @functools.wraps(make)
    def make_and_meet(*arguments: Any, **keywords: Any) -> Any:
        _own.block = 0
        array = make(*arguments, **keywords)
        meet(array)
        return array

    def enter_and_start(self: Any) -> None:
        enter()  # A hook is for one thread.
        start(self)

    enter()
    thread._bootstrap_inner = enter_and_start
    cupy.ndarray.__new__ = staticmethod(make_and_meet)
