"""Drawing a house: its meshes, and the rasteriser that turns them into frames."""
