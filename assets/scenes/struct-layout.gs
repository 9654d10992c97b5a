# Arrays: Fields, padding and sectors
# The float4 must lie at a multiple of 16, so 28 bytes of fields take 48. In the Layout panel, click
# `mass`: a warp that reads only that uses an eighth of what memory moves for it.
alloc particles --type "struct { float mass; float4 velocity; int id[2]; }" --shape 32 --values 1.5,0,-9.8,0,1,7,0,2.5,1,-9.8,0,1,8,0,0.5,2,-9.8,0,1,9,1
sectors particles --field mass
expect efficiency == 0.125
map particles --color field
show particles --view memory
select particles --at 1
panel Layout
