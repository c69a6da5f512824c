"""On the line, the code is the grade's gate."""

from pathlib import Path

from catchline.core.declaration.plc_mapping import Demo, PlcMapping

PLC_MAPPING = PlcMapping(
    feeds={"back": "photo", "belly": "photo", "weight_g": "weight"},
    registers={
        "sex": 1,
        "weight_g": 10,
        "carapace_length_mm": 10,
        "carapace_width_mm": 10,
        "fatness": 10,
    },
    codes={
        # The trade's grades, and numbered ones.
        "grade": {"special": 1, "first": 2, "second": 3, "ungraded": 4}
        | {str(number): number for number in range(1, 10)},
        "sex": {"male": 1, "female": 2},
    },
    demo=Demo(
        per_minute=24,
        delays_s={"back": 0.1, "belly": 0.2, "weight_g": 0.8},
        deadline_s=3.5,
        training_count=30,
        options={"sex_features": "apron", "grading": "recipe"},
        settings={"mm_per_px": 0.22},
        model=Path(__file__).with_name("demo.model"),
    ),
)
