# Memsets: A clear that misses
# Two 12×8 int arrays should be cleared. The left memset gives the row's 8 ints as its width at
# element size 1, and clears a quarter. The right one runs flat through the pitch, and clears padding
# in place of the lower rows. Dotted bytes were never written.
alloc by_count --type int --shape 12,8 --pitch 48
memset by_count --value 0 --element-size 1 --width 8 --height 12
alloc flat --type int --shape 12,8 --pitch 48
memset flat --value 0 --element-size 4 --width 96
coverage flat
expect unwritten == 128
show by_count --view memory
show flat --view memory --pane 2
panel Findings
