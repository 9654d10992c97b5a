# Takes the manual's pictures. On a card: ./gridscope run docs/images/make.gs
scene welcome
sim step --seconds 0.37
grid pick --at 560,330 --size 1000x600 --block
screenshot grid.png

scene texture-addressing
screenshot texture.png

scene wrong-tensor
screenshot array.png

scene memset-mistakes
screenshot memset.png
