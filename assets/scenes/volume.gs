# Arrays: A volume with one NaN
# Halves of rank 3 as fog. Drag the curve over the histogram, or click the diamond to find the NaN.
open data/plume.npz --member heat --as heat
show heat --view volume
display heat --colormap magma
camera --pitch 14
