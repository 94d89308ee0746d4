"""What the models share: their interface, the walk-forward loop, calibration and the Keras training loop."""
