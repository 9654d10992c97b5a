# Textures: Mip levels
# Rings that narrow towards the edges, with generated levels. The right sampler has its
# maxMipmapLevelClamp left at 0, so it reads level 0 whichever level is asked for.
pattern rings --shape 256,256 --kind rings
texture trilinear --of rings --resource mipmapped --normalized-coords --filter linear --mip-filter linear
sampler trilinear --as clamp_at_0 --max-lod 0
show trilinear
show clamp_at_0 --pane 2
sample trilinear --at 0.64,0.42 --lod 2.3
expect taps.0.level == 2
sample clamp_at_0
expect taps.0.level == 0
texture-view --reset --axis lod --span 5
panel Texture
