# Simulation: Dam break
# A column of water breaks around a pillar and climbs the far wall.
on cuda sim new --dim 3 --cell 0.008 --frame 0.008
on cpu sim new --dim 3 --cell 0.028 --frame 0.016
sim material water --model fluid --density 1000 --bulk 1e5
sim walls --min=0,0,-0.25 --max=1.2,1,0.25
sim collider box --min=0.7,-0.05,-0.06 --max=0.8,0.3,0.06 --boundary slip --name pillar
sim box --material water --min=0,0,-0.25 --max=0.3,0.45,0.25
show grid
play
