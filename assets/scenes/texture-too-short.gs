# Textures: A resource that is too short
# Eight float4 take 128 bytes. Bound as 8 × sizeof(float) = 32 bytes, the texture has two texels,
# and every index after them gives 0.
alloc points --type float4 --shape 8 --values 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32
view first_32_bytes --of points --type float4 --shape 2
texture too_short --of first_32_bytes --resource linear
sample too_short --at 2
expect value.0 == 0
show too_short
texture-view --reset --page memory
panel Texture
