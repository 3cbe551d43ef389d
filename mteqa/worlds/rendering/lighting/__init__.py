"""The light in a house, which is worked out once and stored on its triangles.

`lights` says where light comes from, `probes` picks points on the surfaces, and `rays` measures it
there. `gathering` finds the light between those points, and `lightmaps` stores it in `grids`.
"""
