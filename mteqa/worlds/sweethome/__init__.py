"""Sweet Home 3D's files: libraries of furniture (.sh3f) and of textures (.sh3t), and the models
and pictures in those and in homes (.sh3d). `sources.homes` reads a home's plan."""
