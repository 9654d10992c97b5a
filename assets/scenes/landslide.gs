# Simulation: Sand on a hill
# A ball of sand lands on a height field, read from an image, and drains down its gullies.
on cuda sim new --dim 3 --cell 0.006 --frame 0.006
on cpu sim new --dim 3 --cell 0.022 --frame 0.012
sim material sand --model sand --density 1500 --young 1e5 --friction-angle 32
sim collider heights data/hill.pgm --min=-0.7,0,-0.7 --max=0.7,0.36,0.7 --friction 0.45 --name hill
sim sphere --material sand --center=0,0.58,0 --radius 0.17
show grid
play
