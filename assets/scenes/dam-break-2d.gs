# Simulation: Dam break (2D)
# A column of water falls, leaps a step and carries a light block away. Blocks follow the spray.
on cuda sim new --dim 2 --cell 0.003 --frame 0.008
on cpu sim new --dim 2 --cell 0.0125 --frame 0.012
sim material water --model fluid --density 1000 --bulk 2e5
sim material cork --model neo-hookean --density 400 --young 6e4 --color f2a541
sim walls --min=0,0 --max=1.6,1 --ceiling
sim collider box --min=0.85,-0.05 --max=0.93,0.08 --boundary slip --name step
sim box --material water --min=0,0 --max=0.4,0.7
sim box --material cork --min=1.15,0 --max=1.27,0.12
show grid
play
