# Simulation: Seven materials (2D)
# Corotated, neo-Hookean, fluid, sand, snow, Cam-Clay and Rankine, each dropped on a peg of its own.
on cuda sim new --dim 2 --cell 0.003 --frame 0.005
on cpu sim new --dim 2 --cell 0.0125 --frame 0.005
sim material corotated --model corotated --young 6e4
sim material neo-hookean --model neo-hookean --young 6e4
sim material fluid --model fluid --bulk 1e5
sim material sand --model sand --young 1e5
sim material snow --model snow --density 400 --young 3e4 --poisson 0.2
sim material cam-clay --model cam-clay --young 1e5 --yield-pressure 3e3 --cohesion 0.3
sim material rankine --model rankine --young 2e5 --tensile-strength 6e3 --softening 8
sim walls --min=0,0 --max=2.1,1 --friction 0.4
sim collider sphere --center=0.15,0.25 --radius 0.04 --friction 0.2
sim box --material corotated --min=0.05,0.6 --max=0.25,0.8
sim collider sphere --center=0.45,0.25 --radius 0.04 --friction 0.2
sim box --material neo-hookean --min=0.35,0.6 --max=0.55,0.8
sim collider sphere --center=0.75,0.25 --radius 0.04 --friction 0.2
sim box --material fluid --min=0.65,0.6 --max=0.85,0.8
sim collider sphere --center=1.05,0.25 --radius 0.04 --friction 0.2
sim box --material sand --min=0.95,0.6 --max=1.15,0.8
sim collider sphere --center=1.35,0.25 --radius 0.04 --friction 0.2
sim box --material snow --min=1.25,0.6 --max=1.45,0.8
sim collider sphere --center=1.65,0.25 --radius 0.04 --friction 0.2
sim box --material cam-clay --min=1.55,0.6 --max=1.75,0.8
sim collider sphere --center=1.95,0.25 --radius 0.04 --friction 0.2
sim box --material rankine --min=1.85,0.6 --max=2.05,0.8
show grid
play
