# Memsets: Values and patterns
# A memset repeats 1, 2 or 4 bytes. The upper rows were given -10000.0f through cudaMemset, which
# keeps the byte 0xF0 and makes every float -5.97e29. The middle rows got the right 32-bit word. The
# lower rows hold the float3 (1, 2, 3) again and again, from three strided memsets.
alloc points --type float3 --shape 9,2
memset points --call cudaMemset --value 0xF0 --width 72
memset points --value=-10000.0f --width 18 --offset 72
memset points --value 1.0f --width 1 --height 6 --pitch 12 --offset 144
memset points --value 2.0f --width 1 --height 6 --pitch 12 --offset 148
memset points --value 3.0f --width 1 --height 6 --pitch 12 --offset 152
get points --at 8,1
expect value.2 == 3
map points --color writer
show points --view memory
panel Findings
