"""Run a ready model's exported network."""

import os

# ONNX Runtime would store an id for this machine and upload events. It reads this once, as it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
