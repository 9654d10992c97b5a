# Arrays: Straighten a sheared image
# cudaMallocPitch put these rows of 1,000 bytes 1,024 apart, and `sheared` reads them as if they were
# dense. Drag Pitch in the Format panel until the squares stand straight, and the finding goes away.
pattern image --shape 180,250 --kind checker
view sheared --of image --type float --shape 180,250
findings
expect findings.0.kind == reads-padding
show sheared --view array
panel Format
