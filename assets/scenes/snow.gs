# Simulation: Snowballs (2D)
# Two snowballs meet in the air over a drift. Snow hardens where it packs, and cracks into lumps.
on cuda sim new --dim 2 --cell 0.002 --frame 0.004
on cpu sim new --dim 2 --cell 0.01 --frame 0.004
sim material snow --model snow --density 400 --young 7e4 --poisson 0.2
sim material powder --model snow --density 300 --young 4e4 --poisson 0.2 --hardening 5
sim walls --min=-0.8,0 --max=0.8,1 --friction 0.6
sim box --material powder --min=-0.8,0 --max=0.8,0.04
sim sphere --material snow --center=-0.5,0.45 --radius 0.12 --velocity=3,1.2 --spin 6
sim sphere --material snow --center=0.5,0.55 --radius 0.09 --velocity=-4,1 --spin=-4
show grid
play
