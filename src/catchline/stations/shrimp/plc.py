"""On the line, the code says whether shell is left, or gives the size class."""

from dataclasses import replace
from pathlib import Path

from catchline.core.declaration.plc_mapping import Demo, PlcMapping
from catchline.core.loading.lazy import Lazy
from catchline.stations.shrimp import SHRIMP
from catchline.stations.shrimp.sizes import SHELL_CLASS, USUAL_LIMITS, class_names

_SIZES = [*class_names(USUAL_LIMITS), SHELL_CLASS]

PLC_MAPPING = PlcMapping(
    feeds={"file": "stream", "photo": "photo"},
    registers={"shell": 1, "confidence": 10_000, "length_mm": 10, "weight_g": 10, "size_class": 1},
    codes={
        "shell": {"false": 1, "true": 2},
        "size_class": {name: code for code, name in enumerate(_SIZES, 1)},
    },
    stream_settings=("trigger_delay_s",),
    demo=Demo(
        per_minute=40,
        delays_s={"file": 0.3},
        deadline_s=3.0,
        # Each stroke adds 45 kB to the shipped model.
        training_count=70,
        options={"catch_share": 0.95},
        model=Path(__file__).with_name("demo-whisker.model"),
    ),
)

# The demo's second shrimp lane, which has a camera and no whisker.
CAMERA_MAPPING = replace(
    PLC_MAPPING,
    demo=Demo(
        per_minute=30,
        delays_s={"photo": 0.1},
        deadline_s=3.0,
        training_count=70,
        options={"photo_features": "colour", "catch_share": 0.9},
        settings={"mm_per_px": 0.36},
        model=Path(__file__).with_name("demo-camera.model"),
    ),
)
CAMERA_DEMO = replace(
    SHRIMP,
    streaming=None,
    simulator=Lazy("catchline.stations.shrimp.simulator:simulate_photo"),
    plc_mapping=Lazy(f"{__name__}:CAMERA_MAPPING"),
)
