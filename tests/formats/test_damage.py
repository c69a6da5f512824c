"""Whatever is done to a file, reading it gives sound numbers or an InputError."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catchline.core.errors import InputError
from catchline.core.reasons import in_chinese
from tests.formats.samples import READERS, TEXTS, write_binaries

TOKENS = st.sampled_from(
    [*',;\t \n\r".-:#(=e0²公\0', "", "\n\n", "nan", "inf", "1e999", "9" * 30, "End", "Y\\X"]
)
PLACES = st.floats(0, 1)
EDITS = st.lists(st.tuples(PLACES, st.sampled_from([0, 1, 5, 100, 10_000]), TOKENS), max_size=4)


def read(path):
    result = READERS[path.name.partition("-")[0]](path)
    for name in ("samples", "points_mm"):
        numbers = getattr(result, name, np.ones(1))
        assert numbers.size
        assert np.isfinite(numbers).all()
    assert not np.isinf(getattr(result, "z_mm", 0)).any()


def refusal(path):
    try:
        read(path)
    except InputError as error:
        [reason] = error.reasons
        # A sheet that cannot be read is a wrong call, and so gives no verdict.
        assert reason.code != "other" or path.name.startswith("sheet")
        assert reason.code == "other" or str(path) in in_chinese(reason.code, reason.values)
        return reason
    return ""


@pytest.mark.parametrize("name", TEXTS)
def test_the_undamaged_text_is_read(tmp_path, name):
    (tmp_path / name).write_text(TEXTS[name])
    assert not refusal(tmp_path / name)


@pytest.mark.parametrize("name", TEXTS)
@given(EDITS, TOKENS, TOKENS)
def test_our_parsers_name_every_fault_themselves(tmp_path_factory, name, edits, old, new):
    text = TEXTS[name].replace(old, new) if old else TEXTS[name]
    for place, removed, token in edits:
        at = int(place * len(text))
        text = text[:at] + token + text[at + removed :]
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(text.encode())
    # These words come from the net under the libraries, which our own code must never need.
    assert "cannot be read as" not in refusal(path)


@pytest.mark.filterwarnings("ignore")
def test_a_binary_file_cut_short_is_refused_by_name(tmp_path):
    write_binaries(tmp_path)
    # Where text stops at the end of a line, nothing shows that more was to come.
    paths = [path for path in tmp_path.iterdir() if path.suffix not in (".lvm", ".obj")]
    assert len(paths) > 15
    for path in paths:
        assert not refusal(path)
        whole = path.read_bytes()
        for share in (0, 0.1, 0.45, 0.9):
            path.write_bytes(whole[: int(share * len(whole))])
            assert path.name in refusal(path), (path.name, share)
