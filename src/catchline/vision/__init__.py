"""What the stations' cameras share: the DINOv2 backbone, ONNX Runtime and the familiarity check."""

import os

# ONNX Runtime reports home unless this precedes its import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
