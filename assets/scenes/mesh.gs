# Simulation: Mesh body
# An OBJ mesh, filled with rubber particles, bounces down three steps. `sim body` takes your own.
on cuda sim new --dim 3 --cell 0.006 --frame 0.006
on cpu sim new --dim 3 --cell 0.02 --frame 0.012
sim material rubber --model neo-hookean --density 1000 --young 5e4 --poisson 0.3
sim walls --min=-0.7,0,-0.45 --max=0.9,1,0.45 --friction 0.4
sim collider box --min=-0.7,-0.05,-0.45 --max=-0.3,0.3,0.45 --friction 0.4 --name top
sim collider box --min=-0.7,-0.05,-0.45 --max=-0.05,0.2,0.45 --friction 0.4 --name middle
sim collider box --min=-0.7,-0.05,-0.45 --max=0.2,0.1,0.45 --friction 0.4 --name bottom
sim body data/knot.obj --material rubber --fit 0.5 --center=-0.38,0.68,0 --velocity=0.8,0,0 --spin=0,1,-3
show grid
play
