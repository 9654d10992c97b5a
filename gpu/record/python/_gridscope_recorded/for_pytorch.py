"""Names PyTorch's modules, parameters, gradients and optimiser state."""

from __future__ import annotations

import atexit
import ctypes
import sys
import types
import weakref
from collections.abc import Iterator
from typing import Any

from . import recorder

set_tracer: Any = id  # Any function of C's will do where PyTorch has no tracer.

_models: dict[int, tuple[Any, str]] = {}  # a weak reference and the start of its names, by id
_modules: dict[int, Any] = {}
_optimisers: dict[int, Any] = {}
_named: dict[str, tuple[int, int]] = {}  # the tensor and its address, as last sent


def _remember(table: dict[int, Any], thing: Any) -> Any:
    key = id(thing)

    def forget(_reference: Any) -> None:
        table.pop(key, None)
        recorder.name_object(key, None)

    return weakref.ref(thing, recorder.guarded("PyTorch", forget))


def _name_modules(model: Any, prefix: str) -> None:
    for path, module in model.named_modules(prefix=prefix):
        _modules[id(module)] = _remember(_modules, module)
        recorder.name_object(id(module), path.replace("_orig_mod.", ""))


def _meet(torch: Any, thing: Any) -> None:
    if isinstance(thing, torch.optim.Optimizer):
        _optimisers[id(thing)] = _remember(_optimisers, thing)
    if not isinstance(thing, torch.nn.Module) or id(thing) in _modules:
        return
    for reference, prefix in list(_models.values()):  # It may have joined one since.
        _name_modules(reference(), prefix)
    if id(thing) not in _modules:
        # The first model's names are those of its state_dict.
        is_first = not _models and next(thing.parameters(), None) is not None
        prefix = "" if is_first else type(thing).__name__
        _name_modules(thing, prefix)
        if next(thing.parameters(), None) is not None:
            _models[id(thing)] = _remember(_models, thing), prefix


def _state() -> Iterator[tuple[str, Any]]:
    states = [reference().state for reference in list(_optimisers.values())]
    for reference, prefix in list(_models.values()):
        yield from reference().named_buffers(prefix=prefix)
        for name, parameter in reference().named_parameters(prefix=prefix):
            yield name, parameter
            yield f"{name}.grad", parameter.grad if parameter.is_leaf else None
            for state in states:
                for key, value in state.get(parameter, {}).items():
                    yield f"{name}.{key}", value


def _look(ids: str) -> None:
    torch = sys.modules["torch"]
    with torch._C.DisableTorchFunction():
        for key in ids.split():
            thing = ctypes.cast(int(key), ctypes.py_object).value
            _meet(torch, thing.cell_contents if isinstance(thing, types.CellType) else thing)
        for name, tensor in _state():
            # Subclasses, such as lazy and fake tensors, may have no memory.
            if type(tensor) not in (torch.Tensor, torch.nn.Parameter):
                continue
            if tensor.layout != torch.strided or tensor.is_meta or tensor.is_nested:
                continue
            place = id(tensor), tensor.data_ptr()
            # A new gradient may have both the id and the address of the last.
            if _named.get(name) == place and not name.endswith(".grad"):
                continue
            _named[name] = place
            strides = [stride * tensor.element_size() for stride in tensor.stride()]
            plain_name = name.replace("_orig_mod.", "")
            recorder.array(plain_name, tensor.dtype, place[1], tuple(tensor.shape), strides)


look = recorder.guarded("PyTorch", _look)


def follow(torch: Any) -> None:
    global set_tracer
    set_tracer = torch._C._dynamo.eval_frame.set_eval_frame
    atexit.register(look, "")
