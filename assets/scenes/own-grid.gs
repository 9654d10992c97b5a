# Sparse grids: Your own grid
# A level set in two arrays: block coordinates with their slots, and a pool of halves. Click a node.
open data/torus-blocks.npy --as coordinates
open data/torus-nodes.npy --as distances
grid new torus --blocks coordinates --nodes distances
show torus --view grid-memory
grid display --slice y --slice-at 1
camera --pitch 48
grid select --node=10,1,8
