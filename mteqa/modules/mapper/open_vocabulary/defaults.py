"""The settings of `open-vocabulary`, which can be read without importing torch."""

DETECTOR, CLASSIFIER = "google/owlvit-base-patch32", "google/siglip-base-patch16-224"
RESOLUTION, THRESHOLD = 512, 0.05
