import csv
from itertools import chain

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catchline.core.columns import Column
from catchline.formats.sheets import read_sheet, write_table, writing

COLUMNS = (Column("weight_g", "number", ""),)
names = st.text("=+-@'\";,\t\n _x01aA公é\x0b", min_size=1).map(str.strip).filter(bool)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@given(st.lists(st.tuples(names, st.floats(1e-9, 1e9), st.booleans()), min_size=1, max_size=4))
def test_a_written_table_reads_back(tmp_path_factory, suffix, rows):
    path = tmp_path_factory.getbasetemp() / f"round{suffix}"
    write_table(path, ["id", "weight_g", "simulated"], iter(rows))
    back = read_sheet(path, COLUMNS)
    assert [(row.id, row.simulated) for row in back] == [row[::2] for row in rows]
    weights_g = pytest.approx([row[1] for row in rows], rel=1e-15 * (suffix == ".xlsx"), abs=0)
    assert [row.cells["weight_g"] for row in back] == weights_g


def test_text_never_becomes_a_formula(tmp_path):
    row = ["=1+1", "+1", "-1", "@A1", "a;=1", -1.5, np.float32(2), None, np.nan, [1, 2]]
    write_table(tmp_path / "t.csv", ["=x"], [row])
    written = b"'=x\r\n'=1+1,'+1,'-1,'@A1,a;'=1,-1.5,2.0,,,\"[1,2]\"\r\n"
    assert (tmp_path / "t.csv").read_bytes() == written
    write_table(tmp_path / "t.xlsx", ["=x"], [row])
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells[:5]] == [(text, "s") for text in row[:5]]


def test_excel_is_told_of_chinese_text(tmp_path):
    write_table(tmp_path / "t.csv", ["sex"], [["公"]])
    assert (tmp_path / "t.csv").read_bytes() == "sex\r\n公\r\n".encode("utf-8-sig")


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_a_failed_write_loses_nothing(tmp_path, name):
    (tmp_path / name).write_text("old")
    with pytest.raises(ZeroDivisionError):
        write_table(tmp_path / name, ["a"], ([1 / n] for n in (1, 0)))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_text_never_becomes_markup_or_a_link(tmp_path):
    row = ["<r><t>a</t></r>", "<r></is></c></r>", "https://example.com", "{=A1}"]
    write_table(tmp_path / "t.xlsx", list("abcd"), [row])
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active[2]
    assert [(cell.value, cell.hyperlink) for cell in cells] == [(text, None) for text in row]


cells = st.none() | st.integers() | st.floats() | st.booleans() | st.text('null,"\r\n é')


@given(st.lists(st.tuples(cells, cells)))
def test_the_csv_module_reads_columns_of_any_mixture(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "mixed.csv"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writing, "_BATCH_ROWS", 3)
        write_table(path, ["a", "b"], rows)
    with path.open(encoding="utf-8-sig", newline="") as file:
        _, *back = csv.reader(file)
    for cell, text in zip(chain(*rows), chain(*back), strict=True):
        if cell is None or (isinstance(cell, float) and not np.isfinite(cell)):
            assert text == ""
        else:
            assert cell == (int(text) if isinstance(cell, int) else type(cell)(text))
