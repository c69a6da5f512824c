import re

import pytest

from catchline.core.errors import InputError
from catchline.line.engine.entry import Outcome
from catchline.line.plc.answers import Answer, AnswerCoder, Cut
from catchline.line.plc.registers import NO_VALUE, At, Shared, answer_registers
from catchline.line.plc.transports.modbus import ModbusTransport
from catchline.line.telemetry.status import FaultCode
from catchline.stations import STATIONS

CRAB, FISH, SHRIMP = (STATIONS[name].plc_mapping.get() for name in ("crab", "fish", "shrimp"))


def coder(mapping, **settings):
    return AnswerCoder(mapping, ModbusTransport(), **settings)


def test_words_become_codes():
    assert [coder(SHRIMP).answer({"shell": shell}).code for shell in (False, True)] == [1, 2]
    assert coder(CRAB, codes={"特级": 5, "AA": 6}).answer({"grade": "aa"}).code == 6
    values = {"sex": "female", "weight_g": 201.26, "fatness": 70}
    answer = coder(CRAB, sort_by="sex").answer(values)
    assert answer == Answer(2, values | {"sex": 2})
    assert answer_registers(CRAB, answer)[:5] == [2, 2013, NO_VALUE, NO_VALUE, 700]


def test_words_that_pick_no_gate_are_listed():
    answers = {"grade": ["1", "First"], "sex": ["male"]}
    assert coder(CRAB, codes={"first": 1}).uncoded(answers) == ["1"]


def test_code_0_sends_a_word_to_recheck_on_purpose():
    lane = coder(CRAB, codes={"ungraded": 0})
    assert lane.uncoded({"grade": ["ungraded"]}) == []
    with pytest.raises(InputError, match="to recheck"):
        lane.answer({"grade": "ungraded"})


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ({"grade": "jumbo"}, "plc_no_code"),
        ({"sex": "male"}, "plc_nothing_to_sort_by"),
        ({"grade": "first", "weight_g": 4000}, "plc_value_too_large"),
        ({"grade": "first", "weight_g": "heavy"}, "plc_not_a_number"),
        ({"grade": "first", "weight_g": float("nan")}, "plc_not_a_number"),
    ],
)
def test_what_cannot_be_told_is_refused(values, code):
    with pytest.raises(InputError) as refusal:
        coder(CRAB).answer(values)
    assert refusal.value.reasons[0].code == code


def test_a_cut_is_given_by_rising_y():
    cut = Cut.through([[590, 20], [604, 10], [610, 0]])
    registers = answer_registers(
        FISH, coder(FISH).answer({"head_mm": 52.04, "head_first": True}, cut)
    )
    assert registers[:4] == [520, NO_VALUE, NO_VALUE, 1]
    assert registers[At.CUT_POSITION - At.VALUES :] == [
        6040,
        -4500,
        3,
        6100,
        0,
        6040,
        100,
        5900,
        200,
    ]


def test_the_published_map_has_every_register(pytestconfig):
    text = (pytestconfig.rootpath / "docs/reference/generated/registers.md").read_text("utf-8")
    spans = re.findall(r"^\| \+(\d+)(?: to \+(\d+))? \|", text, re.M)
    published = {at for first, last in spans for at in range(int(first), int(last or first) + 1)}
    assert set(At) <= published
    for each in (*Shared, *FaultCode):
        assert f"| {each.value} | `{each.name.lower()}` |" in text
    for outcome in Outcome:
        assert f"| {outcome.register} | `{outcome.value}` |" in text
