"""On the line, the code says whether shell is left."""

from catchline.core.plc_mapping import Demo, PlcMapping

PLC_MAPPING = PlcMapping(
    feeds={"file": "stream"},
    registers={"shell": 1, "confidence": 10_000},
    codes={"shell": {"false": 1, "true": 2}},
    stream_settings=("trigger_delay_s",),
    demo=Demo(
        per_minute=40,
        delays_s={"file": 0.3},
        deadline_s=3.0,
        training_count=300,
        options={"catch_share": 0.95},
    ),
)
