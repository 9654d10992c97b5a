# Simulation: Welcome
# Three soft bodies tumble onto a floor. The boxes are the sparse grid's active blocks: click one.
on cuda sim new --dim 3 --cell 0.007 --frame 0.006
on cpu sim new --dim 3 --cell 0.025 --frame 0.012
sim material jelly --model corotated --density 1000 --young 2.5e4 --poisson 0.3
sim material rubber --model neo-hookean --density 1000 --young 3e4 --poisson 0.3
sim material gum --model corotated --density 1000 --young 2e4 --poisson 0.3
sim walls --min=-0.5,0,-0.35 --max=0.5,1,0.35 --friction 0.15
sim box --material jelly --min=-0.36,0.1,-0.11 --max=-0.14,0.32,0.11 --velocity=0.5,0,0 --spin=1,2,-4
sim body data/knot.obj --material rubber --fit 0.44 --center=0,0.58,0 --spin=3,1,0
sim sphere --material gum --center=0.28,0.26,0.03 --radius 0.12 --velocity=-0.6,0,0
show grid
camera --target=0,0.29,0 --distance 1.72 --yaw 28 --pitch 17
play
