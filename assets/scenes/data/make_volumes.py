"""Writes knot.nvdb, through OpenVDB and NanoVDB's nanovdb_convert, and plume.npz."""

import subprocess
import tempfile

import numpy as np
import openvdb

# A trefoil knot as a level set with a band of three voxels.
BAND = 3
x, y, z = np.indices((136, 64, 136), np.float32) - np.reshape([68, 32, 68], (3, 1, 1, 1))
distance = np.full(x.shape, np.inf)
for t in np.linspace(0, 2 * np.pi, 900):
    across, along = np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t)
    squares = (x - 17 * across) ** 2 + (y + 15 * np.sin(3 * t)) ** 2 + (z - 17 * along) ** 2
    distance = np.minimum(distance, squares)
voxels = np.clip(np.round((np.sqrt(distance) - 9) * 64) / 64, -BAND, BAND) / 32
knot = openvdb.FloatGrid(BAND / 32)
knot.name = "knot"
knot.gridClass = openvdb.GridClass.LEVEL_SET
knot.transform = openvdb.createLinearTransform(voxelSize=1 / 32)
knot.copyFromArray(voxels.astype(np.float32), ijk=(24, 32, 24))
for value in knot.iterOnValues():
    value.active = abs(value.value) < BAND / 32
with tempfile.NamedTemporaryFile(suffix=".vdb") as file:
    openvdb.write(file.name, [knot])
    subprocess.run(["nanovdb_convert", "--force", "--zip", file.name, "knot.nvdb"], check=True)

# A twisting stem under a ring, and one NaN inside it.
z, y, x = np.indices((64, 80, 64)) - np.reshape([31.5, 0, 31.5], (3, 1, 1, 1))
stem = np.hypot(x - 4 * np.sin(y / 6), z - 4 * np.cos(y / 6)) / (3.5 + y / 14)
ring = np.hypot(np.hypot(x, z) - 16, y - 60) / (7.5 + np.sin(7 * np.arctan2(x, z)))
heat = np.exp(-(stem**2)) * np.clip((64 - y) / 50, 0, 1) + 0.55 * np.exp(-(ring**2))
heat = np.round(heat * 256) / 256
heat[33, 24, 29] = np.nan
np.savez_compressed("plume.npz", heat=heat.astype(np.float16))
