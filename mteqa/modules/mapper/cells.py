"""The layers of the occupancy grid, and the heights and distances by which a frame marks them."""

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.uint8]

CELL = 0.1
OPEN, WALL, SOLID, TALL, FLOOR, SHEET, DIVIDE, LOW, NEARNESS, WALKED, BUMPED = LAYERS = range(11)
"""
- OPEN: some ray has passed over it, so it is indoors
- WALL, SOLID: evidence of a wall, and of anything in the body's way. Both fade when seen through
- TALL: something at eye level, which hides what is behind it
- FLOOR: its floor was seen
- SHEET, DIVIDE: how often its floor or ceiling was seen, and how often two rooms met there,
  on one of those or at a lintel
- LOW: it was in sight from far enough for a level camera to show its floor
- NEARNESS: 255 less the fewest decimetres from which it was in sight; 0 if it never was
"""
RANGE = 7.0
RELIABLE = 5.0
"""Metres within which a hit is placed well enough to block the way."""
STEP_OVER, LINTEL = 0.13, 2.05
