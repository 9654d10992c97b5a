# Simulation: Cube through sand
# A cube is driven through a bed of sand. It moves, so every node asks the colliders at every substep.
on cuda sim new --dim 3 --cell 0.007 --frame 0.008
on cpu sim new --dim 3 --cell 0.025 --frame 0.016
sim material sand --model sand --density 1500 --young 1e5 --friction-angle 38
sim material ochre --model sand --density 1500 --young 1e5 --friction-angle 38
sim plane --point=0,0,0 --normal=0,1,0 --boundary stick --name floor
sim collider box --min=-0.64,-0.02,-0.08 --max=-0.48,0.18,0.08 --velocity=0.6,0,0 --friction 0.4 --name cube
sim box --material sand --min=-0.45,0,-0.25 --max=-0.15,0.1,0.25
sim box --material ochre --min=-0.15,0,-0.25 --max=0,0.1,0.25
sim box --material sand --min=0,0,-0.25 --max=0.3,0.1,0.25
show grid
play
