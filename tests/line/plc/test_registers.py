import re
from pathlib import Path

import pytest

from catchline.core.errors import InputError
from catchline.line.engine.entry import Outcome
from catchline.line.engine.knife import Knife
from catchline.line.plc.registers import NO_VALUE, At, Encoder, Shared
from catchline.line.telemetry.status import FaultCode
from catchline.stations import STATIONS

CRAB, FISH, SHRIMP = (STATIONS[name].plc_mapping.get() for name in ("crab", "fish", "shrimp"))


def test_words_become_codes():
    assert [Encoder(SHRIMP).code({"shell": shell}) for shell in (False, True)] == [1, 2]
    assert Encoder(CRAB, codes={"特级": 5, "AA": 6}).code({"grade": "aa"}) == 6
    assert Encoder(CRAB, sort_by="sex").code({"sex": "female"}) == 2
    measures = Encoder(CRAB).measures({"sex": "male", "weight_g": 201.26, "fatness": 70})
    assert measures[:5] == (1, 2013, NO_VALUE, NO_VALUE, 700)


def test_what_cannot_be_told_is_refused():
    with pytest.raises(InputError, match="'jumbo' has no code"):
        Encoder(CRAB).code({"grade": "jumbo"})
    with pytest.raises(InputError, match="no grade"):
        Encoder(CRAB).code({"sex": "male"})
    with pytest.raises(InputError, match="weight_g is 4000"):
        Encoder(CRAB).measures({"weight_g": 4000})


def test_a_cut_is_given_in_the_knifes_frame():
    mirrored = Knife(x=(1, 0, 500), y=(0, -1, 50))
    values = {"head_mm": 52.04, "head_first": True, "cut_path_mm": [[90, 30], [104, 40], [110, 50]]}
    measures = Encoder(FISH, knife=mirrored).measures(values)
    assert measures[:4] == (520, NO_VALUE, NO_VALUE, 1)
    cut = measures[At.CUT_POSITION - At.VALUES :]
    assert cut == (6040, -4500, 3, 6100, 0, 6040, 100, 5900, 200)


def test_the_published_map_is_the_codes():
    text = (Path(__file__).parents[2] / "docs" / "plc.md").read_text(encoding="utf-8")
    published = {
        (int(n), name) for n, name in re.findall(r"^\| \+?(\d+)[^|]*\| `(\w+)`", text, re.M)
    }
    expected = {(each.value, each.name.lower()) for each in (*Shared, *At, *FaultCode)}
    assert published == expected | {(outcome.register, outcome.value) for outcome in Outcome}
    for plc_mapping in (CRAB, FISH, SHRIMP):
        for name, multiplier in plc_mapping.registers.items():
            assert f"`{name}`" + f" x {multiplier}" * (multiplier > 1) in text
