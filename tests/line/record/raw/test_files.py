import cv2
import numpy as np
import pytest

from catchline.core.marks import Mark, Panel
from catchline.line.record.raw import files

RNG = np.random.default_rng(0)
PHOTO = RNG.integers(256, size=(40, 50, 3), dtype=np.uint8)
ARRAYS = {
    "colour": PHOTO,
    "turned": PHOTO[::-1, :, ::-1],
    "grey": PHOTO[..., 0],
    "one channel": PHOTO[..., :1],
    "deep": PHOTO.astype(np.uint16) * 257,
    "heights.v2": np.where(PHOTO[..., 0] > 9, RNG.random((40, 50)), np.nan),
    "file": np.zeros((0, 2), np.int16),
}


@pytest.mark.parametrize("compress", [True, False])
def test_every_array_comes_back_exactly(tmp_path, compress):
    files.write(tmp_path / "1.npz", ARRAYS, (), compress=compress)
    arrays = files.read_arrays(tmp_path / "1.npz")
    assert list(arrays) == list(ARRAYS)
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(arrays[name], array, strict=True)


def test_numpy_opens_the_file_and_a_photo_is_a_plain_png(tmp_path):
    files.write(tmp_path / "1.npz", ARRAYS, (), compress=True)
    with np.load(tmp_path / "1.npz") as stored:
        assert np.array_equal(stored["deep"], ARRAYS["deep"])
        png = np.frombuffer(stored["colour.png"], np.uint8)
    assert np.array_equal(cv2.imdecode(png, cv2.IMREAD_COLOR_RGB), PHOTO)


def test_marks_of_any_size_are_kept(tmp_path):
    x = RNG.integers(1000, size=50_000)
    marked = [Panel("colour", "", "", (Mark("outline", "shell", x, x + 0.25),))]
    files.write(tmp_path / "1.npz", ARRAYS, marked, compress=True)
    (panel,) = files.read_panels(tmp_path / "1.npz", ARRAYS)
    assert panel.image is PHOTO
    assert panel.marks[0].y == (x + 0.25).tolist()
