import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catchline.core.columns import Column
from catchline.core.errors import InputError
from catchline.core.units import split_unit, unit_factor

WEIGHT = Column("weight_g", "number", "")
SHARE = Column("edible_share", "number", "", bounds=(0, 1))
SEX = Column("sex", "choice", "", spellings={"male": ("m", "公"), "female": ("f", "母")})
SHELL = Column("shell", "flag", "", spellings={True: ("shell-on",), False: ("peeled",)})
GRADE = Column("grade", "text", "")


@pytest.mark.parametrize(
    ("column", "cell", "value"),
    [
        (WEIGHT, " 184.5 ", 184.5),
        (WEIGHT, "184,5", 184.5),
        (WEIGHT, "0,125", 0.125),
        (WEIGHT, "1.125", 1.125),
        (WEIGHT, "1,234.5", 1234.5),
        (WEIGHT, "1.234,5", 1234.5),
        (WEIGHT, "1\u00a0234,5", 1234.5),
        (WEIGHT, "1.845E+02", 184.5),
        (WEIGHT, 1e-05, 1e-05),
        (WEIGHT, "184.5g", 184.5),
        (WEIGHT, "0.1845 kg", 184.5),
        (WEIGHT, "4两", 200),
        (WEIGHT, "１８４．５", 184.5),
        (SHARE, "45%", 0.45),
        (SEX, "M", "male"),
        (SEX, " Female", "female"),
        (SEX, "公", "male"),
        (SHELL, "TRUE", True),
        (SHELL, "yes", True),
        (SHELL, 1.0, True),
        (SHELL, "Shell on", True),
        (SHELL, False, False),
        (SHELL, "0", False),
        (GRADE, 1.0, "1"),
        (GRADE, "1.5", "1.5"),
    ],
)
def test_values_as_people_type_them(column, cell, value):
    assert column.parse(cell) == value


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        *((WEIGHT, cell) for cell in ("heavy", "0", "-3", "nan", "inf", "1e999", "18 4", "1_0")),
        *((WEIGHT, cell) for cell in ("184 mm", "1.2.3", "180-190", True, "")),
        (SHARE, "45"),
        (SEX, "1"),
        (SHELL, "-1"),
        (SHELL, "0.5"),
    ],
)
def test_a_bad_value_names_its_column(column, cell):
    with pytest.raises(InputError, match=column.name):
        column.parse(cell)


def test_thousands_or_decimals_are_settled_only_by_the_sheet():
    with pytest.raises(InputError, match="thousands or decimals"):
        WEIGHT.parse("1,300")
    with pytest.raises(InputError, match="thousands or decimals"):
        WEIGHT.parse("1.300", decimal_mark=",")
    assert WEIGHT.parse("1,300", decimal_mark=",") == 1.3
    assert WEIGHT.parse(1.125, decimal_mark=",") == 1.125


@given(st.floats(min_value=0, exclude_min=True, allow_infinity=False))
def test_a_printed_number_reads_back(number):
    assert WEIGHT.parse(number) == WEIGHT.parse(repr(number)) == number


@given(st.text("0123456789.,' eE+-kg%٣²", max_size=12))
def test_any_text_is_a_number_in_bounds_or_an_input_error(text):
    try:
        number = WEIGHT.parse(text)
    except InputError:
        return
    assert 0 < number < math.inf


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("left (mV)", ("left", "mV")),
        ("left_mv", ("left", "mV")),
        ("CH1V", ("CH1", "V")),
        ("电压（毫伏）", ("电压", "mV")),
        ("p [MPa]", ("p", "MPa")),
        ("Channel A", ("Channel A", "")),
        ("Dev0/Ai0", ("Dev0/Ai0", "")),
    ],
)
def test_a_channel_names_its_unit(name, parts):
    assert split_unit(name) == parts


def test_only_units_of_one_quantity_convert():
    assert (unit_factor("mV", "V"), unit_factor("N", "V")) == (0.001, None)
