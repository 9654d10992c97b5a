"""Writes torus-blocks.npy and torus-nodes.npy: a narrow band of signed distances around a torus."""

import numpy as np

SIDE = 4


def distance(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
    return np.asarray(np.hypot(np.hypot(x + 0.5, z + 0.5) - 19, y + 0.5) - 7)


z, y, x = np.indices((SIDE,) * 3)
band = []
for k, j, i in np.ndindex(16, 6, 16):
    block = (i - 8, j - 3, k - 8)
    d = distance(*(SIDE * b + offset for b, offset in zip(block, (x, y, z), strict=True)))
    if (abs(d) < 2).any():
        band.append((block, np.where(abs(d) < 2, d, 0)))

# As a hash table's atomic counter would hand them out: in no order.
slots = np.random.default_rng(1).permutation(len(band))
nodes = np.zeros((len(band) + 24, SIDE, SIDE, SIDE), np.float16)
nodes[slots] = [values for _, values in band]
np.save(
    "torus-blocks.npy",
    np.array([(*block, slot) for (block, _), slot in zip(band, slots, strict=True)], np.int32),
)
np.save("torus-nodes.npy", nodes)
