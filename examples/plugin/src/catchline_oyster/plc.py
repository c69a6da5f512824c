"""What feeds the station on a line, and what the PLC is told."""

from catchline.plugin import Demo, PlcMapping

PLC_MAPPING = PlcMapping(
    feeds={"photo": "photo"},
    registers={"size": 1, "meat_g": 10, "length_mm": 10},
    codes={"size": {"small": 1, "large": 2}},
    demo=Demo(
        per_minute=30,
        delays_s={"photo": 0.3},
        deadline_s=2.0,
        training_count=200,
        settings={"mm_per_px": 0.5},
    ),
)
