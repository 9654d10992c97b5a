# Sparse grids: Kernel by kernel
# Stopped just before reset_grid. Step one kernel to see it clear next, and one more for the copy.
sim new --dim 2 --cell 0.025
sim material jelly --model corotated --density 1000 --young 2e4 --poisson 0.3
sim plane --point=0,0 --normal=0,1 --boundary slip --name floor
sim sphere --material jelly --center=0,0.22 --radius 0.16 --velocity=1,-1
sim step --seconds 0.08
sim step --kernels 1
show grid --view grid-compare
grid display --nodes prev_mass
grid select --block=0,0
