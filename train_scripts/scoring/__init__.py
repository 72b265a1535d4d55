"""Score and calibrate a model through its pipeline."""
