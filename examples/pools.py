"""Mistakes inside the pools of PyTorch and CuPy, with no annotation: `pools.py CASE [fixed]`."""

from __future__ import annotations

import sys
import threading
from typing import Any

FIXED = sys.argv[-1] == "fixed"


def tensors() -> None:
    import torch

    # The pool hands a dead tensor's NaNs to the next, of which only a part is written.
    dead = torch.full((8, 16), float("nan"), device="cuda")
    del dead
    half = (torch.zeros if FIXED else torch.empty)(8, 16, device="cuda")
    half[:4] = 1
    print(half.sum().item())

    # A side stream still reads a tensor whose block the main stream takes again.
    side = torch.cuda.Stream()
    kept = torch.zeros(1024, device="cuda")
    source = torch.ones(1024, device="cuda")
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        torch.add(source, 1, out=kept)
    if FIXED:
        source.record_stream(side)
    del source
    newcomer = torch.full((1024,), 3.0, device="cuda")
    torch.cuda.synchronize()

    # A graph goes on writing a tensor that has been dropped.
    result = torch.zeros(2048, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result.copy_((newcomer * 2).repeat(2) + 1)
    if not FIXED:
        del result
    bystander = torch.ones(2048, device="cuda")
    for _ in range(2):
        graph.replay()
    print(bystander.sum().item())


def training() -> None:
    import torch

    class Normalise(torch.nn.Module):  # type: ignore[misc]
        def forward(self, rows: Any) -> Any:
            lengths = rows.norm(dim=-1, keepdim=True)
            return rows / (lengths + 1e-6 if FIXED else lengths)

    torch.manual_seed(0)
    layers = torch.nn.Linear(8, 16, bias=False), Normalise(), torch.nn.Linear(16, 4)
    model = torch.nn.Sequential(*layers).cuda()
    optimiser = torch.optim.Adam(model.parameters())
    for step in range(2):
        with torch.cuda.nvtx.range(f"step {step}"):
            batch = torch.randn(6, 8, device="cuda")
            if step == 1:
                batch[3] = 0  # a row of padding
            scores = model(batch)
            hidden = torch.eye(6, 4, device="cuda").bool()
            loss = scores.masked_fill(hidden, float("-inf")).softmax(-1).square().sum()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    print(loss.item())


KERNEL = """extern "C" __global__ void twice(float* out, const float* in, int count) {
  if (threadIdx.x < count) out[threadIdx.x] = 2 * in[threadIdx.x % 100];
}"""


def arrays() -> None:
    import cupy

    twice = cupy.RawKernel(KERNEL, "twice")
    values = cupy.arange(100, dtype=cupy.float32)
    short = cupy.zeros((10, 10), cupy.float32)
    twice((1,), (256,), (short, values, cupy.int32(100 if FIXED else 110)))  # into the rounding

    first = cupy.zeros(128, cupy.float32)
    second = cupy.ones(128, cupy.float32)
    twice((1,), (256,), (first, values, cupy.int32(128 if FIXED else 160)))  # into the next

    doubles = cupy.zeros(100, cupy.float32 if FIXED else cupy.float64)
    twice((1,), (256,), (doubles, values, cupy.int32(100)))

    del short  # Another thread gets its block.
    thread = threading.Thread(target=lambda: print(cupy.ones((3, 5), cupy.int16).sum()))
    thread.start()
    thread.join()
    print(second.sum())


{"tensors": tensors, "training": training, "arrays": arrays}[sys.argv[1]]()
