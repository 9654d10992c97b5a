"""Types the device arrays that Numba allocates."""

from __future__ import annotations

import functools
from typing import Any

from . import recorder


def _describe(array: Any) -> None:
    interface = array.__cuda_array_interface__
    recorder.array(None, array.dtype, interface["data"][0] or 0, array.shape, array.strides)


def follow(devicearray: Any) -> None:
    describe = recorder.guarded("Numba", _describe)
    kind = devicearray.DeviceNDArrayBase
    make = kind.__init__

    @functools.wraps(make)
    def make_and_describe(array: Any, *arguments: Any, **keywords: Any) -> None:
        make(array, *arguments, **keywords)
        is_view = len(arguments) > 4 or keywords.get("gpu_data") is not None
        if not is_view:
            describe(array)

    kind.__init__ = make_and_describe
