# Arrays: Pitch and padding
# Five floats a row take 20 bytes, and rows start every 32. Click a value for its address.
alloc rows --type float --shape 4,5 --pitch 32 --values 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17
show rows --view memory
select rows --at 2,3
