"""Arrays and DataFrames give what their files give."""

import numpy as np
import pandas as pd
import pytest

import catchline


@pytest.mark.parametrize(
    ("station", "inputs"), [("shrimp", ["file"]), ("crab", ["back", "belly"]), ("fish", ["file"])]
)
def test_an_array_reads_as_its_file_does(station, inputs, tmp_path):
    row = pd.read_csv(catchline.simulate(station, tmp_path, count=1)).iloc[0].to_dict()
    from_files = catchline.read(station, **{**row, **{n: tmp_path / row[n] for n in inputs}})
    arrays = dict(zip(inputs, from_files.arrays.values(), strict=False))
    from_arrays = catchline.read(station, **{**row, "photo": None, **arrays})
    assert from_arrays.fault is None
    for array, expected in zip(from_arrays.arrays.values(), arrays.values(), strict=True):
        np.testing.assert_array_equal(array, expected)


@pytest.mark.parametrize("cell", [np.zeros(0), np.zeros((2, 2, 2, 2)), [[1], [1, 2]], {}, 3.5])
def test_a_wrong_array_is_invalid_with_a_code(cell):
    piece = catchline.read("fish", file=cell, step_mm=0.5, pitch_mm=0.5)
    verdict = catchline.untrained("fish").inspect(piece)
    assert verdict.status == "invalid"
    assert verdict.reasons[0].code not in ("other", "internal_fault")


def test_a_dataframe_of_files_or_of_arrays_trains_as_its_sheet_does(tmp_path):
    sheet = catchline.simulate("fish", tmp_path, count=12)
    of_files = pd.read_csv(sheet).assign(file=lambda rows: [tmp_path / name for name in rows.file])
    of_arrays = of_files.assign(file=[np.load(path) for path in of_files.file])
    expected = catchline.inspect_sheet(catchline.train("fish", sheet), sheet).to_frame()
    for frame in (of_files, of_arrays):
        model = catchline.train("fish", frame)
        pd.testing.assert_frame_equal(catchline.inspect_sheet(model, frame).to_frame(), expected)
    comparison = catchline.evaluate("fish", of_arrays, methods=["length-ratio"], folds=2)
    assert comparison.headline.startswith("12 simulated animals from a DataFrame")


def test_what_is_no_sheet_is_a_wrong_call():
    with pytest.raises(catchline.InputError, match="DataFrame"):
        catchline.train("fish", np.zeros((3, 3)))
