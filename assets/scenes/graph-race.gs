# Memsets: A graph with a race
# The border is cleared and the inside is computed, and then both are copied out. But `top` is two
# rows high where one was meant, and no edge orders it against `compute`. `bottom` is missing, so
# the copy reads a row that nobody wrote. Step the graph, and drag from a node's dot to add an edge.
alloc field --type float --shape 12,10 --pitch 48
alloc result --type float --shape 12,10
view inside --of field --type float --shape 10,8 --strides 48,4 --offset 52
graph new frame
graph memset frame top --of field --value 0 --width 10 --height 2
graph memset frame left --of field --value 0 --width 1 --height 9 --offset 96
graph memset frame right --of field --value 0 --width 1 --height 9 --offset 132
graph kernel frame compute --op iota --out inside --value 1
graph kernel frame damp --op scale --out inside --value 0.5 --after compute,top
graph copy frame keep --from field --to result --after left,right,damp
graph launch frame
expect races == 1
map field --color writer
show frame
show field --view memory --pane 2
panel Findings
