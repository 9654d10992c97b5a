# Simulation: Breaking beam (2D)
# A heavy ball strikes a brittle beam. Particles past the maximum stress break, and cracks follow them.
on cuda sim new --dim 2 --cell 0.0025 --frame 0.002
on cpu sim new --dim 2 --cell 0.01 --frame 0.002
sim material plaster --model corotated --density 1000 --young 2e6 --poisson 0.25 --max-stress 9e4 --color e8e2d4
sim material ball --model neo-hookean --density 4000 --young 4e6 --poisson 0.3
sim plane --point=0,0 --normal=0,1 --friction 0.5 --name floor
sim collider box --min=-0.5,0 --max=-0.36,0.3 --friction 0.3 --name left
sim collider box --min=0.36,0 --max=0.5,0.3 --friction 0.3 --name right
sim box --material plaster --min=-0.48,0.3 --max=0.48,0.42
sim sphere --material ball --center=0.04,0.62 --radius 0.07 --velocity=0,-4
show grid
play
