# Arrays: One NaN among millions
# However far out the view is, a pixel that covers a NaN or an infinity shows it. Press N to jump to
# each in turn, and F to see everything again.
on cuda pattern field --shape 8192,12288 --kind ramp
on cpu pattern field --shape 2048,3072 --kind ramp
set field --at 1500,2100 --value nan
set field --at 600,900 --value inf
stats field
expect nan == 1
show field --view array
