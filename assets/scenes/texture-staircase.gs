# Textures: The staircase
# Weights have 8 fraction bits, so the line from 0 to 1000 is 256 steps, and x = 0.8 gives 300.78125
# in place of 300. The right view is the error: the fetched value minus the ideal one.
alloc ramp --type float --shape 2,2 --values 0,1000,0,250
texture stepped --of ramp --resource array --filter linear
sample stepped --at 0.8,0.5
expect value.0 == 300.78125
show stepped
show stepped --pane 2
texture-view --reset --pane 2 --picture error --span 2
panel Texture
