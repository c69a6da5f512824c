import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from catchline.core.errors import InputError
from catchline.core.reasons import ReasonCode, in_chinese

TOO_LONG = ReasonCode(
    "test_too_long", 32767, "{file}: {length_mm:.0f} mm.", "{file}：{length_mm:.0f} 毫米。"
)


def test_a_reason_keeps_its_code_and_values_through_errors_processes_and_json():
    error = InputError(TOO_LONG(file=Path("{a}.png"), length_mm=np.float32(12.25)), "Plain {text}.")
    coded, plain = pickle.loads(pickle.dumps(error)).reasons
    assert str(error) == "{a}.png: 12 mm. Plain {text}."
    assert (coded.number, plain.code) == (32767, "other")
    stored = json.loads(json.dumps(coded.to_json(), allow_nan=False))
    assert stored["values"] == {"file": "{a}.png", "length_mm": 12.25}
    assert in_chinese(stored["code"], stored["values"]) == "{a}.png：12 毫米。"


def test_values_that_no_longer_fit_give_no_translation():
    assert in_chinese("test_too_long", TOO_LONG(file="a", length_mm=np.nan).values) is None
    assert in_chinese("from_a_later_release", {}) is None


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        (("test_too_long", 32766, "a", "甲"), "share a code or a number"),
        (("test_other", 32767, "a", "甲"), "share a code or a number"),
        (("test_other", 40000, "a", "甲"), "from 1 to 32767"),
        (("test_other", 32766, "{count}", "甲"), "the same values"),
    ],
)
def test_a_wrong_declaration_is_refused(declaration, message):
    with pytest.raises(ValueError, match=message):
        ReasonCode(*declaration)
