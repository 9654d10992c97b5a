# Textures: Why 0.85 and not 1.5?
# Two texels, 0.2 and 1.5, filtered linearly. Texel 1 has its centre at x = 1.5, so x = 1 is halfway
# between the two. Drag the probe onto the centre.
alloc pair --type float --shape 2 --values 0.2,1.5
texture blended --of pair --resource array --filter linear
sample blended --at 1.5
expect value.0 == 1.5
sample blended --at 1
expect value.0 == 0.85 --within 1e-6
show blended
texture-view --reset
panel Texture
