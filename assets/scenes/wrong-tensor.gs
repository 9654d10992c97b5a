# Arrays: Find the first bad element
# A tiled kernel skipped its last, partial tiles, rounded one element differently and made one NaN.
# The errors are on the right. Press D for the next mismatch, or raise rtol to forgive the rounding.
pattern out --shape 200,264
pattern reference --shape 200,264
memset out --value 0 --element-size 4 --width 8 --height 200 --offset 1024
set out --at 0,131 --value 0.5
set reference --at 0,131 --value 0.50000006
set out --at 120,77 --value nan
compare out reference
expect first.1 == 131
expect nonfinite == 1
select out --at 0,131
panel Compare
