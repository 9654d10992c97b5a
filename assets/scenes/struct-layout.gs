# Arrays: Fields, padding and sectors
# The float4 must lie at a multiple of 16, so 28 bytes of fields take 48. In the Layout panel, click
# `mass`: a warp that reads only that uses an eighth of what memory moves for it.
alloc particles --type "struct { float mass; float4 velocity; int id[2]; }" --shape 32
memset particles --value 0x3FC00000 --element-size 4 --width 1 --height 32 --pitch 48
memset particles --value 0 --element-size 4 --width 6 --height 32 --pitch 48 --offset 16
set particles --at 1 --value 2.5,1,-9.8,0,1,8,0
sectors particles --field mass
expect efficiency == 0.125
map particles --color field
show particles --view memory
select particles --at 1
panel Layout
