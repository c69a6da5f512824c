"""On the line, an `ok` result carries the cut."""

from pathlib import Path

from catchline.core.declaration.plc_mapping import Demo, PlcMapping

PLC_MAPPING = PlcMapping(
    feeds={"file": "stream"},
    registers={
        "head_mm": 10,
        "cut_mm": 10,
        "length_mm": 10,
        "head_first": 1,
        "weight_g": 1,
        "size_class": 1,
    },
    cut="cut_path_mm",
    tail_cut="tail_path_mm",
    stream_settings=("mm_per_count",),
    demo=Demo(
        per_minute=30,
        delays_s={"file": 0.3},
        deadline_s=3.0,
        training_count=30,
        model=Path(__file__).with_name("demo.model"),
    ),
)
