# Simulation: Hourglass (2D)
# Sand runs through a funnel of two polylines, parts over a peg and piles up at its angle of repose.
on cuda sim new --dim 2 --cell 0.0025 --frame 0.008
on cpu sim new --dim 2 --cell 0.01 --frame 0.008
sim material sand --model sand --density 1500 --young 2e5 --friction-angle 35
sim material ochre --model sand --density 1500 --young 2e5 --friction-angle 35
sim plane --point=0,0 --normal=0,1 --boundary stick --name floor
sim collider polyline --points=-0.36,1,-0.32,1,-0.32,0.72,-0.045,0.46,-0.045,0.42,-0.36,0.7,-0.36,1 --friction 0.3 --name left
sim collider polyline --points=0.32,1,0.36,1,0.36,0.7,0.045,0.42,0.045,0.46,0.32,0.72,0.32,1 --friction 0.3 --name right
sim collider sphere --center=0,0.26 --radius 0.04 --friction 0.3 --name peg
sim box --material sand --min=-0.31,0.72 --max=0.31,0.78
sim box --material ochre --min=-0.31,0.78 --max=0.31,0.84
sim box --material sand --min=-0.31,0.84 --max=0.31,0.9
sim box --material ochre --min=-0.31,0.9 --max=0.31,0.96
show grid
play
