answers:
  network: own_namer.py:Namer
  rounds: 12
