description: The mapper's naming, adapted from questions and their answers alone.
answers:
  start: mapper
  rounds: 8
