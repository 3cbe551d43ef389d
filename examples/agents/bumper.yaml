description: Bumps its way from room to room. Oracles do the rest.
default: oracle
use:
  nav_room.navigate: ../modules/mine.py:Bumper,turn=right
