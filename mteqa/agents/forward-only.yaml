description: Only ever steps forward. Oracles select, read and compare.
default: oracle
use:
  navigate: forward-only
