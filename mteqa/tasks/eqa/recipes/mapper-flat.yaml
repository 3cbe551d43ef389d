description: The mapper's perceiver, priors and calibration.
mapper:
  grouping: {rounds: 50, learning_rate: 0.006}
  naming: {rounds: 140, learning_rate: 0.004}
  variety: 0.55
  calibration: {standard: 800, compositional: 900}
