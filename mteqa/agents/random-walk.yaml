description: Walks at random. Oracles select, read and compare.
default: oracle
use:
  navigate: random-walk
