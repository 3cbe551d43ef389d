description: The mapper's perceiver, priors and calibration.
mapper:
  design: shape
  frames: varied
  libraries: [Scopia.sh3f, KatorLegaz.sh3f, eTeksScopia.sh3t]
  grouping: {rounds: 50, learning_rate: 0.006}
  naming: {rounds: 110, learning_rate: 0.004}
  finishing: {rounds: 60, learning_rate: 0.002, libraries: [BlendSwap-CC-BY.sh3f]}
  variety: 0.55
  calibration: {standard: 900, compositional: 900}
  conditions:
    - {look: flat}
    - {look: textured}
    - {simulator: "builtin:depth_noise=0.03,odometry_noise=0.05"}
