# Textures: Doubles through int2
# The texture unit has no doubles, so each travels as two words: 1.0 is 0 and 0x3FF00000. Click an
# element to see its flat index worked out.
alloc tensor --type double --shape 2,3,4 --values 0,0.125,0.25,0.375,0.5,0.625,0.75,0.875,1,1.125,1.25,1.375,1.5,1.625,1.75,1.875,2,2.125,2.25,2.375,2.5,2.625,2.75,2.875
texture words --of tensor --resource linear
fetch words --at 0,2,0
expect words.1 == 0x3FF00000
show words
texture-view --reset --page memory
panel Texture
