# Simulation: Benchmark cube
# The elastic cube that `gridscope bench` times: 1,000,000 particles on CUDA, and 13,824 on the CPU.
sim new --dim 3 --cell 0.00390625 --gravity=0,-9.8,0 --dt 1e-4 --frame 0.002
sim material jelly --model corotated --density 1000 --young 5000 --poisson 0.4
sim plane --point=0,0.029296875,0 --normal=0,1,0 --boundary slip --name floor
on cuda sim box --material jelly --min=0.40234375,0.0703125,0.40234375 --max=0.59765625,0.265625,0.59765625 --velocity=0,-1,0
on cpu sim box --material jelly --min=0.4765625,0.0703125,0.4765625 --max=0.5234375,0.1171875,0.5234375 --velocity=0,-1,0
show grid
play
