# Sparse grids: A NanoVDB tree
# A level set in a NanoVDB buffer. Click the surface to follow a voxel from the root to its bytes.
open data/knot.nvdb --as knot
show knot
grid display --levels lower
camera --pitch 38
grid select --node=92,73,75
