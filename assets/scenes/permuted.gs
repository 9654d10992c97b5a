# Arrays: A permuted tensor is not contiguous
# Twelve numbers are stored as height, width, channel, and `chw` views them channels first. Its first
# plane is 0, 3, 6, 9; a kernel that takes it as contiguous reads 0, 1, 2, 3. Point at a cell to see
# where it lies in memory.
alloc hwc --type int --shape 2,2,3 --values 0,1,2,3,4,5,6,7,8,9,10,11
view chw --of hwc --type int --shape 3,2,2 --strides 4,24,12
get chw --at 0,0,1
expect value.0 == 3
show chw --view array
show hwc --view memory --pane 2
select chw --at 0,0,1
