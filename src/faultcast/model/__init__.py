"""Method names to a pipeline; calibration, choice and reasons; the model file."""
