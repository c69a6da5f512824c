"""The fast ways through a table agree with the plain ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from catchline.core.errors import InputError
from catchline.formats.tables.dialect import Dialect
from catchline.formats.tables.numbers import parse_table

DIALECTS = [Dialect(mark, comma) for mark in (",", ";", "\t", None) for comma in (False, True)]
ODD_CELLS = ["", " ", "nan", "+1", ".5", "007", "1,5", "1 2", "[1]", "true", '"2"', "1e999", "-"]
CELLS = st.one_of(
    st.floats(allow_nan=False, allow_infinity=False).map(repr),
    st.integers().map(str),
    st.just(""),
    st.sampled_from(ODD_CELLS),
)
ROWS = st.lists(st.lists(CELLS, min_size=2, max_size=2) | st.lists(CELLS), min_size=1, max_size=3)


@given(ROWS, st.sampled_from(DIALECTS))
def test_what_is_parsed_at_once_is_what_each_cell_holds(rows, dialect):
    lines = [(dialect.delimiter or " ").join(row) for row in rows]
    table = dialect.numbers(lines)
    if table is not None and table.shape[1] == 2:
        filled = [cells for cells in map(dialect.split, lines) if any(cells)]
        expected = [[dialect.number(cell) for cell in cells] for cells in filled]
        assert all(len(row) == 2 and None not in row for row in expected)
        assert_array_equal(table, np.reshape(expected, (-1, 2)))


def test_a_table_of_many_blocks():
    rng = np.random.default_rng(0)
    values = rng.normal(0, 1, (9000, 3)) * 10.0 ** rng.integers(-9, 9, (9000, 3))
    values[4000:5000:7, 0] = values[4001:5000:7, 1:] = np.nan
    lines = [",".join(map(repr, row)).replace("nan", "") for row in values.tolist()]
    assert_array_equal(parse_table(lines).values, values)
    # A line end in the wrong place leaves the count of numbers as it was.
    lines[7000:7002] = ["1,2", "3,4,5,6"]
    with pytest.raises(InputError, match="Line 7001"):
        parse_table(lines)


@pytest.mark.parametrize("width", [1, 2, 4, 30])
@pytest.mark.parametrize("words", ["Lot 7", "Run 1", "Count 20", "Date,20270102"])
def test_a_title_and_footer_that_excel_padded_are_no_damaged_rows(width, words):
    values = np.random.default_rng(0).uniform(1, 9, (20, width))
    padded = words + "," * (width - 1 - words.count(","))
    lines = [padded, *(",".join(map(repr, row)) for row in values.tolist()), padded]
    assert_array_equal(parse_table(lines).values, values)
