from dataclasses import replace

import pytest

from catchline.core.declaration.plc_mapping import Demo, PlcMapping

SOUND = PlcMapping(
    feeds={"photo": "photo"},
    registers={"size": 1, "length_mm": 10},
    codes={"size": {"small": 1, "large": 2}},
    demo=Demo(30, {"photo": 0.1}, 2.0, 20),
)


def test_a_sound_mapping_has_no_mistakes():
    assert SOUND.mistakes({"size": ["Small", "large"], "colour": ["not told"]}) == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"registers": {f"v{n}": 1 for n in range(11)}}, "11 values"),
        ({"registers": {"length_mm": 0.1}}, "multiplier of length_mm"),
        ({"feeds": {"photo": "video"}}, "'video'"),
        ({"codes": {"size": {}}}, "no words for size"),
        ({"codes": {"size": {"Small": 1}}}, "lower case"),
        ({"codes": {"size": {"small": 0}}}, "1 to 32767"),
        ({"cut": "length_mm"}, "is the cut"),
        ({"demo": Demo(30, {"back": 0.1}, 2.0, 20)}, "names back"),
        ({"demo": Demo(30, {"photo": 3}, 2.0, 20)}, "Raise deadline_s"),
    ],
)
def test_each_mistake_is_named(change, message):
    (mistake,) = replace(SOUND, **change).mistakes()
    assert message in mistake


def test_a_word_with_no_code():
    assert SOUND.mistakes({"size": ["jumbo"]}) == ["The size 'jumbo' has no code. Add it to codes."]
    assert replace(SOUND, codes={}).mistakes({"size": ["small"]})
